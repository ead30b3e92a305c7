package database

import (
	"context"
	"time"
)

// Mark returns the time up to which a recurring task is done, or the zero time if it never ran.
func Mark(ctx context.Context, db Querier, task string) (time.Time, error) {
	var reached int64
	found, err := Row(ctx, db, []any{&reached}, `SELECT reached FROM syncmend_mark WHERE name = $1`, task)
	if !found {
		return time.Time{}, err
	}
	return time.UnixMilli(reached), err
}

// SetMark records how far a recurring task is done.
func SetMark(ctx context.Context, tx Tx, task string, reached time.Time) error {
	_, err := tx.Exec(ctx, `INSERT INTO syncmend_mark (name, reached) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET reached = excluded.reached`, task, reached.UnixMilli())
	return err
}
