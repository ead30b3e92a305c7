package discover

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render"
	"github.com/syncmend/syncmend/internal/repo/render/kustomize"
)

// findMoves looks for what the stuck apps name and the repo lacks, and renders each app with the likely new places.
func (ld *load) findMoves(ctx context.Context, worlds []*model.World) error {
	var places *unusedPlaces
	for _, world := range worlds {
		for _, app := range world.Apps {
			at := slices.IndexFunc(ld.opts.Evidence, func(e model.Evidence) bool { return e.App == app.Name && !e.Recovered })
			if at < 0 {
				continue
			}
			if app.Absent = ld.absentOf(app); len(app.Absent) == 0 {
				continue
			}
			if places == nil {
				places = newUnusedPlaces(ld.tree, worlds)
			}
			for _, paths := range places.guesses(app, ld.opts.Evidence[at].Live) {
				if err := ld.tryMove(ctx, world, app, paths); err != nil {
					return err
				}
			}
			if err := ld.dropIdleValues(ctx, world, app); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropIdleValues drops the values files that render as an empty one would. Any YAML file does that, and pointing to
// it would only put the app back on the chart's defaults.
func (ld *load) dropIdleValues(ctx context.Context, world *model.World, app *model.App) error {
	empty := map[string][]byte{}
	for _, absent := range app.Absent {
		if isValuesFile(absent) {
			empty[absent.Path] = []byte("{}\n")
		}
	}
	if len(app.Moves) == 0 || len(empty) < len(app.Absent) {
		return nil
	}
	defaults, err := ld.opts.Renderer.App(ctx, ld.tree.With(empty), ld.moveRequest(world, app.Object))
	if err != nil || len(defaults.Gaps) > 0 {
		return err // The values may go to a chart that wasn't rendered.
	}
	isSame := func(a, b *model.Object) bool { return bytes.Equal(a.JSON, b.JSON) }
	app.Moves = slices.DeleteFunc(app.Moves, func(move model.Move) bool {
		return slices.EqualFunc(move.Objects, defaults.Objects, isSame)
	})
	return nil
}

func isValuesFile(absent model.AbsentPath) bool {
	return slices.Contains(absent.Field, any("valueFiles"))
}

func (ld *load) moveRequest(world *model.World, application *model.Object) render.Request {
	return render.Request{
		App: application, IsLocal: ld.repo.isLocal, KubeVersion: ld.opts.Config.KubeVersion, Argo: world.Argo,
	}
}

// absentOf lists the absent names that break an app's render.
func (ld *load) absentOf(app *model.App) []model.AbsentPath {
	var found []model.AbsentPath
	for _, gap := range app.Gaps {
		if !gap.Broken {
			continue
		}
		for _, named := range ld.namesAt(app, gap) {
			isAbsent := !ld.tree.IsFile(named.Path) && !ld.tree.IsDir(named.Path)
			isKnown := slices.ContainsFunc(found, func(other model.AbsentPath) bool { return other.Path == named.Path })
			if isAbsent && !isKnown && strings.Contains(gap.Reason, " "+named.Path+": ") {
				found = append(found, named)
			}
		}
	}
	return found
}

// namesAt lists the paths that a gap may be about: those on its line of a kustomization, or those of its source.
func (ld *load) namesAt(app *model.App, gap model.Gap) []model.AbsentPath {
	var names []model.AbsentPath
	if file := gap.Location.File; kustomize.IsKustomization(path.Base(file)) {
		data, _ := ld.tree.ReadFile(file) // The render has just read it.
		lines := strings.Split(string(data), "\n")
		line := lines[min(max(gap.Location.Line-1, 0), len(lines)-1)]
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \r\"'[]{},=", r) }) {
			names = append(names, model.AbsentPath{Written: word, Path: path.Join(path.Dir(file), word), At: gap.Location})
		}
		return names
	}
	sources := argo.SourcesOf(app.Object.Body)
	isPinned := slices.ContainsFunc(app.Sources, func(s model.Source) bool { return s.Pinned && s.Local })
	if gap.Source >= len(sources) || isPinned {
		return nil
	}
	source, isLocal := sources[gap.Source], app.Sources[gap.Source].Local
	if isLocal {
		field := source.At.With("path")
		names = append(names, model.AbsentPath{Written: source.Path, Path: path.Clean(source.Path), Field: field})
	}
	for i, written := range source.Fields.Strings("helm", "valueFiles") {
		named := model.AbsentPath{Written: written, Field: source.At.With("helm", "valueFiles", i)}
		ref, rest, _ := strings.Cut(written, "/")
		refAt := slices.IndexFunc(sources, func(other argo.Source) bool { return "$"+other.Ref == ref })
		switch {
		case refAt >= 0 && app.Sources[refAt].Local, ref == "" && isLocal:
			named.Path = path.Clean(rest)
		case refAt < 0 && isLocal:
			named.Path = path.Join(source.Path, written)
		default:
			continue
		}
		names = append(names, named)
	}
	return names
}

// tryMove renders an app as if it named these paths in place of the absent ones, and keeps the move if that works.
func (ld *load) tryMove(ctx context.Context, world *model.World, app *model.App, paths []string) error {
	move := model.Move{Paths: paths}
	var body kube.Fields
	if err := json.Unmarshal(app.Object.JSON, &body); err != nil {
		return err
	}
	tree := ld.tree
	for i, absent := range app.Absent {
		written := respell(absent, paths[i], body)
		move.Written = append(move.Written, written)
		if absent.Field != nil {
			setField(body, absent.Field, written)
			continue
		}
		data, _ := tree.ReadFile(absent.At.File)
		lines := strings.Split(string(data), "\n")
		at := min(max(absent.At.Line-1, 0), len(lines)-1)
		lines[at] = strings.Replace(lines[at], absent.Written, written, 1)
		tree = tree.With(map[string][]byte{absent.At.File: []byte(strings.Join(lines, "\n"))})
	}
	moved, err := manifest.FromFields(body, app.Object.Origin)
	if err != nil {
		return err
	}
	result, err := ld.opts.Renderer.App(ctx, tree, ld.moveRequest(world, moved))
	isBroken := slices.ContainsFunc(result.Gaps, func(gap model.Gap) bool { return gap.Broken })
	if err == nil && !isBroken && !addsRefusal(world, app, result.Refusals) {
		move.Objects = result.Objects
		app.Moves = append(app.Moves, move)
	}
	return err
}

// respell writes a new path from the same starting point as the absent one.
func respell(absent model.AbsentPath, moved string, application kube.Fields) string {
	first, _, _ := strings.Cut(absent.Written, "/")
	from := path.Dir(absent.At.File)
	switch {
	case absent.Field == nil:
	case absent.Field[len(absent.Field)-1] == "path":
		from = "."
	case first == "" || strings.HasPrefix(first, "$"):
		return first + "/" + moved
	default:
		from = path.Clean(kube.AsFields(application.At(absent.Field[:len(absent.Field)-3])).String("path"))
	}
	up := ""
	for ; !within(moved, from); from = path.Dir(from) {
		up += "../"
	}
	if up == "" && first == "." {
		up = "./"
	}
	return up + strings.TrimPrefix(moved, from+"/")
}

func setField(body kube.Fields, field kube.Path, value string) {
	holder := body.At(field[:len(field)-1])
	switch step := field[len(field)-1].(type) {
	case string:
		kube.AsFields(holder)[step] = value
	case int:
		holder.([]any)[step] = value
	}
}
