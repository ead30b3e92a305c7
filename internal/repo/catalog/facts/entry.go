package facts

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// SizeLimit is the number of bytes that an object's annotations may take, and so the most that client-side apply can
// record.
const SizeLimit = 262144

// The placeholders that stand in an entry's texts.
const (
	ReleaseMark   = "${release}"
	NamespaceMark = "${namespace}"
	ValueMark     = "${value}"
	// VersionMark stands for the chart's version, Dashed.
	VersionMark = "${version}"
)

// Dashed writes a version as charts do in a name.
func Dashed(version string) string { return strings.NewReplacer(".", "-", "+", "-").Replace(version) }

// Match says which remote sources an entry stands for. Addresses have no scheme, and are compared in lower case.
type Match struct {
	Entry string `json:"entry"`
	// Charts are a chart repository, or a part of its address that names the publisher, then a slash and the chart's name.
	Charts []string `json:"charts,omitempty"`
	// URLs are files. {version} stands for the version, and * for any text without a slash.
	URLs []string `json:"urls,omitempty"`
	// Paths are host/owner/repo/path: a folder or file of a git repo.
	Paths []string `json:"paths,omitempty"`
}

// Hints steer the derivation of an entry. They are kept with it so that a refresh repeats them.
type Hints struct {
	// Values are those without which the chart doesn't render.
	Values kube.Fields `json:"values,omitempty"`
	// Probes are settings to try that the chart's defaults don't reveal, as path or path=value.
	Probes []string `json:"probes,omitempty"`
	// Switches are settings, as path=value, with which the chart's makers say to turn a hook off under Argo CD.
	Switches []string `json:"switches,omitempty"`
	// Skip holds globs for templates to leave out.
	Skip []string `json:"skip,omitempty"`
}

// Source says where a sample's facts were read.
type Source struct {
	Repo string `json:"repo"`
	Ref  string `json:"ref"`
	Path string `json:"path"`
	// Note says how what was read differs from what is published.
	Note string `json:"note,omitempty"`
}

// Sample is what was measured at one version.
type Sample struct {
	Version string `json:"version"`
	Source  Source `json:"source"`
	Names   []Name `json:"names,omitempty"`
	// Sizes has the bytes, as compact JSON, of each CRD and each object near the limit, by ID.
	Sizes map[string]int `json:"sizes,omitempty"`
	// BorrowsRules is set when only the defaults were rendered. The rules are then those of the nearest sample that has
	// its own.
	BorrowsRules bool `json:"borrowsRules,omitempty"`
	// Objects are what the defaults yield.
	Objects []Object `json:"-"`
	Rules   []Rule   `json:"-"`
}

// Object is the skeleton of one manifest.
type Object struct {
	// ID names the object within its sample, whatever values do to its name.
	ID string `json:"id"`
	// File is where the object is in a folder of plain manifests.
	File string `json:"file,omitempty"`
	// InCRDFolder is set for an object of a chart's crds/, which skipCrds leaves out.
	InCRDFolder bool `json:"inCrdFolder,omitempty"`
	// Body holds a list that rules may change as a map, under a key that ends in ListSuffix.
	Body kube.Fields `json:"body"`
	Size int         `json:"-"`
}

// Rule says what one chart value does.
type Rule struct {
	// Path leads to the value. In it, "[]" stands for each item of a list and "*" for each key of a map.
	Path []string `json:"path"`
	// Is is the value under which the rule holds; true and false are compared as a template's "if" does.
	// Without Is, the rule holds for any value that is neither empty nor Default.
	Is      any    `json:"is,omitempty"`
	Default string `json:"default,omitempty"`

	Add []Object `json:"add,omitempty"`
	// Patch has a JSON merge patch for each changed object, by ID.
	Patch  map[string]kube.Fields `json:"patch,omitempty"`
	Sizes  map[string]int         `json:"sizes,omitempty"`
	Remove []string               `json:"remove,omitempty"`
	// Annotates lists the objects in whose annotations the value, a map, lands.
	Annotates []string `json:"annotates,omitempty"`
	// Then holds the rules that count only while this one holds.
	Then []Rule `json:"then,omitempty"`
}

// Removes reports whether the rule takes an object away.
func (r Rule) Removes(id string) bool { return slices.Contains(r.Remove, id) }
