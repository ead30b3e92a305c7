package kube

import "testing"

func TestSplitAPIVersion(t *testing.T) {
	for apiVersion, want := range map[string][2]string{
		"v1": {"", "v1"}, "apps/v1": {"apps", "v1"}, "": {}, "a/b/c": {},
	} {
		if group, version := SplitAPIVersion(apiVersion); [2]string{group, version} != want {
			t.Errorf("%q: got %q and %q, want %q", apiVersion, group, version, want)
		}
	}
}

func TestIsBuiltInGroup(t *testing.T) {
	for group, want := range map[string]bool{
		"": true, "apps": true, "networking.k8s.io": true, "apiextensions.k8s.io": true,
		"gateway.networking.k8s.io": false, "snapshot.storage.k8s.io": false, "cert-manager.io": false,
	} {
		if got := IsBuiltInGroup(group); got != want {
			t.Errorf("%q: got %v, want %v", group, got, want)
		}
	}
}

func TestScopes(t *testing.T) {
	for kind, want := range map[string]struct{ known, guessed bool }{
		"Namespace":     {true, true},
		"ClusterIssuer": {true, true},
		"ClusterPolicy": {false, true},
		"GatewayClass":  {false, true},
		"Cluster":       {false, false},
		"Role":          {false, false},
	} {
		if IsClusterScoped(kind) != want.known || LooksClusterScoped(kind) != want.guessed {
			t.Errorf("%s: got %v and %v, want %+v", kind, IsClusterScoped(kind), LooksClusterScoped(kind), want)
		}
	}
}

func TestPodSpec(t *testing.T) {
	template := Fields{"spec": Fields{"hostname": "template"}}
	object := Fields{"spec": Fields{
		"hostname":    "pod",
		"template":    template,
		"jobTemplate": Fields{"spec": Fields{"template": Fields{"spec": Fields{"hostname": "cron"}}}},
	}}
	for kind, want := range map[GroupKind]string{
		{"", "Pod"}:                   "pod",
		{"apps", "StatefulSet"}:       "template",
		{"argoproj.io", "Rollout"}:    "template",
		{"batch", "Job"}:              "template",
		{"batch", "CronJob"}:          "cron",
		{"example.com", "Deployment"}: "",
	} {
		if got := PodSpec(kind, object).String("hostname"); got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}
