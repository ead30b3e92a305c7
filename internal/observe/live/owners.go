package live

import (
	"regexp"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// generated is the alphabet of the suffixes that contreplicaSetOwners give to what they create.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

// owners tells from a name which workload made a pod or a ReplicaSet. Asking would take the right to read pods.
var owners = []struct {
	kind  string
	name  *regexp.Regexp
	maker []kube.GroupKind
}{
	{"ReplicaSet", regexp.MustCompile(`^(.+)-` + generated + `+$`), replicaSetOwners},
	{"Pod", regexp.MustCompile(`^(.+)-` + generated + `+-` + generated + `{5}$`), replicaSetOwners},
	{"Pod", regexp.MustCompile(`^(.+)-` + generated + `{5}$`), []kube.GroupKind{
		{Group: "batch", Kind: "Job"}, {Group: "apps", Kind: "DaemonSet"},
	}},
	{"Pod", regexp.MustCompile(`^(.+)-\d+$`), []kube.GroupKind{{Group: "apps", Kind: "StatefulSet"}}},
}

var replicaSetOwners = []kube.GroupKind{{Group: "apps", Kind: "Deployment"}, {Group: argo.Group, Kind: "Rollout"}}

// ownerAmong finds the object itself among an app's objects, or else the workload that made it.
func ownerAmong(objects map[kube.Ref]bool, object kube.Ref) (kube.Ref, bool) {
	if objects[object] {
		return object, true
	}
	for _, owner := range owners {
		match := owner.name.FindStringSubmatch(object.Name)
		if owner.kind != object.Kind || match == nil {
			continue
		}
		for _, maker := range owner.maker {
			ref := kube.Ref{Group: maker.Group, Kind: maker.Kind, Namespace: object.Namespace, Name: match[1]}
			if objects[ref] {
				return ref, true
			}
		}
	}
	return kube.Ref{}, false
}
