package action

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// A composite action gets no INPUT_ variables by itself, so an input that isn't passed on is silently lost.
func TestEachInputIsDeclaredPassedOnAndDocumented(t *testing.T) {
	data, _ := os.ReadFile(filepath.Join(testtool.Root(t), "action.yml"))
	manual, _ := os.ReadFile(filepath.Join(testtool.Root(t), "docs", "action.md"))
	var action struct {
		Inputs, Outputs map[string]any
		Runs            struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(data, &action); err != nil || len(action.Inputs) == 0 {
		t.Fatalf("action.yml: %v", err)
	}
	passed := map[string]string{}
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into a script: %s", step.Run)
		}
		for key, value := range step.Env {
			passed[key] = strings.TrimSuffix(strings.TrimPrefix(value, "${{ inputs."), " }}")
		}
	}
	used := map[string]bool{passed["SYNCMEND_VERSION"]: true, passed["SYNCMEND_RELEASES_URL"]: true}
	_, _ = readInputs(func(key string) string {
		if name := passed[key]; !strings.Contains(key, "-") && (action.Inputs[name] == nil || key != "INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))) {
			t.Errorf("%s is read, and action.yml passes %q for it", key, name)
		}
		used[passed[key]] = true
		return ""
	})
	for name := range action.Inputs {
		if !used[name] || !strings.Contains(string(manual), "| `"+name+"` |") {
			t.Errorf("the input %s is unused or undocumented", name)
		}
	}
	for name := range action.Outputs {
		if !strings.Contains(string(manual), "| `"+name+"` |") {
			t.Errorf("the output %s is undocumented", name)
		}
	}
}
