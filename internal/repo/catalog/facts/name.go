package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
)

// Name is the rule by which a chart or subchart makes the stem of its objects' names: the release, a dash and Chart.
type Name struct {
	// Path is where the chart's values are: empty, or the aliases down to a subchart.
	Path  []string `json:"path,omitempty"`
	Chart string   `json:"chart"`
	// Folds is set when a release whose name contains Chart is the stem by itself.
	Folds bool `json:"folds,omitempty"`
	// Renames is set when nameOverride takes the place of Chart.
	Renames bool `json:"renames,omitempty"`
	// Max is the length to which the stem is cut.
	Max int `json:"max"`
}

// Mark is the placeholder for the stem.
func (n Name) Mark() string {
	return "${" + strings.Join(slices.Concat(n.Path, []string{"fullname"}), ".") + "}"
}

// Stem applies the rule.
func (n Name) Stem(release string, values kube.Fields) string {
	own := values.Map(n.Path...)
	chart := n.Chart
	if n.Renames {
		chart = cmp.Or(own.String("nameOverride"), chart)
	}
	stem := release + "-" + chart
	if n.Folds && strings.Contains(release, chart) {
		stem = release
	}
	stem = cmp.Or(own.String("fullnameOverride"), stem)
	return strings.TrimSuffix(stem[:min(len(stem), n.Max)], "-")
}
