package argotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
)

// Boot is one repo to boot from nothing. Its Applications name it by URL, and its Roots are applied. An argocd-cm or
// argocd-cmd-params-cm among its files is in force from the start.
type Boot struct {
	Name  string
	Files map[string]string
	// Slow and Late are as in judge.Trial. They cost no real time.
	Slow, Late map[string]time.Duration
	Faults     []fake.PodFault
	// Supplies are what its operators and Jobs create, such as CRDs.
	Supplies []fake.Supply
}

// BootAll boots each repo, and returns the results by name. Repos share a cluster if they have the same settings and
// no namespace, API group, app or cluster-wide name in common. Under -v it logs each change in an app's state.
func BootAll(t testing.TB, options Options, boots []Boot) map[string]judge.Result {
	t.Helper()
	programs := Programs(t, options.Version)
	var mu sync.Mutex
	results := map[string]judge.Result{}
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(slots)
	if options.HasSlot {
		group.SetLimit(1)
	}
	packs := packTogether(boots, cmp.Or(options.PackSize, packSize))
	t.Logf("%d repos on %d clusters", len(boots), len(packs))
	for _, each := range packs {
		group.Go(func() error {
			return each.run(ctx, t, programs, options, func(name string, result judge.Result) {
				mu.Lock()
				defer mu.Unlock()
				results[name] = result
			})
		})
	}
	testtool.Must(t, group.Wait())
	return results
}

func (p *pack) run(
	ctx context.Context, t testing.TB, programs cluster.Programs, options Options, done func(string, judge.Result),
) error {
	options.Settings = merged(options.Settings, p.settings.settings)
	options.Params = merged(map[string]string{cluster.PersistHealth: "true"}, options.Params, p.settings.params)
	c, stop, err := start(ctx, programs, options)
	if err != nil {
		return err
	}
	crowd := judge.NewCrowd(len(p.boots))
	group, ctx := errgroup.WithContext(ctx)
	for i, boot := range p.boots {
		group.Go(func() error {
			result, err := c.boot(ctx, t, boot, fmt.Sprintf("https://github.com/example/gitops-%d.git", i), crowd)
			done(boot.Name, result)
			return err
		})
	}
	return errors.Join(group.Wait(), stop())
}

// boot serves a repo under a URL of its own, which also tells its apps from the others'.
func (c *Cluster) boot(
	ctx context.Context, t testing.TB, boot Boot, url string, crowd *judge.Crowd,
) (judge.Result, error) {
	files := map[string]string{}
	for name, text := range boot.Files {
		files[name] = strings.ReplaceAll(text, URL, url)
	}
	repo, err := c.NewRepo(url)
	if err != nil {
		return judge.Result{}, err
	}
	if _, err := repo.Commit(asFiles(files)); err != nil {
		return judge.Result{}, err
	}
	for _, fault := range boot.Faults {
		c.Fakes.AddFault(fault)
	}
	for _, supply := range boot.Supplies {
		c.Fakes.AddSupply(supply)
	}
	trial := judge.Trial{
		Roots: Roots(files),
		Owns:  func(object kube.Fields) bool { return mentions(object["spec"], url) },
		Slow:  boot.Slow,
		Late:  boot.Late,
		Crowd: crowd,
	}
	if testing.Verbose() {
		began := time.Now()
		trial.Progress = func(line string) { t.Logf("%s %3.0fs %s", boot.Name, time.Since(began).Seconds(), line) }
	}
	return judge.Run(ctx, c.Cluster, c.Fakes, trial)
}

func mentions(value any, text string) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, text)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return mentions(item, text) })
	case map[string]any:
		return mentions(slices.Collect(maps.Values(value)), text)
	default:
		return false
	}
}

func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
