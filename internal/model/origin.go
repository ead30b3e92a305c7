package model

import "strconv"

// Location is a place in the repo. File is slash-separated and relative to the scanned folder; Line counts from 1.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

// OriginKind says what made an object.
type OriginKind string

// The ways in which an object comes about.
const (
	FromManifest   OriginKind = "manifest"  // a YAML or JSON document, read directly or through Kustomize
	FromTemplate   OriginKind = "template"  // a Helm template
	FromGenerator  OriginKind = "generator" // a configMapGenerator or secretGenerator; File is the kustomization
	FromEncrypted  OriginKind = "encrypted" // a SOPS file, of which only the plain metadata is known
	FromJsonnet    OriginKind = "jsonnet"
	FromValues     OriginKind = "values" // an entry in the values of a chart such as argocd-apps, read without the chart
	FromSet        OriginKind = "set"    // an ApplicationSet's template; File is the set's
	FromCatalog    OriginKind = "catalog"
	FromAssumption OriginKind = "assumption" // a parent app that no manifest holds; File is what suggests it
	FromEvidence   OriginKind = "evidence"   // unrendered, and known only from an error text
)

// Origin is the chain of files that made an object. It is resolved to lines only for findings and edits.
type Origin struct {
	Kind OriginKind
	// Source is the index of the Application's source that yields the object.
	Source int
	// File holds the object's own text. It is empty when that text is outside the repo or inside an archive.
	File string
	// Line is where the object's document starts in File, or 0 if that isn't known without a search.
	Line int
	// Index counts the earlier objects of the same kind that the same template yields.
	Index int
	// Name is the object's name as File has it, when Kustomize changed it afterwards.
	Name string
	// Remote describes text outside the repo, such as "chart cert-manager 1.16.2".
	Remote string
	// Assumption says why an object that nothing in the repo yields is taken to exist.
	Assumption string
	// Layers are the other files that shape the object, nearest to its text first.
	Layers []Layer
}

// LayerKind says how a file shapes an object.
type LayerKind string

// The kinds of layer.
const (
	LayerChart         LayerKind = "chart"         // the Chart.yaml of the chart that is rendered
	LayerValues        LayerKind = "values"        // a values file; these run from the lowest precedence to the highest
	LayerKustomization LayerKind = "kustomization" // includes the object; the Application's own is last
	LayerParameters    LayerKind = "parameters"    // the file that a git files generator read
)

// Layer is one file that shapes an object without holding its text.
type Layer struct {
	Kind LayerKind
	File string
	// Path is where the object's settings sit in a values layer: the aliases down to its subchart, or its own entry.
	Path []string
}
