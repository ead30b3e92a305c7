package model

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// LiveObject is one object of a [Snapshot]. Nothing changes it once it has been added.
type LiveObject struct {
	kube.Ref `json:"-"`
	// Body is the object as the API server gives it, with its status and managedFields. Numbers are float64.
	// It has been through redact.Object: a string that holds redact.Mask is not the real value.
	Body kube.Fields `json:"-"`
	// Partial is set when only the object's existence was seen. Body then has no more than its name, uid and owners.
	Partial bool `json:"partial,omitempty"`
	// Health and HealthMessage are Argo CD's own verdict on the object. Only its API gives them.
	Health        argo.Health `json:"health,omitempty"`
	HealthMessage string      `json:"healthMessage,omitempty"`
	// Comparison is nil unless Argo CD's API gave one.
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Comparison is the pair of states by which Argo CD calls an object OutOfSync. Its ignore rules are already applied.
// In a Secret, each value is a row of plus signs, and two rows differ in length if their values differ.
type Comparison struct {
	// Normalized is the live object, and Predicted is what a sync would make of it.
	Normalized kube.Fields `json:"normalized"`
	Predicted  kube.Fields `json:"predicted"`
}

// Owners lists the object's owner references. Each has the object's namespace, unless its kind has none.
func (o *LiveObject) Owners() []kube.Ref {
	var owners []kube.Ref
	for _, owner := range o.Body.List("metadata", "ownerReferences") {
		kind := owner.GroupKind()
		ref := kube.Ref{Group: kind.Group, Kind: kind.Kind, Name: owner.String("name")}
		if !kube.IsClusterScoped(kind.Kind) {
			ref.Namespace = o.Namespace
		}
		owners = append(owners, ref)
	}
	return owners
}

// Keys lists the key names of a Secret or a ConfigMap, sorted. known is false if they were not seen.
func (o *LiveObject) Keys() (names []string, known bool) {
	if o == nil || o.Partial {
		return nil, false
	}
	// People take the data out of a Secret before they share it, so one without data may still have keys.
	known = !o.Is("", "Secret")
	for _, field := range []string{"data", "binaryData", "stringData"} {
		if data := o.Body.Map(field); data != nil {
			known = true
			names = slices.AppendSeq(names, maps.Keys(data))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), known
}

// Event is a Kubernetes Event, of either API group.
type Event struct {
	// About is the object that the event concerns, and AboutUID tells it from an earlier one of that name.
	About    kube.Ref
	AboutUID string
	Warning  bool
	Reason   string
	Message  string
	// LastSeen is zero if the event has no time.
	LastSeen time.Time
}

// AsEvent reads the object as an Event.
func (o *LiveObject) AsEvent() Event {
	about := o.Body.Map("involvedObject")
	if about == nil {
		about = o.Body.Map("regarding")
	}
	kind := about.GroupKind()
	lastSeen, _ := time.Parse(time.RFC3339, cmp.Or(
		o.Body.String("series", "lastObservedTime"),
		o.Body.String("lastTimestamp"),
		o.Body.String("deprecatedLastTimestamp"),
		o.Body.String("eventTime"),
		o.Body.String("metadata", "creationTimestamp"),
	))
	return Event{
		About: kube.Ref{
			Group: kind.Group, Kind: kind.Kind, Namespace: about.String("namespace"), Name: about.String("name"),
		},
		AboutUID: about.String("uid"),
		Warning:  o.Body.String("type") == "Warning",
		Reason:   o.Body.String("reason"),
		Message:  cmp.Or(o.Body.String("message"), o.Body.String("note")),
		LastSeen: lastSeen,
	}
}

// IsEvent reports whether the object is a Kubernetes Event.
func (o *LiveObject) IsEvent() bool { return o.Is("", "Event") || o.Is("events.k8s.io", "Event") }
