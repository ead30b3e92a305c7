package index

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/source/giturl"
)

// Override gives the apps that match a glob to a repository.
type Override struct {
	App string
	// Cluster, unless empty, must equal the alert's.
	Cluster string
	Repo    string
}

// Validate reports a glob that is malformed, or a repository that is not owner/name.
func (o Override) Validate() error {
	if _, err := path.Match(o.App, ""); err != nil || o.App == "" {
		return fmt.Errorf("%q is not an app's name or a glob", o.App)
	}
	if owner, name, _ := strings.Cut(o.Repo, "/"); owner == "" || name == "" || strings.ContainsAny(name, "/ ") {
		return fmt.Errorf("the repository %q of %s is not of the form owner/name", o.Repo, o.App)
	}
	return nil
}

// Match is where an app may be defined.
type Match struct {
	// Repos has one element if the answer is clear.
	Repos []task.Repo
	// Named is the repository that the sender or an override named. Repos is empty if the App isn't installed on it.
	Named string
	// Certain is set when indexing more repositories could not change the answer.
	Certain bool
}

// Find returns the repositories that define the app of some evidence. The sender may have named one.
func (x *Index) Find(ctx context.Context, e model.Evidence, named string) (Match, error) {
	if named == "" && e.App == "" {
		var err error
		if e.App, err = x.appIn(ctx, e.Text); e.App == "" || err != nil {
			return Match{}, err
		}
	}
	for _, override := range x.Overrides {
		if named == "" && matches(override.App, e.App) && (override.Cluster == "" || override.Cluster == e.Cluster) {
			named = override.Repo
		}
	}
	if named != "" {
		repos, err := x.repos(ctx, `lower(name) = lower($1)`, named)
		return Match{Repos: repos, Named: named, Certain: len(repos) > 0}, err
	}
	repos, err := x.defining(ctx, e.App)
	if err != nil {
		return Match{}, err
	}
	// An alert's repo is that of the app's source, which may be a chart repository. So it only breaks ties and fills gaps.
	source := ownerAndName(e.Repo)
	if at := slices.IndexFunc(repos, func(r task.Repo) bool { return strings.EqualFold(r.Name, source) }); at >= 0 {
		return Match{Repos: repos[at : at+1], Certain: true}, nil
	}
	if len(repos) == 0 && source != "" {
		repos, err = x.repos(ctx, `lower(name) = $1`, source)
	}
	return Match{Repos: repos}, err
}

// defining lets an exact name outrank a pattern.
func (x *Index) defining(ctx context.Context, app string) ([]task.Repo, error) {
	repos, err := x.repos(ctx, `id IN (SELECT repo_id FROM syncmend_app WHERE name = $1)`, app)
	if len(repos) > 0 || err != nil {
		return repos, err
	}
	err = x.DB.Query(ctx, func(row database.Scanner) error {
		var repo task.Repo
		var pattern string
		err := row.Scan(&repo.ID, &repo.Installation, &repo.Name, &pattern)
		// A pattern with no word in it would claim every unknown app.
		if strings.Trim(pattern, "*?-.") != "" && matches(pattern, app) {
			repos = append(repos, repo)
		}
		return err
	}, `SELECT r.id, r.installation, r.name, a.pattern FROM syncmend_app a JOIN syncmend_repo r ON r.id = a.repo_id
		WHERE a.pattern <> '' ORDER BY r.name`)
	return slices.Compact(repos), err
}

func (x *Index) repos(ctx context.Context, condition, value string) ([]task.Repo, error) {
	entries, err := selectEntries(ctx, x.DB, condition, database.Text(value))
	var repos []task.Repo
	for _, entry := range entries {
		repos = append(repos, entry.Repo)
	}
	return repos, err
}

// appIn returns the first known app that a text names, or "".
func (x *Index) appIn(ctx context.Context, text string) (string, error) {
	var known []string
	err := x.DB.Query(ctx, func(row database.Scanner) error {
		known = append(known, "")
		return row.Scan(&known[len(known)-1])
	}, `SELECT DISTINCT name FROM syncmend_app`)
	if found := evidence.MatchApps(text, known); len(found) > 0 {
		return found[0], err
	}
	return "", err
}

func matches(glob, name string) bool {
	ok, _ := path.Match(glob, name)
	return ok
}

func ownerAndName(repoURL string) string {
	if parts := strings.Split(giturl.Normalize(repoURL), "/"); len(parts) == 3 {
		return parts[1] + "/" + parts[2]
	}
	return ""
}
