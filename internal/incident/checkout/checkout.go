package checkout

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repair"
)

// Fixer is repair.Fix, or a repair that does more, such as rehearsing each patch.
type Fixer func(context.Context, engine.Options) (*repair.Result, error)

// Diagnose scans the folder in opts for what the query asks, and gives each finding its fix.
func Diagnose(ctx context.Context, opts engine.Options, query incident.Query) (*incident.Diagnosis, error) {
	return diagnose(ctx, opts, query, repair.Fix)
}

func diagnose(ctx context.Context, opts engine.Options, query incident.Query, fix Fixer) (*incident.Diagnosis, error) {
	opts.Evidence = query.Evidence
	opts.Snapshot = query.Snapshot
	opts.Apps = query.Apps
	opts.Roots = query.Roots
	opts.Base = query.Base
	opts.Level = cmp.Or(query.Level, opts.Level)
	if query.LayoutOnly {
		return layoutOnly(ctx, opts)
	}
	result, err := fix(ctx, opts)
	if IsUnknown(err) {
		return &incident.Diagnosis{Unknown: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	defer result.Before.Tree.Close()
	report := result.Before.Report
	withoutBorrowedEdits(report, opts.Borrowed)
	diagnosis := &incident.Diagnosis{Report: report, Layout: layoutOf(result.Before.Repo, report)}
	if query.AsBase {
		diagnosis.Immutable = result.Before.ImmutableValues()
	}
	return diagnosis, nil
}

// IsUnknown reports whether a scan failed only because the repo doesn't define what was asked about.
func IsUnknown(err error) bool {
	_, unknownApp := errors.AsType[*engine.UnknownAppError](err)
	return unknownApp || errors.Is(err, engine.ErrNoApplications)
}

// Top returns the top of the git checkout that holds dir, and the slash-separated path of dir within it.
// A folder outside any checkout is its own top.
func Top(dir string) (top, folder string, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", "", err
	}
	for top = dir; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			break
		}
		if top == filepath.Dir(top) {
			return dir, ".", nil
		}
	}
	folder, err = filepath.Rel(top, dir)
	return top, filepath.ToSlash(folder), err
}
