package task_test

import (
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/task"
)

func TestGraceCountsFromTheStartOfTheAlert(t *testing.T) {
	const grace = 5 * time.Minute
	now := time.Now()
	for name, c := range map[string]struct {
		alert evidence.Alert
		want  time.Duration
	}{
		"no start":             {evidence.Alert{}, grace},
		"recent":               {evidence.Alert{Since: now.Add(-time.Minute)}, 4 * time.Minute},
		"old":                  {evidence.Alert{Since: now.Add(-time.Hour)}, 0},
		"a clock that is fast": {evidence.Alert{Since: now.AddDate(1, 0, 0)}, grace},
		"Argo CD gave up":      {evidence.Alert{Evidence: model.Evidence{RetriesSpent: true}}, 0},
		"on an older revision": {evidence.Alert{Evidence: model.Evidence{RetriesSpent: true, Stale: true}}, grace},
	} {
		if got := task.ForAlert(c.alert, "", grace, now).Delay; got != c.want {
			t.Errorf("%s: waits %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichEventsMerge(t *testing.T) {
	key := func(kind, sender, app string) string {
		return task.ForRepo(kind, "", task.Payload{Repo: task.Repo{ID: 1}, Sender: sender, Evidence: []model.Evidence{{App: app}}}).Key
	}
	if key(task.Issue, "a", "shop") != key(task.Issue, "a", "edited") {
		t.Error("an issue that is labelled again makes a second job")
	}
	if key(task.Issue, "a", "shop") == key(task.Issue, "stranger", "shop") {
		t.Error("one sender can displace another")
	}
	if key(task.Dispatch, "a", "shop") == key(task.Dispatch, "a", "mail") {
		t.Error("one app's dispatch displaces another's")
	}
}

func TestNewerPayloadIsRefused(t *testing.T) {
	if _, err := task.Decode([]byte(`{"version": 2}`)); err == nil {
		t.Fatal("a payload of an unknown format was read")
	}
}
