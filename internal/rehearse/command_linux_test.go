package rehearse

import (
	"bufio"
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
)

const deadlock = "testdata/scenarios/presync-needs-configmap/before"

// command prepares the binary with a temporary folder of its own, whose path is short enough for sockets.
func command(t *testing.T, args ...string) (cmd *exec.Cmd, temporary string) {
	temporary, err := os.MkdirTemp("", "t")
	testtool.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	cmd = exec.Command(testtool.Binary(t), append(args, "--offline", "--cache-dir", t.TempDir(), "--repo-url", argotest.URL)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
	return cmd, temporary
}

func finish(t *testing.T, cmd *exec.Cmd, status int) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &errs
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s, want status %d:\n%s\n%s", cmd.ProcessState, status, &out, &errs)
	}
	return out.String(), errs.String()
}

// leftovers lists what is in a temporary folder, and the processes whose own is within it.
func leftovers(temporary string) []string {
	left, _ := filepath.Glob(temporary + "/*")
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range environments {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("TMPDIR="+temporary)) {
			left = append(left, filepath.Dir(file))
		}
	}
	return left
}

func TestMissingProgramsGetTheCommandThatInstallsThem(t *testing.T) {
	for _, args := range [][]string{{"rehearse"}, {"fix", "--rehearse"}} {
		cmd, _ := command(t, append(args, testtool.CopyTree(t, deadlock), "--tools", t.TempDir())...)
		if _, said := finish(t, cmd, 2); !strings.Contains(said, cluster.InstallCommand) || !strings.Contains(said, "kube-apiserver") {
			t.Errorf("%s says: %s", args, said)
		}
	}
}

func TestArgoCDLeavesNothingAfterASignal(t *testing.T) {
	t.Parallel()
	tools := argotest.Tools(t)
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		cmd, temporary := command(t, "rehearse", testtool.CopyTree(t, deadlock), "--tools", tools)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		progress, err := cmd.StderrPipe()
		testtool.Must(t, err)
		testtool.Must(t, cmd.Start())
		for lines := bufio.NewScanner(progress); lines.Scan() && !strings.Contains(lines.Text(), "applying the roots"); {
			t.Log(lines.Text())
		}
		if running := leftovers(temporary); len(running) < 8 {
			t.Errorf("only these are there before the signal: %v", running)
		}
		testtool.Must(t, syscall.Kill(-cmd.Process.Pid, signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%s: %s", signal, cmd.ProcessState)
		}
		// After Ctrl-C all is gone on return. A killed parent can't wait for that.
		deadline := time.Now().Add(time.Minute)
		for signal == syscall.SIGKILL && len(leftovers(temporary)) > 0 && time.Now().Before(deadline) {
			time.Sleep(100 * time.Millisecond)
		}
		if left := leftovers(temporary); len(left) > 0 {
			t.Errorf("%s left %v", signal, left)
		}
	}
}

func TestArgoCDJudgesThePatchOfAPullRequest(t *testing.T) {
	t.Parallel()
	tools := argotest.Tools(t)
	dir := testtool.CopyTree(t, deadlock)
	github := githubtest.New(t)
	repo := github.AddRepo("example/gitops", testtool.ReadTree(t, dir))
	cmd, temporary := command(t, "fix", dir, "--rehearse", "--tools", tools, "--pr", "--format", "json")
	cmd.Env = append(cmd.Env, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL, "GITHUB_REPOSITORY="+repo.Name)
	printed, _ := finish(t, cmd, 0)

	var report model.Report
	testtool.Must(t, json.Unmarshal([]byte(printed), &report))
	if got := report.Findings[0].Fix.Rehearsal; got == nil || *got != (model.Rehearsal{Before: "stuck", After: "converged"}) {
		t.Errorf("the rehearsal is %+v", got)
	}
	if body := repo.Pulls()[0].Body; !strings.Contains(body, "is stuck without the patch, and converges with it") {
		t.Errorf("the pull request says:\n%s", body)
	}
	if left := leftovers(temporary); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

const chartAndItsUser = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cert-manager, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://charts.jetstack.io
    chart: cert-manager
    targetRevision: v1.16.2
    helm: {valuesObject: {crds: {enabled: true}}}
  destination: {server: https://kubernetes.default.svc, namespace: cert-manager}
  syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: certificates, namespace: argocd}
spec:
  project: default
  source: {repoURL: "git@github.com:example/gitops.git", path: certificates}
  destination: {name: in-cluster, namespace: from-outside}
`

const certificates = `{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}, spec: {selfSigned: {}}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web}, spec: {secretName: web, issuerRef: {name: own}}}
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {}}
`

func TestArgoCDReportsEachAppOfAMixedRepo(t *testing.T) {
	t.Parallel()
	tools := argotest.Tools(t)
	files := testtool.ReadTree(t, testtool.CopyTree(t, deadlock))
	maps.Copy(files, testtool.ReadTree(t, testtool.CopyTree(t, "testdata/scenarios/defaults-inside-list-ssa/before")))
	files["apps/more.yaml"] = chartAndItsUser
	files["certificates/all.yaml"] = certificates
	cmd, _ := command(t, "rehearse", testtool.WriteTree(t, files), "--tools", tools, "--format", "json")
	printed, _ := finish(t, cmd, 1)

	var result Result
	testtool.Must(t, json.Unmarshal([]byte(printed), &result))
	causes, err := json.Marshal(result.Findings)
	testtool.Must(t, err)
	for claim, holds := range map[string]bool{
		"stuck, as foretold":            result.Outcome == "stuck" && result.Agrees && result.ArgoCD == "v3.4.3",
		"Argo CD's own message":         strings.HasPrefix(result.app("orders").Message, "waiting for completion of hook"),
		"what the Pod lacks":            slices.Contains(result.app("orders").Details, `Pod orders-migrate: configmap "orders" not found`),
		"the catalog's chart settles":   result.app("cert-manager").Settled && len(result.StandIns) == 1,
		"its manual user settles":       result.app("certificates").Settled,
		"the imitated parts":            slices.Contains(result.Imitated, "kubelet") && slices.Contains(result.Imitated, "operators"),
		"what is assumed":               slices.Contains(result.Assumed, "Namespace from-outside"),
		"the deadlock as a cause":       strings.Contains(string(causes), "hook-deadlock"),
		"the lasting diff by its field": strings.Contains(string(causes), "conversionStrategy"),
	} {
		if !holds {
			t.Errorf("not shown: %s", claim)
		}
	}
	if t.Failed() {
		t.Log(printed)
	}
}
