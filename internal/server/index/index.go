package index

import (
	"context"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/task"
)

const (
	listedMark = "installations"
	// maxName is the longest name that Kubernetes allows. A longer one can't be a live app's.
	maxName = 253
)

// Index is kept in the database, so all replicas share it.
type Index struct {
	DB database.DB
	// Overrides outrank what the repositories say. The first that matches counts.
	Overrides []Override
}

// App is an Application that a repository defines.
type App struct {
	Name string `json:"name"`
	// Pattern is a glob, for a name that only a live cluster knows in full.
	Pattern string `json:"pattern,omitempty"`
}

// Entry is what is known of one repository.
type Entry struct {
	task.Repo
	// Indexed is set once its apps were listed, or that was given up.
	Indexed bool
	// Commit is where its apps were listed, and Pushed the last push that this is known to include.
	Commit string
	Pushed time.Time
	// Label is the trigger label in its settings, if they have one.
	Label   string
	HasApps bool
}

// Get returns a repository's entry, which is empty for an unknown one.
func (x *Index) Get(ctx context.Context, id int64) (Entry, error) {
	entries, err := selectEntries(ctx, x.DB, `id = $1`, id)
	if len(entries) == 0 {
		return Entry{}, err
	}
	return entries[0], err
}

func selectEntries(ctx context.Context, from database.Querier, condition string, args ...any) ([]Entry, error) {
	var entries []Entry
	err := from.Query(ctx, func(row database.Scanner) error {
		var e Entry
		var pushed int64
		err := row.Scan(&e.ID, &e.Installation, &e.Name, &e.Indexed, &e.Commit, &pushed, &e.Label, &e.HasApps)
		e.Pushed = time.UnixMilli(pushed)
		entries = append(entries, e)
		return err
	}, `SELECT id, installation, name, indexed, commit_sha, pushed_at, label,
		EXISTS (SELECT 1 FROM syncmend_app WHERE repo_id = id)
		FROM syncmend_repo WHERE `+condition+` ORDER BY name`, args...)
	return entries, err
}

// SetInstallation makes these an installation's only repositories, and returns their entries by id.
func (x *Index) SetInstallation(ctx context.Context, installation int64, repos []task.Repo) (map[int64]Entry, error) {
	entries := map[int64]Entry{}
	err := x.DB.Write(ctx, func(tx database.Tx) error {
		installed := map[int64]bool{}
		for _, repo := range repos {
			installed[repo.ID] = true
			if err := saveRepo(ctx, tx, repo); err != nil {
				return err
			}
		}
		known, err := selectEntries(ctx, tx, `installation = $1`, installation)
		for i := 0; i < len(known) && err == nil; i++ {
			if entry := known[i]; installed[entry.ID] {
				entries[entry.ID] = entry
			} else {
				err = remove(ctx, tx, entry.ID)
			}
		}
		return err
	})
	return entries, err
}

// KeepInstallations forgets the repositories of all others, and notes that the list of repositories is whole.
func (x *Index) KeepInstallations(ctx context.Context, installations []int64) error {
	return x.DB.Write(ctx, func(tx database.Tx) error {
		known, err := selectEntries(ctx, tx, `TRUE`)
		for i := 0; i < len(known) && err == nil; i++ {
			if !slices.Contains(installations, known[i].Installation) {
				err = remove(ctx, tx, known[i].ID)
			}
		}
		if err != nil {
			return err
		}
		return database.SetMark(ctx, tx, listedMark, time.Now())
	})
}

// Skip notes that a repository was looked at after a push, and that its apps stay as they are.
// The problem, unless empty, is why they could not be listed.
func (x *Index) Skip(ctx context.Context, id int64, pushed time.Time, problem string) error {
	return x.DB.Write(ctx, func(tx database.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE syncmend_repo SET indexed = TRUE, pushed_at = $2, problem = $3 WHERE id = $1`,
			id, pushed.UnixMilli(), database.Text(problem))
		return err
	})
}

// Problems says why the apps of some repositories could not be listed.
func (x *Index) Problems(ctx context.Context) ([]string, error) {
	var problems []string
	err := x.DB.Query(ctx, func(row database.Scanner) error {
		var name, problem string
		err := row.Scan(&name, &problem)
		problems = append(problems, name+": "+problem)
		return err
	}, `SELECT name, problem FROM syncmend_repo WHERE problem <> '' ORDER BY name LIMIT 5`)
	return problems, err
}

// Replace saves a repository's entry and its apps.
func (x *Index) Replace(ctx context.Context, entry Entry, apps []App) error {
	return x.DB.Write(ctx, func(tx database.Tx) error {
		if err := remove(ctx, tx, entry.ID); err != nil {
			return err
		}
		for _, app := range apps {
			if len(app.Name) > maxName || len(app.Pattern) > maxName {
				continue
			}
			err := tx.Send(ctx, `INSERT INTO syncmend_app (repo_id, name, pattern) VALUES ($1, $2, $3)`,
				entry.ID, database.Text(app.Name), database.Text(app.Pattern))
			if err != nil {
				return err
			}
		}
		return saveEntry(ctx, tx, entry)
	})
}

// Complete reports whether the apps of every installed repository have been listed at least once.
func (x *Index) Complete(ctx context.Context) (bool, error) {
	listed, err := database.Mark(ctx, x.DB, listedMark)
	if listed.IsZero() || err != nil {
		return false, err
	}
	var id int64
	pending, err := database.Row(ctx, x.DB, []any{&id}, `SELECT id FROM syncmend_repo WHERE NOT indexed LIMIT 1`)
	return !pending, err
}

func saveRepo(ctx context.Context, tx database.Tx, repo task.Repo) error {
	return tx.Send(ctx, `INSERT INTO syncmend_repo (id, installation, name) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET installation = excluded.installation, name = excluded.name`,
		repo.ID, repo.Installation, database.Text(repo.Name))
}

func saveEntry(ctx context.Context, tx database.Tx, entry Entry) error {
	if err := saveRepo(ctx, tx, entry.Repo); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE syncmend_repo SET indexed = TRUE, commit_sha = $2, pushed_at = $3, label = $4
		WHERE id = $1`,
		entry.ID, entry.Commit, entry.Pushed.UnixMilli(), database.Text(entry.Label))
	return err
}

func remove(ctx context.Context, tx database.Tx, id int64) error {
	if _, err := tx.Exec(ctx, `DELETE FROM syncmend_app WHERE repo_id = $1`, id); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM syncmend_repo WHERE id = $1`, id)
	return err
}
