package database

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"

	"github.com/riverqueue/river/rivermigrate"
)

// migrations are applied in the order of their names, and the schema's version is their number.
// A released one never changes: a new file alters what it made.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrate(ctx context.Context, db backend) error {
	// Ours come first, so that a database of a newer release is refused untouched.
	if err := db.Write(ctx, func(tx Tx) error { return applyMissing(ctx, tx, migrations, db.serialKey()) }); err != nil {
		return err
	}
	return db.migrateRiver(ctx)
}

func applyMissing(ctx context.Context, tx Tx, scripts fs.FS, serialKey string) error {
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS syncmend_migration (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if _, err := Row(ctx, tx, []any{&version}, `SELECT coalesce(max(version), 0) FROM syncmend_migration`); err != nil {
		return err
	}
	if version > len(names) {
		return fmt.Errorf("its schema has version %d, and this syncmend knows only up to %d: run a newer release",
			version, len(names))
	}
	for _, name := range names[version:] {
		script, err := fs.ReadFile(scripts, name)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, strings.ReplaceAll(string(script), "SERIAL_KEY", serialKey)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		version++
		if _, err := tx.Exec(ctx, `INSERT INTO syncmend_migration (version) VALUES ($1)`, version); err != nil {
			return err
		}
	}
	return nil
}

func quietMigrator() *rivermigrate.Config {
	return &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)}
}
