package live

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const scenarios = "../../../testdata/scenarios"

// later is a day after the scenarios were recorded.
func later() time.Time { return time.Date(2026, 12, 26, 6, 0, 0, 0, time.UTC) }

func readJSON(t *testing.T, path ...string) kube.Fields {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	testtool.Must(t, err)
	var fields kube.Fields
	testtool.Must(t, json.Unmarshal(data, &fields))
	return fields
}

func scenario(t *testing.T, name string) kube.Fields {
	return readJSON(t, scenarios, name, "status.json")
}

func converges(t *testing.T, name string) bool {
	verdict := readJSON(t, scenarios, name, "expect.json").String("verdict")
	return verdict == "clean" || verdict == "heals"
}

func event(level, apiVersion, kind, name, message string, at time.Time) kube.Fields {
	return kube.Fields{
		"type": level, "message": message, "lastTimestamp": at.Format(time.RFC3339),
		"involvedObject": kube.Fields{"apiVersion": apiVersion, "kind": kind, "name": name},
	}
}

func describe(e model.Evidence) string {
	var all []string
	for _, s := range e.Symptoms {
		all = append(all, strings.TrimSpace(fmt.Sprint(s.Topic, " ", s.Subject, " ", s.Missing)))
	}
	return strings.Join(all, "; ")
}

func TestOnlyWhatTakesTooLongIsStuck(t *testing.T) {
	for _, c := range []struct {
		scenario     string
		since        []string
		stuckAtFirst bool
	}{
		{"presync-needs-configmap", []string{"operationState", "startedAt"}, false},
		{"rolling-parameter-files", []string{"health", "lastTransitionTime"}, false},
		{"crd-mutual", []string{"operationState", "startedAt"}, true},
		{"namespace-missing", []string{"operationState", "finishedAt"}, true},
	} {
		app := scenario(t, c.scenario)
		since := parseTime(app.Map("status").String(c.since...))
		early := isStuck(app, freshEvidence(app), since.Add(9*time.Minute), DefaultStuckAfter)
		late := isStuck(app, freshEvidence(app), since.Add(11*time.Minute), DefaultStuckAfter)
		if early != c.stuckAtFirst || !late {
			t.Errorf("%s: stuck after 9 minutes is %v, and after 11 is %v", c.scenario, early, late)
		}
	}
}
