package argo

import "strings"

// The kustomize.buildOptions without which some kustomizations don't build.
const (
	NoLoadRestrictor = "--load-restrictor LoadRestrictionsNone"
	EnableHelm       = "--enable-helm"
)

// HasBuildOption looks for one of those options, however it is joined to its value.
func HasBuildOption(options, option string) bool {
	const beforeKustomize4 = "--load_restrictor none"
	options = strings.Join(strings.Fields(strings.ReplaceAll(options, "=", " ")), " ")
	return strings.Contains(options, option) || (option == NoLoadRestrictor && strings.Contains(options, beforeKustomize4))
}
