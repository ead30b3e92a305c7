package argo

import (
	"cmp"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// Spec is the spec of an Application.
type Spec struct {
	// Present is false when the manifest has no spec, as in a status that was pasted alone.
	Present bool
	// Project is "default" if the spec names none.
	Project           string
	Destination       Destination
	IgnoreDifferences []IgnoreDifference
	// SyncOptions are those of spec.syncPolicy.
	SyncOptions []string
	// Prune, SelfHeal and AllowEmpty are the settings of spec.syncPolicy.automated. They count only if Automated.
	Prune      bool
	SelfHeal   bool
	AllowEmpty bool

	sources   []Source
	automated bool
	retry     *Retry
}

// IgnoreDifference is an entry of spec.ignoreDifferences. An empty Name or Namespace matches every object.
type IgnoreDifference struct {
	kube.Ref
	JSONPointers          []string
	JQPathExpressions     []string
	ManagedFieldsManagers []string
}

// Source is one source of an Application.
type Source struct {
	RepoURL        string
	Path           string
	Chart          string
	TargetRevision string
	// Ref is the name by which other sources read this one's files, as in $values/prod.yaml.
	Ref string
	// Fields is the source as it is written, with its helm, kustomize, directory or plugin block.
	Fields kube.Fields
	// At is where the manifest has it: spec.source, spec.sources[i] or spec.sourceHydrator.drySource.
	At kube.Path
}

// Sources lists the sources that Argo CD uses: the hydrator's, else spec.sources, else spec.source. Of a hydrator it
// gives the dry source, since that is what people edit and the sync source is made from it.
// It mirrors ApplicationSpec.GetSources in pkg/apis/application/v1alpha1/types.go of Argo CD 3.6.0.
func (s Spec) Sources() []Source { return s.sources }

// Automated reports whether Argo CD syncs the app by itself.
// It mirrors SyncPolicy.IsAutomatedSyncEnabled in pkg/apis/application/v1alpha1/types.go of Argo CD 3.6.0.
func (s Spec) Automated() bool { return s.automated }

// Retry returns spec.syncPolicy.retry with the defaults of its backoff filled in, or nil if there is no such block.
func (s Spec) Retry() *Retry { return s.retry }

// HasOption reports whether the app's sync options hold an option.
func (s Spec) HasOption(option string) bool { return slices.Contains(s.SyncOptions, option) }

// SourcesOf is DecodeApplication(manifest).Spec.Sources(), for a caller that needs nothing else.
func SourcesOf(manifest kube.Fields) []Source {
	root := field{value: manifest, errors: new([]FieldError)}
	return decodeSources(root.key("spec"))
}

func decodeSpec(spec field) Spec {
	policy := spec.key("syncPolicy")
	automated := policy.key("automated")
	return Spec{
		Present:           spec.object() != nil,
		Project:           cmp.Or(spec.key("project").text(), DefaultProject),
		Destination:       decodeDestination(spec.key("destination")),
		IgnoreDifferences: decodeList(spec.key("ignoreDifferences"), decodeIgnoreDifference),
		SyncOptions:       policy.key("syncOptions").texts(),
		Prune:             automated.key("prune").boolean(),
		SelfHeal:          automated.key("selfHeal").boolean(),
		AllowEmpty:        automated.key("allowEmpty").boolean(),
		sources:           decodeSources(spec),
		automated:         automated.object() != nil && automated.key("enabled").booleanOr(true),
		retry:             decodeRetry(policy.key("retry")),
	}
}

func decodeSources(spec field) []Source {
	if dry := spec.key("sourceHydrator").key("drySource"); dry.object() != nil {
		return []Source{decodeSource(dry)}
	}
	if several := decodeList(spec.key("sources"), decodeSource); len(several) > 0 {
		return several
	}
	if single := spec.key("source"); single.object() != nil {
		return []Source{decodeSource(single)}
	}
	return nil
}

func decodeSource(source field) Source {
	return Source{
		RepoURL:        source.key("repoURL").text(),
		Path:           source.key("path").text(),
		Chart:          source.key("chart").text(),
		TargetRevision: source.key("targetRevision").text(),
		Ref:            source.key("ref").text(),
		Fields:         source.object(),
		At:             source.path,
	}
}

func decodeIgnoreDifference(entry field) IgnoreDifference {
	return IgnoreDifference{
		Ref:                   decodeRef(entry),
		JSONPointers:          entry.key("jsonPointers").texts(),
		JQPathExpressions:     entry.key("jqPathExpressions").texts(),
		ManagedFieldsManagers: entry.key("managedFieldsManagers").texts(),
	}
}

func decodeRef(entry field) kube.Ref {
	return kube.Ref{
		Group:     entry.key("group").text(),
		Kind:      entry.key("kind").text(),
		Namespace: entry.key("namespace").text(),
		Name:      entry.key("name").text(),
	}
}

// decodeRetry fills in the backoff as RetryStrategy.NextRetryAt does, in the same file of Argo CD.
func decodeRetry(retry field) *Retry {
	if retry.object() == nil {
		return nil
	}
	backoff := retry.key("backoff")
	defaults := DefaultRetry()
	return &Retry{
		Limit:       retry.key("limit").numberOr(0),
		Duration:    backoff.key("duration").durationOr(defaults.Duration),
		Factor:      backoff.key("factor").numberOr(defaults.Factor),
		MaxDuration: backoff.key("maxDuration").durationOr(defaults.MaxDuration),
		Refresh:     retry.key("refresh").boolean(),
	}
}
