package evidence

import (
	"regexp"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// generated is the alphabet of the suffixes that controllers give to what they create.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

// namePatterns tell from a name which workload made a pod or a ReplicaSet that is gone, or that may not be read.
var namePatterns = []struct {
	kind   string
	name   func() *regexp.Regexp
	makers []kube.GroupKind
}{
	{"ReplicaSet", lazy(`^(.+)-` + generated + `+$`), replicaSetOwners},
	{"Pod", lazy(`^(.+)-` + generated + `+-` + generated + `{5}$`), replicaSetOwners},
	{"Pod", lazy(`^(.+)-` + generated + `{5}$`), []kube.GroupKind{
		{Group: "batch", Kind: "Job"}, {Group: "apps", Kind: "DaemonSet"},
	}},
	{"Pod", lazy(`^(.+)-\d+$`), []kube.GroupKind{{Group: "apps", Kind: "StatefulSet"}}},
}

var replicaSetOwners = []kube.GroupKind{{Group: "apps", Kind: "Deployment"}, {Group: argo.Group, Kind: "Rollout"}}

// Lineage lists an object and then its owners, the nearest first. For an object that the cluster's snapshot lacks,
// it lists the workloads that could have made one of that name.
func Lineage(cluster *model.Snapshot, object kube.Ref) []kube.Ref {
	lineage := []kube.Ref{object}
	for i := 0; i < len(lineage); i++ {
		owners := likelyOwners(lineage[i])
		if seen := cluster.Object(lineage[i]); seen != nil {
			owners = seen.Owners()
		}
		for _, owner := range owners {
			if !slices.Contains(lineage, owner) {
				lineage = append(lineage, owner)
			}
		}
	}
	return lineage
}

func likelyOwners(object kube.Ref) []kube.Ref {
	var owners []kube.Ref
	for _, pattern := range namePatterns {
		if pattern.kind != object.Kind {
			continue
		}
		match := pattern.name().FindStringSubmatch(object.Name)
		if match == nil {
			continue
		}
		for _, maker := range pattern.makers {
			owners = append(owners, kube.Ref{Group: maker.Group, Kind: maker.Kind, Namespace: object.Namespace, Name: match[1]})
		}
	}
	return owners
}
