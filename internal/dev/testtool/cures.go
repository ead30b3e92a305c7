package testtool

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// CureCase is a stuck app whose Application alone proves a fault that isn't about order.
type CureCase struct {
	Name string
	// Files name their repo as https://github.com/example/gitops.git, and so does Application.
	Files       map[string]string
	Application json.RawMessage
}

// CureCases has one case for each kind of cure in docs/cures.md.
func CureCases(t testing.TB) []CureCase {
	var cases []CureCase
	for _, name := range []string{
		"claim-template-defaults", "crd-field-dropped", "autoscaler-owns-replicas", "chart-renders-random", "job-edited",
		"bound-claim-loses-its-class", "api-version-removed", "number-for-a-string", "path-moved",
	} {
		folder := filepath.Join(Root(t), "testdata", "cases", "cures", name)
		status, err := os.ReadFile(filepath.Join(folder, "status.json"))
		Must(t, err)
		var list struct{ Items []json.RawMessage }
		Must(t, json.Unmarshal(status, &list))
		cases = append(cases, CureCase{name, ReadTree(t, filepath.Join(folder, "before")), list.Items[0]})
	}
	return cases
}
