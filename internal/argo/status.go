package argo

// SyncStatus says whether the live objects match Git.
type SyncStatus string

// The sync statuses.
const (
	Synced    SyncStatus = "Synced"
	OutOfSync SyncStatus = "OutOfSync"
	// SyncUnknown means that Argo CD couldn't compare the app, as when it doesn't render.
	SyncUnknown SyncStatus = "Unknown"
)

// Health is the health of an app or of one of its objects.
type Health string

// The health statuses.
const (
	Healthy     Health = "Healthy"
	Progressing Health = "Progressing"
	Suspended   Health = "Suspended"
	Degraded    Health = "Degraded"
	// Missing means that objects in Git are not on the cluster.
	Missing       Health = "Missing"
	HealthUnknown Health = "Unknown"
)

// OperationPhase is the state of a sync operation.
type OperationPhase string

// The phases of an operation.
const (
	// Running includes the wait before a retry.
	Running     OperationPhase = "Running"
	Terminating OperationPhase = "Terminating"
	Succeeded   OperationPhase = "Succeeded"
	Failed      OperationPhase = "Failed"
	// Errored means that the operation couldn't run, whereas Failed means that an object was refused or unhealthy.
	Errored OperationPhase = "Error"
)
