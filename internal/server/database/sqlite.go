package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver named "sqlite"
)

// sqliteOptions make a commit survive a power cut, and make a second process wait for the write lock instead of
// failing.
const sqliteOptions = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"

const sqliteReaders = 4

// sqlite reads on connections of their own, so that a webhook's lookup never waits for a commit.
type sqlite struct{ pool, readers *sql.DB }

func openSQLite(path string) (*sqlite, error) {
	// SQLite would create the file readable by all, and doesn't say why it can't open one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("can't open the database: %w", err)
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	name := (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath()
	pool, poolErr := sql.Open("sqlite", "file:"+name+"?"+sqliteOptions)
	readers, readersErr := sql.Open("sqlite", "file:"+name+"?_pragma=busy_timeout(5000)&_pragma=query_only(1)")
	if err := errors.Join(poolErr, readersErr); err != nil {
		return nil, fmt.Errorf("can't open the database %s: %w", path, err)
	}
	pool.SetMaxOpenConns(1) // as River's driver asks
	readers.SetMaxOpenConns(sqliteReaders)
	readers.SetMaxIdleConns(sqliteReaders)
	return &sqlite{pool, readers}, nil
}

func (s *sqlite) Close() error      { return errors.Join(s.readers.Close(), s.pool.Close()) }
func (s *sqlite) serialKey() string { return "INTEGER PRIMARY KEY AUTOINCREMENT" }

func (s *sqlite) Query(ctx context.Context, row func(Scanner) error, query string, args ...any) error {
	rows, err := s.readers.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return eachRow(rows, row)
}

func (s *sqlite) Write(ctx context.Context, do func(Tx) error) error {
	tx, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(sqliteTx{tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *sqlite) migrateRiver(ctx context.Context) error {
	migrator, err := rivermigrate.New(riversqlite.New(s.pool), quietMigrator())
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (s *sqlite) River(config *river.Config) (River, error) {
	client, err := river.NewClient(riversqlite.New(s.pool), config)
	return sqliteRiver{client}, err
}

type sqliteRiver struct{ *river.Client[*sql.Tx] }

func (r sqliteRiver) InsertIn(ctx context.Context, tx Tx, jobs []river.InsertManyParams) error {
	_, err := r.InsertManyTx(ctx, tx.(sqliteTx).tx, jobs)
	return err
}

type sqliteTx struct{ tx *sql.Tx }

func (t sqliteTx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t sqliteTx) Send(ctx context.Context, query string, args ...any) error {
	_, err := t.Exec(ctx, query, args...)
	return err
}

func (t sqliteTx) QueryIn(ctx context.Context, row func(Scanner) error, query string, list []string) error {
	encoded, _ := json.Marshal(list) // strings can't fail
	return t.Query(ctx, row, strings.Replace(query, "IN ($1)", "IN (SELECT value FROM json_each($1))", 1), string(encoded))
}

func (t sqliteTx) Query(ctx context.Context, row func(Scanner) error, query string, args ...any) error {
	rows, err := t.tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return eachRow(rows, row)
}

type result interface {
	Scanner
	Next() bool
	Err() error
}

func eachRow(rows result, row func(Scanner) error) error {
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
