package action_test

import (
	"testing"

	"github.com/syncmend/syncmend/internal/dev/argotest"
)

func TestARehearsalWithoutItsProgramsOpensNothing(t *testing.T) {
	w := newWorld(t)
	w.writesNothing(func() {
		w.dispatch("shop", "INPUT_REHEARSE=true", "INPUT_TOOLS="+t.TempDir()).ends(2, "kube-apiserver", "micromamba create")
	})
}

func TestArgoCDJudgesThePatchOfAPullRequest(t *testing.T) {
	argotest.Require(t)
	w := newWorld(t)
	w.dispatch("shop", "INPUT_REHEARSE=true", "INPUT_TOOLS="+argotest.Tools(t)).ends(0)
	w.contains("the pull request", w.theFix().Body, "is stuck without the patch, and converges with it", "imitated: kubelet")
}
