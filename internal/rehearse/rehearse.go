package rehearse

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/child"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/source"
)

// Options says what to rehearse. The binary's main must call child.Serve first.
type Options struct {
	engine.Options
	// Tools is the folder of the programs. Empty means PATH.
	Tools string
	// Fixed applies the patches first, to a copy of the work tree.
	Fixed bool
	// Say is told of each step, and of each change in an app's state.
	Say func(line string)
}

// rehearser holds what the rehearsals of one run share.
type rehearser struct {
	Options
	programs cluster.Programs
	session  *engine.Session
}

func open(opts Options) (*rehearser, error) {
	if err := cluster.RequireLinux(runtime.GOOS); err != nil {
		return nil, err
	}
	programs, err := cluster.FindPrograms(opts.Tools)
	if err != nil {
		return nil, err
	}
	session, err := engine.Open(opts.Options)
	return &rehearser{Options: opts, programs: programs, session: session}, err
}

// Run boots the repo, or the apps that are asked about and all that they wait for.
func Run(ctx context.Context, opts Options) (*Result, error) {
	r, err := open(opts)
	if err != nil {
		return nil, err
	}
	defer r.session.Close()
	before, state, err := r.scan(ctx)
	if err != nil {
		return nil, err
	}
	apps := askedAbout(before, opts.Options)
	world, err := onlyWorld(state, apps)
	if err != nil {
		return nil, err
	}
	result, err := r.boot(ctx, state, world, apps, absentNeeds(before))
	if err != nil {
		return nil, err
	}
	for _, edit := range before.Report.Edits {
		result.Patched = append(result.Patched, edit.Path)
	}
	return result, r.diagnose(ctx, state, result)
}

// scan returns the repo as it is, and as it is to be booted.
func (r *rehearser) scan(ctx context.Context) (before, state *engine.Result, err error) {
	if !r.Fixed {
		before, err = r.session.Scan(ctx)
		return before, before, err
	}
	fixed, err := repair.Fix(ctx, r.Options.Options)
	if err != nil {
		return nil, nil, err
	}
	return fixed.Before, fixed.After, nil
}

// askedAbout names the apps of the flags, or else those that the evidence finds stuck.
func askedAbout(scan *engine.Result, opts engine.Options) []string {
	if len(opts.Apps) > 0 {
		return opts.Apps
	}
	var apps []string
	for _, ruling := range scan.Rulings {
		if ruling.IsCause {
			apps = append(apps, ruling.Fault.App.Name)
		}
	}
	return apps
}

func appsNamed(graph *model.Graph, names []string) []*model.App {
	isOther := func(app *model.App) bool { return !slices.Contains(names, app.Name) }
	return slices.DeleteFunc(slices.Clone(graph.World.Apps), isOther)
}

func onlyWorld(scan *engine.Result, apps []string) (string, error) {
	var names []string
	for _, graph := range scan.Graphs {
		if len(apps) == 0 || len(appsNamed(graph, apps)) > 0 {
			names = append(names, graph.World.Name)
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("no app is named exactly %s", strings.Join(apps, " or "))
	case 1:
		return names[0], nil
	default:
		return "", fmt.Errorf("a rehearsal boots one world at a time: pass --world with one of %s", strings.Join(names, ", "))
	}
}

// absentNeeds lists what the findings say that nothing provides. All else without a provider is taken to be there.
func absentNeeds(scan *engine.Result) []kube.Ref {
	var absent []kube.Ref
	for _, ruling := range scan.Rulings {
		for _, fault := range ruling.Faults() {
			if order := fault.Order; order != nil && order.Mechanism == model.Absent && order.Last().Need.External == "" {
				absent = append(absent, order.Last().Need.Target)
			}
		}
	}
	return absent
}

// boot rehearses one world. An app that Argo CD can't render without a network gets a stand-in, and a second boot.
func (r *rehearser) boot(
	ctx context.Context, state *engine.Result, world string, apps []string, absent []kube.Ref,
) (*Result, error) {
	at := slices.IndexFunc(state.Graphs, func(graph *model.Graph) bool { return graph.World.Name == world })
	if at < 0 {
		return nil, fmt.Errorf("the patched repo has no world named %q", world)
	}
	request := plan.Request{
		Graph:       state.Graphs[at],
		URLs:        state.Repo.URLs,
		Apps:        appsNamed(state.Graphs[at], apps),
		Controllers: r.session.Controllers(),
		Absent:      absent,
	}
	for {
		planned, err := plan.Make(request)
		if err != nil {
			return nil, err
		}
		answer, err := child.Run(ctx, r.programs, planned, filesOf(state.Tree), r.Say)
		if err != nil {
			return nil, err
		}
		unrenderable := wantedNetwork(planned, answer)
		if len(unrenderable) == 0 {
			return newResult(state, request.Graph, planned, answer), nil
		}
		request.Unrenderable = append(request.Unrenderable, unrenderable...)
	}
}

// wantedNetwork names the apps that Argo CD failed to render from the work tree for a host that it was refused.
func wantedNetwork(planned *plan.Plan, answer *child.Answer) []string {
	var names []string
	for _, app := range answer.Apps {
		folder, takesPart := planned.Guard.Apps[app.Name]
		isNamed := func(refused string) bool {
			host, _, _ := strings.Cut(refused, "/")
			return strings.Contains(app.Message, host)
		}
		isUnrendered := takesPart && folder == "" && app.Phase == "" && !app.Settled
		if isUnrendered && slices.ContainsFunc(answer.Refused, isNamed) {
			names = append(names, app.Name)
		}
	}
	return names
}

// filesOf passes over a file that can't be read, as the scan did.
func filesOf(tree *source.Tree) iter.Seq[cluster.File] {
	return func(yield func(cluster.File) bool) {
		for _, name := range tree.Files(".") {
			file := cluster.File{Name: name}
			var err error
			if file.Data, err = tree.ReadFile(name); err != nil && tree.IsDir(name) {
				var target string
				target, err = os.Readlink(filepath.Join(tree.Dir(), filepath.FromSlash(name)))
				file.Data = []byte(target)
				file.Symlink = true
			}
			// git refuses the name, which a submodule's checkout and a linked work tree have as a file.
			isGits := slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
			if err == nil && !isGits && !yield(file) {
				return
			}
		}
	}
}
