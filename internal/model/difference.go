package model

import "github.com/syncmend/syncmend/internal/kube"

// Difference is one field by which Argo CD calls an object OutOfSync.
type Difference struct {
	App string `json:"app"`
	// Object has the namespace that the object lands in.
	Object kube.Ref `json:"object"`
	// Path leads to the field in the rendered object, and Field is that path as it is printed.
	Path  kube.Path `json:"path"`
	Field string    `json:"field"`
	// GitValue and LiveValue are nil where the field is absent or hidden. A very long one is cut to a string.
	GitValue  any `json:"git,omitempty"`
	LiveValue any `json:"live,omitempty"`
	// Git and Live are those values as short JSON, for a sentence.
	Git  string `json:"-"`
	Live string `json:"-"`
	// Hidden is set for a field of a Secret, a credential or a random value.
	Hidden bool            `json:"hidden,omitempty"`
	Cause  DifferenceCause `json:"cause"`
	// Writer is the field manager that set the live value, unless that is Argo CD or isn't known. For a field that
	// an autoscaler holds, it names the autoscaler.
	Writer string `json:"writer,omitempty"`
	// Foreseen is set when the live object wasn't seen, and the repo shows what it must hold.
	Foreseen bool `json:"foreseen,omitempty"`
	// Presumed is set when neither a render nor the cluster shows the manifest, and the live object suggests the field.
	Presumed bool `json:"presumed,omitempty"`
	// Unproven is set for a live value that must not be copied to Git, as when a person might have added it.
	Unproven bool `json:"unproven,omitempty"`
	// Meant is the field that the author may have meant, for one that the API server doesn't know.
	Meant string `json:"meant,omitempty"`
}

// DifferenceCause says why a field differs.
type DifferenceCause string

// The causes.
const (
	Defaulted    DifferenceCause = "defaulted"     // the server adds the field inside a list
	Dropped      DifferenceCause = "dropped"       // the server doesn't store it
	Respelt      DifferenceCause = "respelt"       // the server stores the same value in another spelling or order
	Autoscaled   DifferenceCause = "autoscaled"    // an autoscaler sets it
	Controlled   DifferenceCause = "controlled"    // another controller sets it
	Random       DifferenceCause = "random"        // each render gives another value
	UnknownField DifferenceCause = "unknown-field" // the kind has no such field, and the author meant another
	EditedByHand DifferenceCause = "edited-by-hand"
	NotYetSynced DifferenceCause = "not-yet-synced" // Git has changed since the last sync
	Unexplained  DifferenceCause = "unexplained"
)
