package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	utf16 "golang.org/x/text/encoding/unicode"

	"github.com/syncmend/syncmend/internal/model"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// summarise writes each entry as "namespace/app sync/health/phase: symptoms".
func summarise(all []model.Evidence) string {
	var lines []string
	for _, e := range all {
		line := fmt.Sprintf("%s/%s %s/%s/%s", e.AppNamespace, e.App, e.Sync, e.Health, e.Phase)
		if e.Recovered {
			line += " recovered"
		}
		lines = append(lines, strings.TrimSuffix(line+": "+describe(e.Symptoms), ": "))
	}
	return strings.Join(lines, "\n")
}

const noNamespace = "no-namespace:namespace > /Namespace//jobs"

func shapes(t testing.TB) [][2]string {
	const payload = `{"app": "shop", "sync": "OutOfSync", "health": "Missing", "repo": null, "conditions": null}`
	return [][2]string{
		{`{"app": "shop"}`, "/shop //"},
		{payload, "/shop OutOfSync/Missing/"},
		{`{"event_type": "argo-out-of-sync", "client_payload": ` + payload + `}`, "/shop OutOfSync/Missing/"},
		{`{"action": "argo-out-of-sync", "client_payload": ` + payload + `, "repository": {"name": "gitops"}}`, "/shop OutOfSync/Missing/"},
		{`{"inputs": {"app": "argocd_shop"}}`, "argocd/shop //"},
		{`{"app": "team/shop", "sync": "<no value>", "health": <no value>, "message": "<no value>", "phase": "Failed"}`, "team/shop //Failed"},
		{`{"app": "shop", "sync": "Synced", "health": "Healthy"}`, "/shop Synced/Healthy/ recovered"},
		{`{"app": "shop", "sync": "out of sync",}`, "/shop OutOfSync//"},
		{`{"app": "shop", "message": "namespaces "jobs" not found"}`, "/shop //: " + noNamespace},
		{`{"app": "shop", "runbook": "check for ImagePullBackOff", "details": "namespaces \"jobs\" not found"}`, "/shop //: " + noNamespace},
		{`{"app": {"metadata": {"name": "shop"}, "status": {"sync": {"status": "OutOfSync"}}}}`, "/shop OutOfSync//"},
		{"app: shop\nhealth: degraded\nerror: the moon is full", "/shop /Degraded/: unrecognised:unrecognised"},
		{`[{"type": "SyncError", "message": "namespaces \"jobs\" not found"}]`, "/ //: " + noNamespace},
		{`{"phase": "Failed", "startedAt": "2026-01-01T00:00:00Z", "message": "namespaces \"jobs\" not found"}`, "/ //Failed: " + noNamespace},
		{`{"text": "The sync operation of application shop has failed at 2026-01-01T00:00:00Z with the following error: namespaces \"jobs\" not found\n` +
			`Sync operation details are available at: https://argo.example.com/applications/argocd/shop?operation=true ."}`, "argocd/shop //Failed: " + noNamespace},
		{`{"level": "info", "application": "argocd/shop", "msg": "namespaces \"jobs\" not found"}`, "/ //: " + noNamespace},
		{`{"action": "labeled", "issue": {"title": "ArgoCD unhealthy: shop (Missing/OutOfSync)", "body": "see above"}}`, "/shop OutOfSync/Missing/"},
		{`{"kind": "List", "items": [{"kind": "Event", "message": "Error: secret \"db\" not found", "involvedObject": {"kind": "Pod", "namespace": "shop", "name": "api"}}]}`,
			"/ //: no-object:secret /Pod/shop/api > /Secret/shop/db"},
		{"kind: ApplicationSet\nmetadata: {name: all}\nstatus:\n  conditions: [{type: RolloutProgressing, message: ApplicationSet is performing rollout of step 2}]\n" +
			"  applicationStatus: [{application: a, status: Healthy}, {application: b, status: Progressing}, {application: c, status: Waiting}]",
			"/a // recovered\n/b //\n/c //: stage:rollout-step"},
		{"look at https://argo.example.com/applications/shop?view=tree, it is out of sync", "/shop OutOfSync//"},
		{"https://argo.example.com/applications/shop-se… and https://github.com/acme/gitops/tree/main/applications/blog", "/ //"},
		{"shop is OutOfSync although it says successfully synced (all tasks run)", "/ OutOfSync//: perpetual-diff:perpetual-diff"},
		{"Name: shop\nSync Policy: <none>\nSync Status: OutOfSync from  (1ff8a67)\nHealth Status: Missing", "/shop OutOfSync/Missing/: not-ordering:manual-sync"},
		{"Name: shop\nSync Policy: Manual\nSync Status: OutOfSync from HEAD (1ff8a67)", "/shop OutOfSync//: not-ordering:manual-sync"},
		{sample(t, "app-get.txt"), "argocd/shop OutOfSync/Missing/Failed: deadline:job-backoff batch/Job/shop/migrate; " +
			"no-namespace:namespace /ServiceAccount/jobs/runner > /Namespace//jobs"},
		{sample(t, "app-list.txt"), "argocd/blog Synced/Healthy/ recovered\nargocd/shop OutOfSync/Missing/: not-ordering:manual-sync"},
		{sample(t, "get-applications.txt"), "/blog Synced/Healthy/ recovered\n/shop OutOfSync/Missing/: " +
			"no-object:service-account batch/Job//migrate > /ServiceAccount/shop/runner; not-ordering:crash /Pod//api-7d9f8-x2k4q"},
		{sample(t, "describe-application.txt"), "argocd/shop OutOfSync/Missing/Running: waiting:waiting-hook batch/Job//migrate"},
		{sample(t, "describe-pod.txt"), "/ //: no-object:secret /Pod/shop/migrate-x2k4q > /Secret/shop/db"},
		{sample(t, "alert-issue.md"), "/shop-sealed OutOfSync/Missing/: " + noNamespace},
		{sample(t, "alertmanager.json"), "argocd/shop OutOfSync/Missing/\n/blog /Degraded/ recovered"},
	}
}

func TestShapesAsPeopleSaveThem(t *testing.T) {
	encode := func(order utf16.Endianness, mark utf16.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := utf16.UTF16(order, mark).NewEncoder().String(text)
			return encoded
		}
	}
	for _, shape := range shapes(t) {
		clean, err := Read(strings.NewReader(shape[0]))
		if got := summarise(clean); err != nil || got != shape[1] {
			t.Errorf("%s\n got %s, %v\nwant %s", shape[0], got, err, shape[1])
		}
		for name, save := range map[string]func(string) string{
			"BOM":         func(text string) string { return "\ufeff" + text },
			"CRLF":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"blank lines": func(text string) string { return "\n\n" + text + "\n\n" },
			"UTF-16LE":    encode(utf16.LittleEndian, utf16.UseBOM),
			"UTF-16BE":    encode(utf16.BigEndian, utf16.UseBOM),
		} {
			got, err := Read(strings.NewReader(save(shape[0])))
			if diff := cmp.Diff(clean, got); err != nil || diff != "" {
				t.Errorf("%s of %s: %v\n%s", name, shape[0], err, diff)
			}
		}
	}
}

func TestUTF16WithoutAMarkIsNotGuessed(t *testing.T) {
	if _, err := Read(strings.NewReader("s\x00h\x00o\x00p\x00")); !errors.Is(err, ErrBinary) {
		t.Errorf("got %v", err)
	}
}

func TestListsOfApplications(t *testing.T) {
	a, b := statusOf(t, "oversized-crd"), statusOf(t, "wave-pvc-immediate")
	asYAML := func(name string) string {
		text, err := yaml.Marshal(applicationOf(t, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	documents := "---\n" + asYAML("oversized-crd") + "---\n# healthy\n---\n" + asYAML("wave-pvc-immediate")
	want := []model.Evidence{readOne(t, a), readOne(t, b)}
	for name, text := range map[string]string{
		"List":            `{"kind": "List", "items": [` + a + "," + b + "]}",
		"the Argo CD API": strings.ReplaceAll(`{"metadata": {}, "items": [`+a+","+b+"]}", `"kind": "Application",`, ""),
		"array":           "[" + a + "," + b + "]",
		"stream":          a + b,
		"documents":       documents,
		"after a comment": "// exported today\n" + a + b,
		"tabs":            strings.ReplaceAll("kind: List\nitems:@- "+oneLine(a)+"@- "+oneLine(b), "@", "\n\t"),
		"after a prompt":  "$ kubectl get applications -o yaml\n" + documents,
		"in fences":       "Two apps:\n```json\n" + a + "\n```\nand\n~~~\n" + asYAML("wave-pvc-immediate") + "~~~",
	} {
		got, err := Read(strings.NewReader(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat("and so on\n", len(p)/10+1)), nil
}

func TestWhatIsNoEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		input io.Reader
		want  error
	}{
		"nothing":       {strings.NewReader(""), ErrEmpty},
		"blanks":        {strings.NewReader("\ufeff \r\n\t"), ErrEmpty},
		"a screenshot":  {strings.NewReader("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"), ErrBinary},
		"endless":       {endless{}, ErrTooLarge},
		"a long log":    {io.LimitReader(endless{}, 2*MaxTextSize), ErrTooLarge},
		"an empty list": {strings.NewReader(`{"kind": "List", "items": []}`), ErrNoApp},
		"no fields":     {strings.NewReader(`{}`), ErrNoApp},
	} {
		if _, err := Read(c.input); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for text, want := range map[string]string{
		"{\n\"app\": \"shop\",\n\"sync\": \"OutOf":                "not valid JSON: line 3",
		"apiVersion: v1\nkind: Application\nmetadata:\n  x: y: z": "not valid YAML: line 4",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSecretsNeverComeOut(t *testing.T) {
	for _, message := range []string{
		loadFailed + "`helm template . --set db.pass=hunter2 --include-crds` failed",
		"Get https://bot:hunter2@example.com/a.git: authentication required",
		`one or more objects failed to apply, reason: "" is invalid: patch: Invalid value: "{\"data\":{\"a\":\"hunter2\"}}": illegal base64`,
		`one or more objects failed to apply, reason: {&quot;stringData&quot;:{&quot;a&quot;:&quot;hunter2&quot;}} is wrong`,
	} {
		for _, text := range []string{message, withCondition(message)} {
			e := readOne(t, text)
			if out, _ := json.Marshal(e); strings.Contains(string(out), "hunter2") || e.Symptoms == nil {
				t.Errorf("%s gives %s", text, out)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, pair := range append(shapes(f), examples()...) {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, err := Read(strings.NewReader(text))
		if (err == nil) == (len(all) == 0) {
			t.Fatalf("%d entries with the error %v", len(all), err)
		}
		all = append(all, FromIssue(text, text)...)
		alerts, _ := Alerts([]byte(text))
		for _, alert := range alerts {
			all = append(all, alert.Evidence)
		}
		out := fmt.Sprint(all)
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
			t.Fatalf("not printable: %q", out)
		}
	})
}

func BenchmarkReadLog(b *testing.B) {
	var lines strings.Builder
	for _, example := range examples() {
		lines.WriteString("time=2026-01-01T00:00:00Z level=error " + example[0] + "\n")
	}
	text := strings.Repeat(lines.String(), MaxTextSize/lines.Len())
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Read(strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
