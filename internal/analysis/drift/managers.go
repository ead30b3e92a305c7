package drift

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/syncmend/syncmend/internal/kube"
)

var (
	argoManager = regexp.MustCompile(`^(?:argocd|argocd-controller|argocd-application-controller|before-first-apply)$`)
	// personsTool matches the programs with which people edit objects. argocd-server is the web UI and the CLI.
	personsTool = regexp.MustCompile(`(?i)^(?:kubectl|oc$|k9s|helm$|argocd-server|mozilla|node-fetch|lens|freelens|` +
		`headlamp|dashboard|curl|rancher|googlecloudconsole)`)
	controllerName = regexp.MustCompile(`(?i)controller|operator|injector|manager|webhook|scaler|keda|rotator|` +
		`pilot-discovery|istiod|gatekeeper|kyverno|reloader|service-ca|admissionsenforcer|certgen|kube-apiserver|` +
		`flagger|external-secrets|sealed-secrets|crossplane|karpenter|kruise|linkerd|cilium|^k3s$`)
	// deploysToo matches the controllers that apply manifests themselves. One of the two owners must then go.
	deploysToo = regexp.MustCompile(`(?i)^(?:kustomize-controller|helm-controller|argocd-applicationset|fleet|kapp)`)
)

// manager is one entry of an object's managedFields.
type manager struct {
	name, time string
	fields     *fieldpath.Set
}

// managers are sorted by their last write, the latest first.
type managers []manager

func managersOf(live kube.Fields) managers {
	var all managers
	for _, entry := range live.List("metadata", "managedFields") {
		fields := fieldpath.NewSet()
		if fields.FromJSON(bytes.NewReader(encode(entry["fieldsV1"]))) == nil {
			all = append(all, manager{name: entry.String("manager"), time: entry.String("time"), fields: fields})
		}
	}
	slices.SortStableFunc(all, func(a, b manager) int { return cmp.Compare(b.time, a.time) })
	return all
}

// ownership says who manages a live field.
type ownership struct {
	argo bool
	// other is the latest manager that isn't Argo CD, or "".
	other string
	// inWholeList is set when the field lies in a list that is owned, and so applied, as a whole.
	inWholeList bool
}

func (all managers) ownerOf(live kube.Fields, path kube.Path) ownership {
	var owner ownership
	for _, m := range all {
		owns, isWhole := holds(m.fields, map[string]any(live), path)
		if !owns {
			continue
		}
		owner.inWholeList = owner.inWholeList || isWhole
		if argoManager.MatchString(m.name) {
			owner.argo = true
		} else if owner.other == "" {
			owner.other = m.name
		}
	}
	return owner
}

// holds reports whether a set has a field, a part of it, or a whole list around it.
func holds(set *fieldpath.Set, live any, path kube.Path) (owns, asWholeList bool) {
	if len(path) == 0 {
		return !set.Empty(), false
	}
	inner := kube.Fields{"": live}.At(kube.Path{"", path[0]})
	names := func(element fieldpath.PathElement) bool { return selects(element, path[0], inner) }
	isMember := false
	set.Members.Iterate(func(element fieldpath.PathElement) { isMember = isMember || names(element) })
	var below *fieldpath.Set
	set.Children.Iterate(func(element fieldpath.PathElement) {
		if names(element) {
			below = set.WithPrefix(element)
		}
	})
	if below != nil {
		return holds(below, inner, path[1:])
	}
	_, isList := inner.([]any)
	asWholeList = isMember && isList && len(path) > 1
	return asWholeList || (isMember && len(path) == 1), asWholeList
}

// selects reports whether an element of a managed path stands for a step that leads to a live value.
func selects(element fieldpath.PathElement, step, live any) bool {
	switch {
	case element.FieldName != nil:
		return *element.FieldName == step
	case element.Index != nil:
		return *element.Index == step
	case element.Value != nil:
		return value.Equals(*element.Value, value.NewValueInterface(live))
	}
	return element.Key != nil && !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(kube.AsFields(live)[key.Name]))
	})
}
