package live

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const scenarios = "../../../testdata/scenarios"

// later is after the scenarios were recorded, and a day after a real API server stamps what a test creates.
var later = sync.OnceValue(func() time.Time { return time.Now().UTC().Truncate(time.Second).AddDate(0, 0, 1) })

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
		"metadata": kube.Fields{"name": strings.ToLower(rand.Text())},
		"type":     level, "message": message, "lastTimestamp": at.Format(time.RFC3339),
		"involvedObject": kube.Fields{"apiVersion": apiVersion, "kind": kind, "name": name},
	}
}

// surveyed returns what a survey says of one app.
func surveyed(t *testing.T, opts Options, name string) model.Evidence {
	t.Helper()
	found, err := Survey(t.Context(), opts, name)
	testtool.Must(t, err)
	for _, e := range found.Apps {
		if e.App == name {
			return e
		}
	}
	t.Fatalf("the survey lacks %s", name)
	return model.Evidence{}
}

func noEvents() []kube.Fields { return nil }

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
		early := deadline{since.Add(9 * time.Minute), DefaultStuckAfter}.isStuck(app, freshEvidence(app), noEvents)
		late := deadline{since.Add(11 * time.Minute), DefaultStuckAfter}.isStuck(app, freshEvidence(app), noEvents)
		if early != c.stuckAtFirst || !late {
			t.Errorf("%s: stuck after 9 minutes is %v, and after 11 is %v", c.scenario, early, late)
		}
	}
}

func TestEveryStateWaitsForTheDeadline(t *testing.T) {
	ago := func(d time.Duration) string { return later().Add(-d).Format(time.RFC3339) }
	recent, old := ago(time.Minute), ago(time.Hour)
	state := func(sync, health, since, more string) string {
		return fmt.Sprintf(`"sync": {"status": %q}, "health": {"status": %q, "lastTransitionTime": %q}%s`, sync, health, since, more)
	}
	const healing = `, "operationState": {"phase": "Succeeded", "operation": {"sync": {"autoHealAttemptsCount": 4}}}`
	const hydrator = `, "sourceHydrator": {"currentOperation": {"phase": %q, "message": "push refused"}}`
	const unsynced, unhealthy = "Updated sync status: Synced -> OutOfSync", "Updated health status: Healthy -> Progressing"
	for name, c := range map[string]struct {
		created, status, event, eventTime string
		stuck                             bool
	}{
		"just made":                {recent, state("OutOfSync", "Missing", "", ""), "", "", false},
		"long Missing":             {old, state("OutOfSync", "Missing", old, ""), "", "", true},
		"just Degraded":            {old, state("Synced", "Degraded", recent, ""), unhealthy, recent, false},
		"long Degraded":            {old, state("Synced", "Degraded", old, ""), "", "", true},
		"Degraded after a rollout": {old, state("Synced", "Degraded", recent, ""), unhealthy, old, true},
		"just OutOfSync":           {old, state("OutOfSync", "Healthy", old, ""), unsynced, recent, false},
		"long OutOfSync":           {old, state("OutOfSync", "Healthy", old, ""), unsynced, old, true},
		"its event has expired":    {old, state("OutOfSync", "Healthy", old, ""), "", "", true},
		"just deployed":            {old, state("OutOfSync", "Healthy", old, `, "history": [{"deployedAt": "`+recent+`"}]`), "", "", false},
		"healed again and again":   {old, state("OutOfSync", "Healthy", old, healing), unsynced, recent, true},
		"its hydration failed":     {old, state("Synced", "Healthy", old, fmt.Sprintf(hydrator, "Failed")), "", "", true},
		"hydrated":                 {old, state("Synced", "Healthy", old, fmt.Sprintf(hydrator, "Hydrated")), "", "", false},
	} {
		var app kube.Fields
		manifest := fmt.Sprintf(`{"metadata": {"name": "shop", "creationTimestamp": %q}, "status": {%s}}`, c.created, c.status)
		testtool.Must(t, json.Unmarshal([]byte(manifest), &app))
		ownEvents := func() []kube.Fields { return []kube.Fields{{"message": c.event, "lastTimestamp": c.eventTime}} }
		if got := (deadline{later(), DefaultStuckAfter}).isStuck(app, freshEvidence(app), ownEvents); got != c.stuck {
			t.Errorf("%s: stuck is %v", name, got)
		}
	}
}
