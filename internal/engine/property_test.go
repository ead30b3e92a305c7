package engine_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/dev/worldtest"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
)

var generatedRepos = flag.Uint64("repos", 400, "how many repos the property test generates")

const timings = 16

func TestTheModelAgreesWithAStepByStepPlayer(t *testing.T) {
	seen, lost := map[model.Verdict]int{}, 0
	for seed := range *generatedRepos {
		repo := worldtest.Generate(seed)
		result, err := engine.Scan(t.Context(), engine.Options{Dir: testtool.WriteTree(t, repo.Files()), RepoURLs: []string{worldtest.URL}, Offline: true})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var verdict model.Verdict
		told := "no finding"
		if findings := result.Report.Findings; len(findings) > 0 {
			verdict, told = findings[0].Verdict, fmt.Sprint(findings[0].Verdict, ": ", findings[0].Message)
		}
		converged := 0
		for timing := range uint64(timings) {
			if repo.Converges(timing) {
				converged++
			}
		}
		if verdict == model.Blocks && converged > 0 || verdict == "" && converged < timings {
			t.Errorf("seed %d: %s, yet %d of %d timings converge\n%+v", seed, told, converged, timings, repo)
		}
		if seen[verdict]++; verdict == model.Latches && converged > 0 && converged < timings {
			lost++
		}
	}
	t.Logf("strongest verdicts: %v; %d of those that latch both won and lost their race", seen, lost)
	for _, verdict := range []model.Verdict{"", model.Heals, model.Latches, model.Blocks} {
		if seen[verdict] < 10 {
			t.Errorf("only %d repos with verdict %q: the generator no longer covers it", seen[verdict], verdict)
		}
	}
	if lost < seen[model.Latches]/2 {
		t.Errorf("timing decides only %d of %d repos that latch", lost, seen[model.Latches])
	}
}
