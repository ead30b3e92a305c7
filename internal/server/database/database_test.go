package database_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

func TestDatabase(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		t.Run("a newer schema is refused", func(t *testing.T) { newerSchemaIsRefused(t, address(t)) })
		t.Run("a failed write leaves nothing", func(t *testing.T) { failedWriteLeavesNothing(t, address(t)) })
		t.Run("writers take turns", func(t *testing.T) { writersTakeTurns(t, address(t)) })
	})
}

func newerSchemaIsRefused(t *testing.T, address string) {
	err := dbtest.Open(t, address).Write(t.Context(), func(tx database.Tx) error {
		_, err := tx.Exec(t.Context(), `INSERT INTO syncmend_migration VALUES (999)`)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := database.Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "version 999") {
		t.Fatalf("got %v, want a refusal that names the version", err)
	}
}

func failedWriteLeavesNothing(t *testing.T, address string) {
	db, failure := dbtest.Open(t, address), errors.New("failure")
	err := db.Write(t.Context(), func(tx database.Tx) error {
		return errors.Join(database.SetMark(t.Context(), tx, "task", time.Now()), failure)
	})
	mark, markErr := database.Mark(t.Context(), db, "task")
	if !errors.Is(err, failure) || markErr != nil || !mark.IsZero() {
		t.Fatalf("write: %v; mark: %v, %v", err, mark, markErr)
	}
}

func writersTakeTurns(t *testing.T, address string) {
	const replicas, each = 2, 20
	var writers sync.WaitGroup
	for range replicas {
		db := dbtest.Open(t, address)
		writers.Go(func() {
			for range each {
				if err := db.Write(t.Context(), func(tx database.Tx) error { return increment(t, tx) }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if count, err := database.Mark(t.Context(), dbtest.Open(t, address), "count"); count.UnixMilli() != replicas*each {
		t.Fatalf("counted to %d (%v), want %d", count.UnixMilli(), err, replicas*each)
	}
}

func increment(t *testing.T, tx database.Tx) error {
	count, err := database.Mark(t.Context(), tx, "count")
	return errors.Join(err, database.SetMark(t.Context(), tx, "count", time.UnixMilli(max(count.UnixMilli(), 0)+1)))
}

func TestReplicasMigrateTogether(t *testing.T) {
	address := dbtest.StartPostgres(t).NewDatabase(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			db, err := database.Open(t.Context(), address)
			if err != nil {
				t.Error(err)
				return
			}
			_ = db.Close()
		})
	}
	replicas.Wait()
}

func TestBadAddresses(t *testing.T) {
	dir := testtool.WriteTree(t, map[string]string{"notes.txt": strings.Repeat("not a database\n", 100)})
	for address, want := range map[string]string{
		"":                                      "a file path or a postgres:// URL",
		"mysql://bot:hunter2@127.0.0.1/jobs":    "a file path or a postgres:// URL",
		"postgres://bot:hunter2@127.0.0.1:port": "malformed",
		"postgres://bot:hunter2@" + dbtest.FreeAddress(t): "can't prepare the database on PostgreSQL",
		filepath.Join(dir, "absent", "jobs.db"):           "can't open the database",
		filepath.Join(dir, "notes.txt"):                   "not a database",
	} {
		_, err := database.Open(t.Context(), address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no password", address, err, want)
		}
	}
}

func TestOddFileName(t *testing.T) {
	dir := t.TempDir()
	dbtest.Open(t, filepath.Join(dir, "my jobs #1 100%.db"))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "my jobs #1 100%.db") {
			t.Errorf("stray file %s", entry.Name())
		}
	}
}
