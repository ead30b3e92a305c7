package model

import (
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// Evidence is what an alert, an issue or a cluster says about one app. Any field may be absent.
// All its text is redacted, and is still untrusted.
type Evidence struct {
	// App is empty when Text must be searched for a known app's name.
	App          string `json:"app,omitempty"`
	AppNamespace string `json:"appNamespace,omitempty"`
	Text         string `json:"text,omitempty"`
	// Cluster and Namespace are the app's destination, and Paths the folders of its sources.
	Cluster   string   `json:"cluster,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Paths     []string `json:"paths,omitempty"`
	Repo      string   `json:"repo,omitempty"`
	// TargetRevision is the branch, tag or commit of Repo that the app tracks.
	TargetRevision string `json:"targetRevision,omitempty"`

	Sync   argo.SyncStatus `json:"sync,omitempty"`
	Health argo.Health     `json:"health,omitempty"`
	// Phase is the phase of the last operation.
	Phase argo.OperationPhase `json:"phase,omitempty"`
	// Detailed is set when the whole status was seen, so that an absent operation means that none ran.
	Detailed bool `json:"detailed,omitempty"`
	// RetriesSpent is set when Argo CD has given up on the revision.
	RetriesSpent bool   `json:"retriesSpent,omitempty"`
	Revision     string `json:"revision,omitempty"`
	// Compared are the commits that the app is compared with, and Attempted those of its last operation. Where it is
	// known, a hydrated commit is replaced by the dry one that it was made from.
	Compared  []string `json:"compared,omitempty"`
	Attempted []string `json:"attempted,omitempty"`
	// Since is when the last operation began, or when the metrics first showed the app's recovery.
	Since time.Time `json:"since,omitzero"`
	// Stale is set when the operation belongs to an older revision than the one the app now compares with.
	Stale bool `json:"stale,omitempty"`
	// Recovered is set for a resolved alert, and for an app that is Synced and Healthy with no failed or running
	// operation. Only the second has Sync and Health to prove it: a resolved alert repeats the state that fired it.
	Recovered bool `json:"recovered,omitempty"`
	// Fresh is set for what this run has read from the cluster. It is not stored, since it would no longer be true.
	Fresh bool `json:"-"`

	// SawEvents is set when the events or the pods of the app's objects were given, so that nobody asks for them again.
	SawEvents bool `json:"sawEvents,omitempty"`

	Symptoms []Symptom `json:"symptoms,omitempty"`
	// Live lists the app's objects that are known to exist, and OutOfSync those that differ or are absent.
	Live      []kube.Ref `json:"live,omitempty"`
	OutOfSync []kube.Ref `json:"outOfSync,omitempty"`
}

// Healthy reports whether the app was seen Synced and Healthy, with no operation that runs or has failed.
func (e Evidence) Healthy() bool {
	return e.Recovered && e.Sync == argo.Synced && e.Health == argo.Healthy
}

// AnyStuck reports whether some of the evidence is about an app that has not recovered.
func AnyStuck(all []Evidence) bool {
	return slices.ContainsFunc(all, func(e Evidence) bool { return !e.Recovered })
}

// Sign is what an error text shows.
type Sign string

// The signs.
const (
	SignOversized     Sign = "oversized"      // Subject is too large for client-side apply
	SignUnknownKind   Sign = "unknown-kind"   // validation failed; Missing has the group, and the kind if it is named
	SignUnservedApply Sign = "unserved-apply" // the same at the real apply, so skipping the dry run is no cure
	SignNoNamespace   Sign = "no-namespace"   // Missing is the Namespace
	SignNoProject     Sign = "no-project"     // Missing is the AppProject
	SignNoObject      Sign = "no-object"      // Missing is another object, such as a Secret or a ServiceAccount
	SignWebhookDown   Sign = "webhook-down"   // Missing is the webhook's Service
	SignWaiting       Sign = "waiting"        // the sync waits for Subject, a hook or a gated object
	SignDeadline      Sign = "deadline"       // Subject passed its deadline or is Degraded; perhaps no pod ever started
	SignFirstConsumer Sign = "first-consumer" // Subject is a claim that waits for a pod
	SignNoController  Sign = "no-controller"  // Subject has no status yet, or its store or issuer is not ready
	SignStage         Sign = "stage"          // a RollingSync step holds the app, or none selects it
	SignPullSecret    Sign = "pull-secret"    // Missing is an image pull secret; harmless unless the pull fails too
	SignUnquotedWave  Sign = "unquoted-wave"  // a sync-wave is a YAML number
	SignUnready       Sign = "unready"        // Subject isn't healthy, and Text is its own reason
	SignPerpetualDiff Sign = "perpetual-diff"
	SignNotOrdering   Sign = "not-ordering" // another cause; Topic says which
	SignUnrecognised  Sign = "unrecognised" // a failure text that no pattern knows; it may or may not be about order
)

// Symptom is one classified error text.
type Symptom struct {
	Sign Sign `json:"sign"`
	// Topic is a short stable name for the kind of message, such as "image-pull".
	Topic string `json:"topic"`
	// Subject is the object that failed or is waited for, and Missing what it lacks, as far as the text names them.
	Subject kube.Ref `json:"subject,omitzero"`
	Missing kube.Ref `json:"missing,omitzero"`
	// Pod and Container are where a workload's trouble was seen.
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	// Reader is the workload that reads a key which Subject lacks.
	Reader kube.Ref `json:"reader,omitzero"`
	// Text is the message without its wrappers and noise.
	Text string `json:"text"`
	// Advice is what to do if the repo shows no ordering fault behind the message.
	Advice string `json:"advice,omitempty"`
}
