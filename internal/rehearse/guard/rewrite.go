package guard

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
)

// secretTypeLabel makes a Secret a cluster, a repository or a credential to Argo CD.
const secretTypeLabel = "argocd.argoproj.io/secret-type"

// noSecretType means nothing to Argo CD. The label has to stay: where it is the only one, a Secret with no labels
// differs from Git in spite of an ignore rule.
const noSecretType = "none"

// Rewrite changes an object in place. A second pass changes nothing more.
func (r *Rules) Rewrite(object kube.Fields) {
	name := object.String("metadata", "name")
	if object.Map("spec") == nil && object.GroupKind().Group != "" {
		return
	}
	spec := object.Map("spec")
	switch object.String("kind") {
	case argo.ApplicationKind:
		r.rewriteApplication(name, spec)
		r.rewriteOperation(object.Map("operation", "sync"))
	case argo.ApplicationSetKind:
		r.rewriteSet(name, spec)
	case argo.AppProjectKind:
		r.rewriteProject(spec)
	case "Secret":
		if labels := object.Map("metadata", "labels"); labels[secretTypeLabel] != nil {
			labels[secretTypeLabel] = noSecretType
		}
	case "ConfigMap":
		object["data"] = r.Settings
	case "APIService": // a local one is available at once, and leads nowhere
		delete(spec, "service")
		delete(spec, "caBundle")
		delete(spec, "insecureSkipTLSVerify")
	case "CustomResourceDefinition":
		spec["conversion"] = map[string]any{"strategy": "None"}
	}
}

func (r *Rules) rewriteApplication(name string, spec kube.Fields) {
	keepInCluster(spec)
	folder, takesPart := r.Apps[name]
	isReadable := func(source kube.Fields) bool {
		return r.isLocal(source.String("repoURL")) && source["plugin"] == nil && source["chart"] == nil
	}
	sources := sourcesOf(spec)
	allReadable := !slices.ContainsFunc(sources, func(source kube.Fields) bool { return !isReadable(source) })
	if takesPart && folder == "" && allReadable && spec["sourceHydrator"] == nil {
		for _, source := range sources {
			r.pointAtWorkTree(source, "targetRevision")
		}
		return
	}
	if folder == "" {
		folder = EmptyFolder
	}
	delete(spec, "sources")
	delete(spec, "sourceHydrator")
	spec["source"] = map[string]any{"repoURL": StandInURL, "path": folder, "targetRevision": "HEAD"}
}

func sourcesOf(spec kube.Fields) []kube.Fields {
	sources := spec.List("sources")
	if source := spec.Map("source"); source != nil {
		sources = append(sources, source)
	}
	return sources
}

func (r *Rules) pointAtWorkTree(source kube.Fields, revisionKey string) {
	if !r.isServed(source.String("repoURL")) {
		source["repoURL"] = WorkTreeURL
	}
	if !slices.Contains([]any{nil, "", "HEAD", cluster.Branch}, source[revisionKey]) {
		source[revisionKey] = "HEAD"
	}
}

func keepInCluster(spec kube.Fields) {
	destination := spec.Map("destination")
	name := destination.String("name")
	server := destination.String("server")
	isElsewhere := (name != "" && name != argo.InCluster) || (server != "" && server != argo.InClusterServer)
	if isElsewhere {
		delete(destination, "name")
		destination["server"] = argo.InClusterServer
	}
}

// rewriteOperation covers a manifest that starts an operation with a source of its own.
func (r *Rules) rewriteOperation(sync kube.Fields) {
	isForeign := func(source kube.Fields) bool {
		return source["repoURL"] != StandInURL && !r.isServed(source.String("repoURL"))
	}
	if slices.ContainsFunc(sourcesOf(sync), isForeign) {
		delete(sync, "source")
		delete(sync, "sources")
	}
}

func (r *Rules) rewriteSet(name string, spec kube.Fields) {
	elements, replaced := r.Sets[name]
	if replaced || !r.MayRun(spec.List("generators")) {
		list := map[string]any{"elements": append([]kube.Fields{}, elements...)}
		spec["generators"] = []any{map[string]any{"list": list}}
	}
	for _, generator := range leaves(spec.List("generators")) {
		if git := generator.Map("git"); git != nil {
			r.pointAtWorkTree(git, "revision")
		}
	}
	// The controller checks the destination before the Application is admitted.
	template := spec.Map("template", "spec")
	keepInCluster(template)
	for _, source := range sourcesOf(template) {
		if r.isLocal(source.String("repoURL")) {
			r.pointAtWorkTree(source, "targetRevision")
		}
	}
	spec["ignoreApplicationDifferences"] = []any{map[string]any{"jsonPointers": applicationFields()}}
}

// MayRun reports whether generators read nothing but their own lists and the work tree.
func (r *Rules) MayRun(generators []kube.Fields) bool {
	for _, generator := range leaves(generators) {
		for kind := range generator {
			readsWorkTree := kind == "git" && r.isLocal(generator.String("git", "repoURL"))
			if !readsWorkTree && !slices.Contains([]string{"list", "selector", "matrix", "merge"}, kind) {
				return false
			}
		}
	}
	return true
}

// leaves lists generators together with those that they combine.
func leaves(generators []kube.Fields) []kube.Fields {
	all := slices.Clone(generators)
	for _, generator := range generators {
		nested := slices.Concat(generator.List("matrix", "generators"), generator.List("merge", "generators"))
		all = append(all, leaves(nested)...)
	}
	return all
}

// rewriteProject permits what the rewritten Applications name, and no more.
func (r *Rules) rewriteProject(spec kube.Fields) {
	repos := spec.Strings("sourceRepos")
	for _, served := range []string{WorkTreeURL, StandInURL} {
		if !slices.Contains(repos, served) {
			repos = append(repos, served)
		}
	}
	spec["sourceRepos"] = repos
	// The scratch commit is unsigned, and the time of a rehearsal is not that of a real sync.
	delete(spec, "signatureKeys")
	delete(spec, "syncWindows")
	delete(spec, "permitOnlyProjectScopedClusters")
	if r.OtherCluster {
		for _, destination := range spec.List("destinations") {
			delete(destination, "name")
			destination["server"] = "*"
		}
	}
}
