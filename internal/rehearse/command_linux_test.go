package rehearse

import (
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

func within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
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
	for _, test := range []struct {
		args   []string
		signal syscall.Signal
		status int
	}{
		{args: []string{"fix", "--rehearse"}, signal: syscall.SIGINT, status: 130},
		{args: []string{"rehearse"}, signal: syscall.SIGKILL, status: -1},
	} {
		signal := test.signal
		cmd, temporary := command(t, append(test.args, testtool.CopyTree(t, deadlock), "--tools", tools)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		testtool.Must(t, cmd.Start())
		hasStarted := within(5*time.Minute, func() bool {
			logs, _ := filepath.Glob(temporary + "/*/argocd-applicationset-controller.log")
			return len(logs) > 0
		})
		if running := leftovers(temporary); !hasStarted || len(running) < 8 {
			t.Errorf("only these are there before the signal: %v", running)
		}
		testtool.Must(t, syscall.Kill(-cmd.Process.Pid, signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != test.status {
			t.Errorf("%s: %s", signal, cmd.ProcessState)
		}
		// After Ctrl-C all is gone on return. A killed parent can't wait for that.
		if signal == syscall.SIGKILL {
			within(time.Minute, func() bool { return len(leftovers(temporary)) == 0 })
		}
		if left := leftovers(temporary); len(left) > 0 {
			t.Errorf("%s left %v", signal, left)
		}
	}
}

// unforeseeable adds an app that shares the ConfigMap of the deadlock, and a health check that objects to the patch.
// The model takes every object to turn healthy, so only Argo CD can tell.
const unforeseeable = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: preview, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://github.com/example/gitops.git", path: manifests/orders, directory: {exclude: migrate.yaml}}
  destination: {server: https://kubernetes.default.svc, namespace: preview}
  syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  resource.customizations.health.ConfigMap: |
    local wave = (obj.metadata.annotations or {})["argocd.argoproj.io/sync-wave"]
    return {status = wave and "Progressing" or "Healthy"}
`

func TestArgoCDWithholdsAPatchThatItRefutes(t *testing.T) {
	t.Parallel()
	tools := argotest.Tools(t)
	files := testtool.ReadTree(t, testtool.CopyTree(t, deadlock))
	files["apps/preview.yaml"] = unforeseeable
	files["manifests/orders/configmap.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: orders\n"
	github := githubtest.New(t)
	repo := github.AddRepo("example/gitops", files)
	cmd, temporary := command(t, "fix", testtool.WriteTree(t, files), "--rehearse", "--tools", tools, "--pr", "--format", "json")
	cmd.Env = append(cmd.Env, "GITHUB_TOKEN="+githubtest.Token, "GITHUB_API_URL="+github.URL, "GITHUB_REPOSITORY="+repo.Name)
	printed, _ := finish(t, cmd, 1)

	var report model.Report
	testtool.Must(t, json.Unmarshal([]byte(printed), &report))
	fix := report.Findings[0].Fix
	if want := (model.Rehearsal{Before: "stuck", After: "stuck", Refuted: true}); fix.Rehearsal == nil || *fix.Rehearsal != want {
		t.Errorf("the rehearsal is %+v", fix.Rehearsal)
	}
	const reason = "preview settles without it, and is stuck with it: waiting for healthy state of /ConfigMap/orders"
	if fix.State != model.Advice || fix.Diff != "" || !strings.Contains(fix.Advice, reason) {
		t.Errorf("the fix is %+v", fix)
	}
	if pulls := repo.Pulls(); len(pulls) > 0 {
		t.Errorf("a pull request says:\n%s", pulls[0].Body)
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

func TestArgoCDReportsEachAppAndALastingDiffByItsField(t *testing.T) {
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
		"stuck, as foretold":          result.Outcome == "stuck" && result.Agrees && result.ArgoCD == "v3.4.3",
		"Argo CD's own message":       strings.HasPrefix(result.app("orders").Message, "waiting for completion of hook"),
		"what the Pod lacks":          slices.Contains(result.app("orders").Details, `Pod orders-migrate: configmap "orders" not found`),
		"the catalog's chart settles": result.app("cert-manager").Settled && len(result.StandIns) == 1,
		"its manual user settles":     result.app("certificates").Settled,
		"the imitated parts":          slices.Contains(result.Imitated, "kubelet") && slices.Contains(result.Imitated, "operators"),
		"what is assumed":             slices.Contains(result.Assumed, "Namespace from-outside"),
		"the deadlock as a cause":     strings.Contains(string(causes), "hook-deadlock"),
	} {
		if !holds {
			t.Errorf("not shown: %s", claim)
		}
	}
	expectLastingDiff(t, result.Findings)
	if t.Failed() {
		t.Log(printed)
	}
}

func expectLastingDiff(t *testing.T, findings []*model.Finding) {
	t.Helper()
	at := slices.IndexFunc(findings, func(finding *model.Finding) bool { return finding.Rule == "perpetual-diff" })
	if at < 0 {
		t.Error("the lasting diff isn't among the causes")
		return
	}
	finding := findings[at]
	first := finding.Differences[0]
	if first.Object.Name != "coupons-db" || first.Field != "spec.data[0].remoteRef.conversionStrategy" {
		t.Errorf("the difference is %+v", first)
	}
	if !strings.Contains(finding.Fix.Diff, "conversionStrategy: Default") {
		t.Errorf("the fix is %+v", finding.Fix)
	}
}
