package randomrepo

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/argotest"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
)

var versions = flag.String("versions", "", "the versions to hold the version rules against, as in 3.1.9,2.12.3")

// versionRule is a repo whose outcome depends on one rule. It converges on the versions that are listed, and no other.
type versionRule struct {
	name        string
	convergesOn string
	write       func(r *Repo)
}

func versionRules() []versionRule {
	return []versionRule{
		{"ignored", "3.1.9 3.4.3", childIgnoresAHealthCheck},
		{"skips", "3.1.9 3.4.3", appsSkipTheDryRun},
		{"rolls", "3.1.9 3.4.3", rollingSyncNeedsARetry},
		{"halfway", "3.4.3", halfSyncedChildReadsHealthy},
		{"trails", "", stepPassesBeforeTheLastHook},
		{"hangs", "2.12.3 3.1.9", failedApplyHasASibling},
	}
}

func (r *Repo) addApp(folder, name string, wave int, policy fields, objects ...fields) {
	name = r.Name + "-" + name
	r.write("manifests/"+name, objects...)
	spec := appSpec("manifests/"+name, r.Name, argo.DefaultProject, policy)
	r.write(folder, inWave(wave, ofArgoCD(argo.ApplicationKind, name, spec)))
}

func (r *Repo) addRoot() {
	spec := appSpec("apps", "argocd", argo.DefaultProject, nil)
	r.write("bootstrap", ofArgoCD(argo.ApplicationKind, r.Name+"-root", spec))
}

func retryingWith(options ...any) fields {
	return fields{"retry": fields{"limit": -1}, "syncOptions": append(options, argo.CreateNamespace)}
}

func childIgnoresAHealthCheck(r *Repo) {
	r.addRoot()
	exporter := workload("Deployment", "exporter", byEnvironment("Secret", "token"))
	r.addApp("apps", "first", 0, retryingWith(), annotate(exporter, argo.IgnoreHealthAnnotation, "true"))
	r.addApp("apps", "second", 1, retryingWith(), secret("token"))
}

func appsSkipTheDryRun(r *Repo) {
	one, other := customKind(r.Name+"one"), customKind(r.Name+"other")
	r.addApp("bootstrap", "one", 0, retryingWith(argo.SkipDryRun), one.definition(), other.instance("a"))
	r.addApp("bootstrap", "other", 0, retryingWith(argo.SkipDryRun), other.definition(), one.instance("a"))
}

// The provider is two minutes late, which the default retries outlast.
func rollingSyncNeedsARetry(r *Repo) {
	kind, consumer := customKind(r.Name), r.Name+"-consumer"
	r.Files[".syncmend.yaml"] += "retryBudget: 4m\n"
	r.addApp("bootstrap", "provider", 0, retryingWith(), kind.definition())
	r.LateRoot = r.Name + "-provider"
	r.Delay = 2 * time.Minute
	r.write("manifests/"+consumer, kind.instance("a"))
	spec := appSpec("manifests/{{name}}", r.Name, argo.DefaultProject, fields{"syncOptions": []any{argo.CreateNamespace}})
	r.write("bootstrap", applicationSet(r.Name+"-set", []string{consumer}, []string{"a"}, spec))
}

// The first step's app is Synced and Healthy while its PostSync hook waits for the second step.
func stepPassesBeforeTheLastHook(r *Repo) {
	first, second := r.Name+"-first", r.Name+"-second"
	hook := asHook("PostSync", workload("Job", "announce", byEnvironment("Secret", "token")))
	r.write("manifests/"+first, configMap("settings"), hook)
	r.write("manifests/"+second, secret("token"))
	spec := appSpec("manifests/{{name}}", r.Name, argo.DefaultProject, retryingWith())
	r.write("bootstrap", applicationSet(r.Name+"-set", []string{first, second}, []string{"a", "b"}, spec))
}

// While the child waits for its hook, its Deployment is absent.
func halfSyncedChildReadsHealthy(r *Repo) {
	r.addRoot()
	hook := asHook("Sync", workload("Job", "prepare", byEnvironment("Secret", "token")))
	r.addApp("apps", "first", 0, retryingWith(),
		inWave(-1, configMap("early")), hook, inWave(1, workload("Deployment", "web", use{})))
	r.addApp("apps", "second", 1, retryingWith(), secret("token"))
}

// The guard's server is slow, and reads Healthy to the parent at once. So the webhook refuses the consumer's Secret.
func failedApplyHasASibling(r *Repo) {
	r.addRoot()
	server := workload("DaemonSet", "guard", use{})
	server.Map("spec")["updateStrategy"] = fields{"type": "OnDelete"}
	r.addApp("apps", "guard", 0, retryingWith(), server, service("guard"), webhook(r.Name, "guard", "", "secrets", "Fail"))
	r.SlowPods = r.Name + "/guard"
	r.addApp("apps", "consumer", 1, retryingWith(),
		secret("token"), workload("StatefulSet", "store", byEnvironment("Secret", "token")), inWave(1, configMap("last")))
}

// trialsOfRules returns what the model says of each rule's repo, and whether that repo is to converge.
func trialsOfRules(t *testing.T, version string) ([]trial, map[string]bool) {
	var trials []trial
	converges := map[string]bool{}
	for _, rule := range versionRules() {
		repo := newRepo(rule.name, config.CheckHealth, version)
		rule.write(&repo)
		judged, _ := consult(t, repo)
		trials = append(trials, judged)
		converges[rule.name] = strings.Contains(rule.convergesOn, version)
	}
	return trials, converges
}

func TestTheModelFollowsTheVersionRules(t *testing.T) {
	for _, version := range []string{"2.12.3", "3.1.9", "3.4.3"} {
		trials, converges := trialsOfRules(t, version)
		for _, each := range trials {
			if (each.verdict == sound) != converges[each.Name] {
				t.Errorf("on %s, %s is %s: %q", version, each.Name, each.verdict, each.findings)
			}
		}
	}
}

// follows reports whether a rule's repo ended as the rule says. A RollingSync operation without retries may converge
// all the same, as the set sometimes starts another, so there it is the operation that shows the rule.
func follows(each trial, result judge.Result, converges bool) bool {
	if converges {
		return result.Outcome == judge.Converged
	}
	if each.Name == "trails" {
		return each.allows(result.Outcome) // from 3.4 it goes either way
	}
	if each.Name != "rolls" {
		return result.Outcome == judge.Stuck
	}
	return slices.ContainsFunc(result.Apps, func(app judge.App) bool {
		operation := app.Object.Map("status", "operationState", "operation")
		return app.Name == "rolls-consumer" && operation != nil && operation.Get("retry", "limit") == nil
	})
}

func TestArgoCDFollowsTheVersionRules(t *testing.T) {
	argotest.Require(t)
	if *versions == "" {
		t.Skip("takes a cluster for each version: give -versions, or run make test-model")
	}
	for version := range strings.SplitSeq(*versions, ",") {
		t.Run(version, func(t *testing.T) {
			trials, converges := trialsOfRules(t, version)
			bootAll(t, version, trials, func(each trial, result judge.Result) {
				if !follows(each, result, converges[each.Name]) {
					disagree(t, each, result)
				}
			})
		})
	}
}
