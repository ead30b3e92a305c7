package argo

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

// The options that bear on how an app is compared.
const (
	// RespectIgnoreDifferences is the sync option without which a sync still overwrites an ignored field.
	RespectIgnoreDifferences = "RespectIgnoreDifferences=true"
	// CompareOptionsAnnotation is the annotation of an Application that takes ServerSideDiff.
	CompareOptionsAnnotation = "argocd.argoproj.io/compare-options"
	ServerSideDiff           = "ServerSideDiff=true"
	NoServerSideDiff         = "ServerSideDiff=false"
)

// The keys of argocd-cm and argocd-cmd-params-cm that DiffSettingsIn reads, besides the resource customizations.
const (
	CompareOptionsKey = "resource.compareoptions"
	ServerSideDiffKey = "controller.diff.server.side"
)

// DiffSettings are the settings of Argo CD itself that bear on every comparison.
type DiffSettings struct {
	IgnoreDifferences     []IgnoreDifference
	IgnoreAggregatedRoles bool
	ServerSideDiff        bool
}

// DiffSettingsIn reads the data of argocd-cm and argocd-cmd-params-cm. It skips a value that doesn't parse.
func DiffSettingsIn(data map[string]string) DiffSettings {
	settings := DiffSettings{
		IgnoreAggregatedRoles: parsed(data[CompareOptionsKey]).Bool("ignoreAggregatedRoles"),
		ServerSideDiff:        data[ServerSideDiffKey] == "true",
	}
	add := func(kind, separator, text string) {
		rule := parsed(text)
		ignore := IgnoreDifference{
			Ref:                   kube.Ref{Kind: kind},
			JSONPointers:          rule.Strings("jsonPointers"),
			JQPathExpressions:     rule.Strings("jqPathExpressions"),
			ManagedFieldsManagers: rule.Strings("managedFieldsManagers"),
		}
		if group, name, hasGroup := strings.Cut(kind, separator); hasGroup {
			ignore.Ref = kube.Ref{Group: group, Kind: name}
		} else if kind == "all" {
			ignore.Ref = kube.Ref{Group: "*", Kind: "*"}
		}
		if rule != nil {
			settings.IgnoreDifferences = append(settings.IgnoreDifferences, ignore)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if kind, isRule := strings.CutPrefix(key, "resource.customizations.ignoreDifferences."); isRule {
			add(kind, "_", data[key])
		}
	}
	inOneKey := parsed(data["resource.customizations"])
	for _, kind := range slices.Sorted(maps.Keys(inOneKey)) {
		add(kind, "/", inOneKey.String(kind, "ignoreDifferences"))
	}
	return settings
}

func parsed(text string) kube.Fields {
	var fields kube.Fields
	if yaml.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}
