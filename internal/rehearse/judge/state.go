package judge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// state is a trial's part of the cluster at one moment.
type state struct {
	apps, sets []kube.Fields
	namespaces map[string]bool
	pods       []kube.Fields
	workloads  map[kubeapi.Resource][]kube.Fields
}

func (t *trial) read() *state {
	now := &state{namespaces: map[string]bool{}, workloads: map[kubeapi.Resource][]kube.Fields{}}
	isForeign := func(object kube.Fields) bool { return t.Owns != nil && !t.Owns(object) }
	now.apps = slices.DeleteFunc(t.api.List(kubeapi.Applications), isForeign)
	now.sets = slices.DeleteFunc(t.api.List(kubeapi.ApplicationSets), isForeign)
	for _, app := range now.apps {
		now.namespaces[app.String("spec", "destination", "namespace")] = true
		applied := app.List("status", "operationState", "syncResult", "resources")
		for _, resource := range slices.Concat(app.List("status", "resources"), applied) {
			now.namespaces[resource.String("namespace")] = true
		}
	}
	isElsewhere := func(object kube.Fields) bool { return !now.namespaces[kubeapi.Namespace(object)] }
	now.pods = slices.DeleteFunc(t.api.List(kubeapi.Pods), isElsewhere)
	for _, resource := range []kubeapi.Resource{
		kubeapi.Deployments, kubeapi.ReplicaSets, kubeapi.StatefulSets, kubeapi.DaemonSets, kubeapi.Jobs,
	} {
		now.workloads[resource] = slices.DeleteFunc(t.api.List(resource), isElsewhere)
	}
	return now
}

// facts lists what holds now. A retry that fails as the last one did, or a self-heal in vain, yields the same facts.
func (s *state) facts() []string {
	var facts []string
	add := func(parts ...any) { facts = append(facts, fmt.Sprintln(parts...)) }
	for _, app := range s.apps {
		name := kubeapi.Key(app)
		status := app.Map("status")
		add(name, status.Get("sync", "status"), status.Get("health", "status"), status.Get("operationState", "phase"))
		for _, condition := range status.List("conditions") {
			add(name, condition["type"])
		}
		for _, each := range status.List("resources") {
			if !each.Bool("hook") {
				add(name, each["kind"], each["namespace"], each["name"], each["status"], each.Get("health", "status"))
			}
		}
		for _, each := range status.List("operationState", "syncResult", "resources") {
			add(name, each["kind"], each["namespace"], withoutTimestamp(each.String("name")), each["syncPhase"],
				each["status"], each["hookPhase"])
		}
	}
	for _, set := range s.sets {
		add("set", kubeapi.Key(set), setError(set) != "")
		for _, app := range set.List("status", "applicationStatus") {
			add("set", kubeapi.Key(set), app["application"], app["status"])
		}
	}
	for _, pod := range s.pods {
		name := withoutTimestamp(stemOf(pod))
		add(kubeapi.Namespace(pod), name, pod.Get("metadata", "labels", "apps.kubernetes.io/pod-index"),
			pod.Get("status", "phase"), kubeapi.Holds(pod, "Ready"))
	}
	return facts
}

// withoutTimestamp drops the time at the end of the name that Argo CD gives a hook with a generateName.
func withoutTimestamp(name string) string {
	const digitsOfATime = 10
	if stem := strings.TrimRightFunc(name, unicode.IsDigit); len(name)-len(stem) >= digitsOfATime {
		return stem
	}
	return name
}

func (s *state) allSettled() bool {
	hasError := func(set kube.Fields) bool { return setError(set) != "" }
	isUnsettled := func(app kube.Fields) bool { return !Settled(app) }
	return !slices.ContainsFunc(s.apps, isUnsettled) && !slices.ContainsFunc(s.sets, hasError)
}
