package model

import "github.com/syncmend/syncmend/internal/kube"

// Change is one change to what the repo renders. It doesn't say which file makes it: package edit finds that out.
type Change struct {
	App    *App
	Target Target
	// Object is one of App's objects. It is set only for the targets OnObject and OnChartValues.
	Object *Object

	Op   Op
	Path kube.Path
	// Value is any decoded JSON value, or a Map where the order of the keys matters. Remove takes none.
	Value any
	// Index is where Insert puts the item. AtEnd appends it.
	Index int
	// Replaces is the item of the list that gives way to an inserted one, if any.
	Replaces string
	// File is the kustomization that lists Replaces, for the target OnKustomization.
	File string
	// InPlace is set when the written value is itself the slip. It is then mended where it stands, if that can be done,
	// rather than overridden from a narrower place.
	InPlace bool
	// KeepsSettings is set when only this value is at fault, so that a template must go on printing any other.
	KeepsSettings bool
	// Restores are the objects that an app which doesn't render gets by this change.
	Restores []*Object
	// Or is another change of the same object to the same effect, for where this one can't be made.
	Or *Change

	// Shareable is set when the change does other objects of the kind no harm. Where many get it, it is then written
	// once for all, and one object that can't get it doesn't stop the others.
	Shareable bool

	// What is an imperative phrase for a reviewer, such as "move Secret db to wave 0".
	What string
	// SideEffect is what a reviewer may not expect, such as that a Job now runs on every sync.
	SideEffect string
	// Objection says why only a person may make the change. It is then shown as advice, and never made.
	Objection string
}

// Target is what a Change is made to.
type Target int

// The targets.
const (
	// OnObject changes Change.Object.
	OnObject Target = iota
	// OnApplication changes the app's own Application.
	OnApplication
	// OnApplicationSet changes the ApplicationSet that generates the app.
	OnApplicationSet
	// OnChartValues changes a value of the chart that yields Change.Object, so that the object is gone or is no hook.
	OnChartValues
	// OnManifests changes the set of objects that the app renders.
	OnManifests
	// OnKustomization renames an entry of File that names something absent.
	OnKustomization
)

// Op is what a Change does.
type Op int

// The operations.
const (
	// Set gives Path a value.
	Set Op = iota
	// Insert adds an item to the list at Path.
	Insert
	// Create adds a manifest, which Value holds. Its target is OnManifests.
	Create
	// Remove takes the key or the list item at Path away. A map or list that this empties stays, as {} or [].
	Remove
	// Quote makes a string of the number or boolean at Path. It takes no Value.
	Quote
)

// AtEnd is the Index that appends.
const AtEnd = int(^uint(0) >> 1)

// Map is a map whose keys are written in this order.
type Map []Entry

// Entry is one key of a Map.
type Entry struct {
	Key   string
	Value any
}

// Get returns the value at a path of keys, or nil.
func (m Map) Get(keys ...string) any {
	for _, entry := range m {
		if entry.Key != keys[0] {
			continue
		}
		if len(keys) == 1 {
			return entry.Value
		}
		inner, _ := entry.Value.(Map)
		return inner.Get(keys[1:]...)
	}
	return nil
}

// Created names the object that a Create adds.
func (c Change) Created() kube.Ref {
	manifest, _ := c.Value.(Map)
	apiVersion, _ := manifest.Get("apiVersion").(string)
	kind, _ := manifest.Get("kind").(string)
	name, _ := manifest.Get("metadata", "name").(string)
	group, _ := kube.SplitAPIVersion(apiVersion)
	return kube.Ref{Group: group, Kind: kind, Name: name}
}

// ChangesAppSettings reports whether the change may have to reach the cluster through the app's Application.
func (c Change) ChangesAppSettings() bool {
	return c.Target != OnObject && c.Target != OnManifests && c.Target != OnKustomization
}
