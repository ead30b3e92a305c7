package argo

// The sync options that we read. Argo CD compares them letter for letter.
const (
	CreateNamespace      = "CreateNamespace=true"
	ServerSideApply      = "ServerSideApply=true"
	Replace              = "Replace=true"
	Force                = "Force=true"
	FailOnSharedResource = "FailOnSharedResource=true"
	ApplyOutOfSyncOnly   = "ApplyOutOfSyncOnly=true"
	SkipDryRun           = "SkipDryRunOnMissingResource=true"
)
