package incident

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/model"
)

// Pull requests outlive releases. If one of these tests fails, those that are open would be lost or doubled.

func TestTheMarkerKeepsItsFormat(t *testing.T) {
	const state = `{"app":"shop","seen":{"shop":"full"},"folder":"deploy","verdict":"blocks","basis":"observed","patch":"ab12",` +
		`"cures":["0f0f0f0f"],"issues":[41],"query":{"evidence":[{"app":"shop","appNamespace":"argocd","text":"stuck","cluster":"prod",` +
		`"namespace":"web","paths":["shop"],"repo":"r","sync":"OutOfSync","health":"Missing","phase":"Failed","detailed":true,` +
		`"retriesSpent":true,"revision":"abc","stale":true,"symptoms":[{"sign":"no-namespace","topic":"t","subject":{"group":"batch","kind":"Job",` +
		`"namespace":"web","name":"j"},"missing":{"name":"web"},"text":"x","advice":"y"}],"live":[{"name":"a"}],"outOfSync":[{"name":"b"}]}],` +
		`"level":"latches","roots":["apps"]},"partial":true,"withdrawn":true}`
	line := "<!-- syncmend:id=7c1e94b0 v=1 state=" + base64.RawURLEncoding.EncodeToString([]byte(state)) + " -->"
	m, ok := readMarker("A person's words.\r\n" + line + "\r\nThe body.")
	if !ok || m.ID != "7c1e94b0" || m.Query.Evidence[0].Symptoms[0].Sign != model.SignNoNamespace {
		t.Fatalf("read %+v, %v", m, ok)
	}
	if m.String() != line {
		written, _ := json.Marshal(m)
		t.Errorf("written again as %s", written)
	}
}

func TestMarkersThatAreNotUnderstood(t *testing.T) {
	for _, body := range []string{
		"", "<!-- syncmend:id=7c1e94b0 v=2 state=e30 -->", "<!-- syncmend:id=7c1e94b0 v=1 state=AAAA -->", "> <!-- syncmend:id=7c1e94b0 v=1 state=e30 -->",
	} {
		if _, ok := readMarker(body); ok {
			t.Errorf("%q was read", body)
		}
	}
}

func TestNamesAndDigestsKeepTheirFormat(t *testing.T) {
	main := &run{Bot: Bot{Base: "main"}, repo: forge.Repo{DefaultBranch: "main"}}
	staging := &run{Bot: Bot{Base: "staging", Folder: "deploy"}, repo: main.repo}
	got := []string{
		main.branchNames("7c1e94b0", 1)[0], staging.branchNames("7c1e94b0", 2)[0], commentMarker(issueComment),
		main.patchDigest(findingFor("shop", faulty)),
	}
	want := []string{"syncmend/7c1e94b0", "syncmend/7c1e94b0-5e5b5f-2", "<!-- syncmend:comment=issue v=1 ", "6032dbb71d15829e"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADiagnosisKeepsItsEditsThroughJSON(t *testing.T) {
	sent := &Diagnosis{Report: &model.Report{Findings: []*model.Finding{{ID: "advice"}, findingFor("shop", "\xff PreSync")}}}
	fix := sent.Report.Findings[1].Fix
	fix.Diff, fix.Edits = "", append(fix.Edits, model.Edit{Path: "new", After: []byte("x")}, model.Edit{Path: "empty", Before: []byte{}, After: []byte("x")})
	data, err := json.Marshal(sent)
	received := &Diagnosis{}
	if err != nil || json.Unmarshal(data, received) != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sent, received); diff != "" {
		t.Error(diff)
	}
}
