package index

import (
	"context"
	"time"

	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/task"
)

// watchOpenFor is how long an open pull request's app is watched in a repository where nothing happens.
const watchOpenFor = 90 * 24 * time.Hour

// Watch is an app whose status bears on a pull request in Repo. GitHub holds the truth; this copy spares it a call for
// each healthy app and each push.
type Watch struct {
	Repo task.Repo
	incident.Watch
}

// Watches lists those of all repositories. They are few, since each stands for a recent pull request.
func (x *Index) Watches(ctx context.Context) ([]Watch, error) {
	var watches []Watch
	err := x.DB.Query(ctx, func(row database.Scanner) error {
		var w Watch
		err := row.Scan(&w.Repo.ID, &w.Repo.Installation, &w.Repo.Name, &w.App, &w.Base, &w.Merged)
		watches = append(watches, w)
		return err
	}, `SELECT repo_id, installation, repo, app, base, merged FROM syncmend_watch WHERE expires_at > $1
		ORDER BY repo_id, app, base, merged`, time.Now().UnixMilli())
	return watches, err
}

// SetWatches replaces those of one repository.
func (x *Index) SetWatches(ctx context.Context, repo task.Repo, watches []incident.Watch) error {
	now := time.Now()
	return x.DB.Write(ctx, func(tx database.Tx) error {
		err := tx.Send(ctx, `DELETE FROM syncmend_watch WHERE repo_id = $1 OR expires_at < $2`, repo.ID, now.UnixMilli())
		for i := 0; i < len(watches) && err == nil; i++ {
			w, expires := watches[i], now.Add(watchOpenFor)
			if w.Merged {
				expires = now.Add(incident.FollowFor)
			}
			err = tx.Send(ctx, `INSERT INTO syncmend_watch (repo_id, installation, repo, app, base, merged, expires_at)
				VALUES ($1, $2, $3, $4, $5, $6, $7)`, repo.ID, repo.Installation, database.Text(repo.Name),
				database.Text(w.App), database.Text(w.Base), w.Merged, expires.UnixMilli())
		}
		return err
	})
}
