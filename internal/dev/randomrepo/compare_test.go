package randomrepo

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/repair"
)

var (
	seeds   = flag.String("seeds", "0-4,1053", "the seeds to boot, as in 7,100-199")
	version = flag.String("argocd", "3.4.3", "the version of Argo CD to boot them on")
	pack    = flag.Int("pack", 40, "the most repos in one cluster: with more, Argo CD is slow to get round to an app")
	keep    = flag.String("keep", "", "a folder that gets each repo on which the model and Argo CD disagree")
)

// sound is the verdict on a repo with no finding that blocks or latches.
const sound model.Verdict = "sound"

// trial is a repo with what the model says of it.
type trial struct {
	Repo
	isPatch  bool
	verdict  model.Verdict
	findings []string
}

// allows reports whether the verdict foretold an outcome. What latches may go either way.
func (c trial) allows(outcome judge.Outcome) bool {
	switch outcome {
	case judge.Converged:
		return c.verdict != model.Blocks
	case judge.Stuck:
		return c.verdict != sound
	default:
		return false
	}
}

// sort tells a whole patch from one that leaves a fault for which fix has only advice.
func (c trial) sort() string {
	switch {
	case !c.isPatch:
		return "as generated"
	case c.verdict == sound:
		return "patched"
	default:
		return "partly patched"
	}
}

// consult runs fix at the level latches. It returns the verdict, and the files that the patch changes.
func consult(t *testing.T, repo Repo) (trial, map[string]string) {
	result, err := repair.Fix(t.Context(), engine.Options{
		Dir: testtool.WriteTree(t, repo.Files), RepoURLs: []string{URL},
		Offline: true, Level: model.Latches, CacheDir: t.TempDir(),
	})
	testtool.Must(t, err)
	defer result.Before.Tree.Close()
	judged := trial{Repo: repo, verdict: sound}
	for _, finding := range result.Before.Report.Findings {
		judged.findings = append(judged.findings, fmt.Sprintf("%s %s: %s", finding.App, finding.Verdict, finding.Message))
		if finding.Verdict.Strength() > max(judged.verdict.Strength(), model.Heals.Strength()) {
			judged.verdict = finding.Verdict
		}
	}
	edited := map[string]string{}
	for _, edit := range result.Before.Report.Edits {
		edited[edit.Path] = string(edit.After)
	}
	return judged, edited
}

// trialsOf returns a seed's repo, and its patched copy if there is a patch.
func trialsOf(t *testing.T, seed int) []trial {
	before, edited := consult(t, Generate(seed, *version))
	if len(edited) == 0 {
		return []trial{before}
	}
	patched := before.Repo
	patched.Files = maps.Clone(before.Files)
	maps.Copy(patched.Files, edited)
	after, _ := consult(t, patched.Renamed(fmt.Sprintf("p%dx", seed)))
	after.isPatch = true
	return []trial{before, after}
}

func seedsIn(t *testing.T, text string) []int {
	var all []int
	for span := range strings.SplitSeq(text, ",") {
		var first, last int
		if read, err := fmt.Sscanf(span, "%d-%d", &first, &last); read == 0 {
			t.Fatalf("-seeds %s: %v", text, err)
		}
		for seed := first; seed <= max(first, last); seed++ {
			all = append(all, seed)
		}
	}
	return all
}

func bootOf(repo Repo) argotest.Boot {
	boot := argotest.Boot{Name: repo.Name, Files: repo.Files, Late: map[string]time.Duration{repo.LateRoot: repo.Delay}}
	if repo.SlowPods != "" {
		boot.Slow = map[string]time.Duration{repo.SlowPods: repo.Delay}
	}
	for job, secret := range repo.Scripted {
		made := fake.Placeholder(kube.Ref{Kind: "Secret", Namespace: repo.Name, Name: secret})
		boot.Supplies = append(boot.Supplies, fake.Supply{Object: made, AfterPod: repo.Name + "/" + job})
	}
	return boot
}

// shareClusters makes even groups of trials that have the same health check. The checks take turns, so that a run
// which is cut short has tried them all.
func shareClusters(trials []trial) [][]trial {
	byCheck := map[string][]trial{}
	place := map[string]int{}
	for i, each := range trials {
		byCheck[each.HealthCheck] = append(byCheck[each.HealthCheck], each)
		place[each.Name] = i
	}
	var groups [][]trial
	for _, alike := range byCheck {
		clusters := (len(alike) + *pack - 1) / *pack
		groups = slices.AppendSeq(groups, slices.Chunk(alike, (len(alike)+clusters-1)/clusters))
	}
	slices.SortFunc(groups, func(a, b []trial) int { return place[a[0].Name] - place[b[0].Name] })
	return groups
}

// bootAll uses one cluster at a time, and reports each repo as soon as its cluster has ended.
func bootAll(t *testing.T, version string, trials []trial, report func(trial, judge.Result)) {
	argotest.TakeSlot(t)
	for _, group := range shareClusters(trials) {
		var boots []argotest.Boot
		for _, each := range group {
			boots = append(boots, bootOf(each.Repo))
		}
		results := argotest.BootAll(t, argotest.Options{
			Version: version, HasSlot: true, PackSize: *pack, Settings: Settings(group[0].HealthCheck),
			Env:    []string{"GOGC=400", "GOMEMLIMIT=1GiB"}, // collecting garbage is much of a cluster's work
			Params: map[string]string{"applicationsetcontroller.enable.progressive.syncs": "true"},
		}, boots)
		for _, each := range group {
			report(each, results[each.Name])
		}
	}
}

func disagree(t *testing.T, each trial, result judge.Result) {
	t.Errorf("%s is %s by the model:\n  %s\nand on Argo CD it is %s",
		each.Name, each.verdict, strings.Join(each.findings, "\n  "), argotest.Summary(result))
	if *keep != "" {
		testtool.Must(t, os.CopyFS(filepath.Join(*keep, each.Name), os.DirFS(testtool.WriteTree(t, each.Files))))
	}
}

func TestArgoCDAgreesWithTheModel(t *testing.T) {
	argotest.Require(t)
	var trials []trial
	for _, seed := range seedsIn(t, *seeds) {
		trials = append(trials, trialsOf(t, seed)...)
	}
	tally := map[string]int{}
	bootAll(t, *version, trials, func(each trial, result judge.Result) {
		line := fmt.Sprintf("%s: %s by the model, %s on Argo CD", each.sort(), each.verdict, result.Outcome)
		t.Log(each.Name, "is", line)
		tally[line]++
		if !each.allows(result.Outcome) {
			disagree(t, each, result)
		}
	})
	for _, line := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%4d %s", tally[line], line)
	}
}

// A generator that made only sound repos, or only faults with no patch, would hold the model to little.
func TestTheSeedsGiveEveryVerdictAndPatches(t *testing.T) {
	count := map[model.Verdict]int{}
	patches := 0
	for _, seed := range seedsIn(t, "2000-2069") {
		for _, each := range trialsOf(t, seed) {
			if each.isPatch {
				patches++
			} else {
				count[each.verdict]++
			}
		}
	}
	if min(count[sound], count[model.Latches], count[model.Blocks]) < 3 || patches < 10 {
		t.Errorf("verdicts %v, and %d patches", count, patches)
	}
}

func TestASeedAlwaysGivesTheSameRepo(t *testing.T) {
	for seed := range 50 {
		if !maps.Equal(Generate(seed, "3.4.3").Files, Generate(seed, "3.4.3").Files) {
			t.Errorf("seed %d gave two repos", seed)
		}
	}
}
