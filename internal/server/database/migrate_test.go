package database

import (
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestMigrationsApplyOnceAndAllOrNone(t *testing.T) {
	db, err := openSQLite(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	scripts := fstest.MapFS{}
	add := func(name, script string) error {
		scripts["migrations/"+name] = &fstest.MapFile{Data: []byte(script)}
		return db.Write(t.Context(), func(tx Tx) error { return applyMissing(t.Context(), tx, scripts, db.serialKey()) })
	}
	if err := add("001.sql", "CREATE TABLE a (id SERIAL_KEY); INSERT INTO a VALUES (7);"); err != nil {
		t.Fatal(err)
	}
	if err := add("002.sql", "ALTER TABLE a ADD COLUMN b INTEGER DEFAULT 1; nonsense;"); err == nil {
		t.Fatal("a broken migration passed")
	}
	if err := add("002.sql", "ALTER TABLE a ADD COLUMN b INTEGER DEFAULT 2;"); err != nil {
		t.Fatal(err)
	}
	var sum int
	if _, err := Row(t.Context(), db, []any{&sum}, "SELECT sum(id + b) FROM a"); sum != 9 {
		t.Fatalf("got %d (%v), want the one old row with the new column", sum, err)
	}
}
