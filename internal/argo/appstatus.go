package argo

import (
	"reflect"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
)

// Status is the status of an Application. It is zero for one that comes from Git.
type Status struct {
	// Compared is set when there is a status.sync, which Argo CD writes once it has compared the app.
	Compared      bool
	Sync          SyncStatus
	Health        Health
	HealthMessage string
	// Revisions are what the live objects were last compared with, one for each source.
	Revisions  []string
	Resources  []ResourceStatus
	Conditions []Condition
	// Operation is the running or the last operation. It is zero if there has been none.
	Operation    OperationState
	ReconciledAt time.Time
	// SourceChanged is set when the app's sources are no longer those that Operation synced.
	SourceChanged bool
	// ControllerNamespace is where Argo CD itself runs, and so where it looks for projects.
	ControllerNamespace string
	Hydration           Hydration
}

// Hydration is status.sourceHydrator.currentOperation. While it has failed, no new commit reaches the app.
type Hydration struct {
	Failed  bool
	Message string
}

// ResourceStatus is an entry of status.resources: one object, as it was last compared.
type ResourceStatus struct {
	kube.Ref
	Version         string
	Status          SyncStatus
	Health          Health
	HealthMessage   string
	Wave            int
	Hook            bool
	RequiresPruning bool
}

// Condition is an entry of status.conditions.
type Condition struct {
	Type    string
	Message string
}

// IsError tells an error, such as ComparisonError, from a warning.
func (c Condition) IsError() bool { return strings.HasSuffix(c.Type, "Error") }

// OperationState is status.operationState.
type OperationState struct {
	Phase      OperationPhase
	Message    string
	StartedAt  time.Time
	FinishedAt time.Time
	RetryCount int
	// Retry is the operation's own copy of the retry block, which later changes to the spec don't reach.
	Retry *Retry
	// Automated is set when Argo CD started the operation, and no person did.
	Automated bool
	DryRun    bool
	// RequestedRevisions are what the operation was asked to sync, which may be branches.
	RequestedRevisions []string
	// Revisions are what it did sync, one for each source.
	Revisions []string
	Results   []ResourceResult
}

// ResourceResult is what an operation did with one object.
type ResourceResult struct {
	kube.Ref
	Version string
	Status  ResultCode
	Message string
	// HookType is empty for an object that is no hook.
	HookType string
	// HookPhase is how far the object got. Despite its name, every object has one.
	HookPhase OperationPhase
	SyncPhase string
}

// ResultCode says how applying or pruning one object ended.
type ResultCode string

// The result codes.
const (
	ResultSynced       ResultCode = "Synced"
	ResultSyncFailed   ResultCode = "SyncFailed"
	ResultPruned       ResultCode = "Pruned"
	ResultPruneSkipped ResultCode = "PruneSkipped"
)

func decodeStatus(status field) Status {
	sync := status.key("sync")
	health := status.key("health")
	operation := status.key("operationState")
	hydration := status.key("sourceHydrator").key("currentOperation")
	return Status{
		Compared:      sync.object() != nil,
		Sync:          SyncStatus(sync.key("status").text()),
		Health:        Health(health.key("status").text()),
		HealthMessage: health.key("message").text(),
		Revisions:     decodeRevisions(sync),
		Resources:     decodeList(status.key("resources"), decodeResourceStatus),
		Conditions:    decodeList(status.key("conditions"), decodeCondition),
		Operation:     decodeOperationState(operation),
		ReconciledAt:  status.key("reconciledAt").timestamp(),
		SourceChanged: sourcesDiffer(operation.key("syncResult").object(), sync.key("comparedTo").object()),

		ControllerNamespace: status.key("controllerNamespace").text(),
		Hydration: Hydration{
			Failed:  hydration.key("phase").text() == "Failed",
			Message: hydration.key("message").text(),
		},
	}
}

func sourcesDiffer(synced, compared kube.Fields) bool {
	for _, key := range []string{"source", "sources"} {
		bothKnown := synced[key] != nil && compared[key] != nil
		if bothKnown && !reflect.DeepEqual(synced[key], compared[key]) {
			return true
		}
	}
	return false
}

// decodeRevisions reads revisions, which an app with several sources has, or else revision.
func decodeRevisions(parent field) []string {
	if several := parent.key("revisions").texts(); several != nil {
		return several
	}
	if single := parent.key("revision").text(); single != "" {
		return []string{single}
	}
	return nil
}

func decodeResourceStatus(entry field) ResourceStatus {
	health := entry.key("health")
	return ResourceStatus{
		Ref:             decodeRef(entry),
		Version:         entry.key("version").text(),
		Status:          SyncStatus(entry.key("status").text()),
		Health:          Health(health.key("status").text()),
		HealthMessage:   health.key("message").text(),
		Wave:            entry.key("syncWave").numberOr(0),
		Hook:            entry.key("hook").boolean(),
		RequiresPruning: entry.key("requiresPruning").boolean(),
	}
}

func decodeCondition(entry field) Condition {
	return Condition{Type: entry.key("type").text(), Message: entry.key("message").text()}
}

func decodeOperationState(state field) OperationState {
	request := state.key("operation")
	result := state.key("syncResult")
	return OperationState{
		Phase:              OperationPhase(state.key("phase").text()),
		Message:            state.key("message").text(),
		StartedAt:          state.key("startedAt").timestamp(),
		FinishedAt:         state.key("finishedAt").timestamp(),
		RetryCount:         state.key("retryCount").numberOr(0),
		Retry:              decodeRetry(request.key("retry")),
		Automated:          request.key("initiatedBy").key("automated").boolean(),
		DryRun:             request.key("sync").key("dryRun").boolean(),
		RequestedRevisions: decodeRevisions(request.key("sync")),
		Revisions:          decodeRevisions(result),
		Results:            decodeList(result.key("resources"), decodeResourceResult),
	}
}

func decodeResourceResult(entry field) ResourceResult {
	return ResourceResult{
		Ref:       decodeRef(entry),
		Version:   entry.key("version").text(),
		Status:    ResultCode(entry.key("status").text()),
		Message:   entry.key("message").text(),
		HookType:  entry.key("hookType").text(),
		HookPhase: OperationPhase(entry.key("hookPhase").text()),
		SyncPhase: entry.key("syncPhase").text(),
	}
}
