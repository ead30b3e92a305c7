package argo

// The sync options that bear on order or size. Argo CD compares them letter for letter.
const (
	CreateNamespace = "CreateNamespace=true"
	ServerSideApply = "ServerSideApply=true"
	Replace         = "Replace=true"
	SkipDryRun      = "SkipDryRunOnMissingResource=true"
)
