package cures

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/repair"
)

// shape is a lasting diff with its evidence. It needs no cluster.
type shape struct {
	name, manifest string
	// stored lists pairs: a text of the manifest, and what the live object has in its place.
	stored []string
	// writer manages the fields in owned, which is written as in managedFields.
	writer, owned string
	// beside holds other live objects, as YAML documents.
	beside string
	// serverSide has the app applied on the server, and manual turns its self-heal off.
	serverSide, manual bool
	// refusal is the error with which the sync failed, if it did.
	refusal string
	// unseen leaves the live object out of the evidence.
	unseen bool
	// more is added to the Application's spec.
	more string
	// says is a pattern for the finding's message and advice, and changes one for its diff. Without changes, no
	// patch is due.
	says, changes string
}

func (s shape) policy() string {
	policy := fmt.Sprintf("  syncPolicy:\n    automated:\n      selfHeal: %v\n", !s.manual)
	policy += "    syncOptions:\n      - CreateNamespace=true\n"
	if s.serverSide {
		policy += "      - ServerSideApply=true\n"
	}
	return policy + s.more
}

func parse(t *testing.T, text string) kube.Fields {
	var fields kube.Fields
	testtool.Must(t, yaml.Unmarshal([]byte(text), &fields))
	return fields
}

func (s shape) liveObject(t *testing.T) kube.Fields {
	live := parse(t, strings.NewReplacer(s.stored...).Replace(s.manifest))
	metadata := live.Map("metadata")
	if !kube.IsClusterScoped(live.String("kind")) {
		metadata["namespace"] = cmp.Or(metadata.String("namespace"), "shop")
	}
	if !s.serverSide {
		applied, _ := json.Marshal(parse(t, s.manifest))
		metadata["annotations"] = kube.MergePatch(metadata.Map("annotations"),
			kube.Fields{"kubectl.kubernetes.io/last-applied-configuration": string(applied)})
	}
	if s.writer != "" {
		metadata["managedFields"] = []any{kube.Fields{"manager": s.writer, "fieldsV1": parse(t, s.owned)}}
	}
	return live
}

// evidenceOf shows the app after a sync that succeeded, with the objects of these shapes OutOfSync.
func evidenceOf(t *testing.T, shapes ...shape) evidence.Observed {
	var items, results, resources []any
	for _, s := range shapes {
		live := s.liveObject(t)
		ref := kube.Fields{
			"group": live.GroupKind().Group, "kind": live["kind"],
			"name": live.Get("metadata", "name"), "namespace": live.Get("metadata", "namespace"),
		}
		results = append(results, kube.MergePatch(ref, kube.Fields{"status": "Synced"}))
		resources = append(resources, kube.MergePatch(ref, kube.Fields{"status": "OutOfSync"}))
		if !s.unseen {
			items = append(items, live)
		}
		for document := range strings.SplitSeq(s.beside, "---\n") {
			if document != "" {
				items = append(items, kube.MergePatch(parse(t, document), parse(t, "metadata: {namespace: shop}")))
			}
		}
	}
	application := parse(t, app("", shapes[0].policy()))
	application["status"] = kube.Fields{
		"sync": kube.Fields{"status": "OutOfSync", "revision": "1f0c2d3"}, "health": kube.Fields{"status": "Healthy"},
		"resources": resources, "operationState": kube.Fields{
			"phase": "Succeeded", "syncResult": kube.Fields{"revision": "1f0c2d3", "resources": results},
		},
	}
	if refusal := shapes[0].refusal; refusal != "" {
		operation := application.Map("status", "operationState")
		operation["phase"] = "Failed"
		operation["message"] = "one or more objects failed to apply, reason: " + refusal
		kube.AsFields(results[0])["status"] = "SyncFailed"
		kube.AsFields(results[0])["message"] = refusal
	}
	list, _ := json.Marshal(kube.Fields{"apiVersion": "v1", "kind": "List", "items": append(items, application)})
	return read(t, string(list))
}

func read(t *testing.T, text string) evidence.Observed {
	seen, err := evidence.ReadAll(strings.NewReader(text))
	testtool.Must(t, err)
	return seen
}

func firstFinding(t *testing.T, repo files, seen evidence.Observed) *model.Finding {
	result, err := repair.Fix(t.Context(), engine.Options{
		Dir: testtool.WriteTree(t, repo), RepoURLs: []string{"https://github.com/example/gitops.git"},
		Evidence: seen.Apps, Snapshot: seen.Snapshot, Offline: true,
	})
	testtool.Must(t, err)
	report := result.Before.Report
	if printed, _ := json.Marshal(report); strings.Contains(string(printed), credential) {
		t.Errorf("the report holds a credential: %s", printed)
	}
	if len(report.Findings) == 0 {
		t.Fatal("there is no finding")
	}
	return report.Findings[0]
}

func (s shape) check(t *testing.T, f *model.Finding) {
	t.Helper()
	matches := func(pattern, text string) bool { return regexp.MustCompile("(?s)" + pattern).MatchString(text) }
	t.Logf("%s\n%s\n%s", f.Message, f.Fix.Advice, f.Fix.Diff)
	if !matches(s.says, f.Message+"\n"+f.Fix.Advice) {
		t.Errorf("the finding doesn't say %q", s.says)
	}
	if !matches(cmp.Or(s.changes, "^$"), f.Fix.Diff) {
		t.Errorf("the diff doesn't match %q", s.changes)
	}
}

func editedFiles(f *model.Finding) []string {
	var paths []string
	for _, edit := range f.Fix.Edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

const (
	dryRunDiff = `\+ +argocd.argoproj.io/compare-options: .?ServerSideDiff=true`
)

func TestEachCureLandsInTheAuthorsOwnFile(t *testing.T) {
	for _, s := range oneOfEachRow() {
		for _, l := range layouts() {
			t.Run(s.name+"/"+l.name, func(t *testing.T) {
				t.Parallel()
				want, wantFile := s, l.objectsFile
				isIgnored := s.writer != ""
				if isIgnored || wantFile == "" {
					wantFile = l.appFile
				}
				if !isIgnored && l.objectsFile == "" {
					want.changes = dryRunDiff
				}
				f := firstFinding(t, l.files(s.manifest, s.policy()), evidenceOf(t, s))
				want.check(t, f)
				if got := editedFiles(f); !slices.Equal(got, []string{wantFile}) {
					t.Errorf("the patch edits %q, want %s", got, wantFile)
				}
				if isIgnored && !strings.Contains(f.Fix.Diff, "RespectIgnoreDifferences=true") {
					t.Error("a sync would still overwrite the field")
				}
			})
		}
	}
}

func TestEachRefusalIsMendedInTheAuthorsOwnFile(t *testing.T) {
	for _, s := range refusedShapes() {
		for _, l := range objectLayouts() {
			t.Run(s.name+"/"+l.name, func(t *testing.T) {
				t.Parallel()
				f := firstFinding(t, l.files(settings+"---\n"+s.manifest, s.policy()), evidenceOf(t, s))
				// Kustomize ignores a patch to apiVersion.
				isBeyondPatches := s.name == "removed-api" && l.name == "kustomize-over-vendored"
				if l.objectsFile == "" || isBeyondPatches {
					shape{}.check(t, f)
				} else {
					s.check(t, f)
				}
			})
		}
	}
}

func TestTheCauseOfADifferenceDecidesItsCure(t *testing.T) {
	for _, s := range slices.Concat(otherCures(), rulesInForce(), choicesOfAPerson(), zeroValuesOfBuiltInKinds()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.check(t, firstFinding(t, layouts()[0].files(s.manifest, s.policy()), evidenceOf(t, s)))
		})
	}
}

func TestFortyObjectsOfOneTemplateTakeOneEdit(t *testing.T) {
	for _, s := range oneOfEachRow() {
		if s.writer != "" {
			continue // an ignore rule names one object
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var all []shape
			for i := range 40 {
				one := s
				one.manifest = strings.Replace(s.manifest, "name: main", fmt.Sprint("name: main-", i), 1)
				all = append(all, one)
			}
			template := "{{- range until 40 }}\n---\n" + strings.Replace(s.manifest, "name: main", "name: main-{{ . }}", 1)
			f := firstFinding(t, chartWith(s, template+"{{- end }}\n"), evidenceOf(t, all...))
			s.check(t, f)
			alone := firstFinding(t, chartWith(s, s.manifest), evidenceOf(t, s))
			if !strings.Contains(f.Message, "39 more objects") || changedLines(f) != changedLines(alone) {
				t.Errorf("want the changes of one object:\n%s", alone.Fix.Diff)
			}
		})
	}
}

func changedLines(f *model.Finding) string {
	return strings.Join(regexp.MustCompile(`(?m)^[-+] .*`).FindAllString(f.Fix.Diff, -1), "\n")
}

func chartWith(s shape, template string) files {
	return files{"shop.yaml": app(inFolder, s.policy()), "shop/Chart.yaml": chartFile, templateFile: template}
}

func TestARandomValueIsKeptAndNeverWritten(t *testing.T) {
	s := shape{
		manifest: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: main\ndata:\n  user: YQ==\n  key: " + credential + "\n",
		says:     `random value for data.key\n`, changes: `jsonPointers:\s+\+ +- /data/key\n`,
	}
	for _, draw := range []string{
		`randAlphaNum 16`, `uuidv4`, `.Values.key | default (randAscii 9)`, `(genCA "shop" 365).Key`, `now | toString`,
		`htpasswd "a" "b"`, `randInt 0 1000000000 | toString`,
		`(lookup "v1" "Secret" "shop" "main").data | default (randBytes 24)`,
	} {
		t.Run(draw, func(t *testing.T) {
			t.Parallel()
			template := strings.Replace(s.manifest, credential, "{{ "+draw+" | b64enc }}", 1)
			s.check(t, firstFinding(t, chartWith(s, template), evidenceOf(t, s)))
		})
	}
	t.Run("a bare alert names it and patches nothing", func(t *testing.T) {
		template := strings.Replace(s.manifest, credential, "{{ uuidv4 | b64enc }}", 1)
		f := firstFinding(t, chartWith(s, template), read(t, "ArgoCD unhealthy: shop (Healthy/OutOfSync)"))
		shape{says: `random value for data.key.*--live`}.check(t, f)
	})
}

// Argo CD's API gives no live object, but the two states that it has compared.
func TestArgosOwnComparisonNamesTheField(t *testing.T) {
	s := respeltDuration()
	s.unseen = true
	for _, l := range objectLayouts() {
		if l.name != "plain" && l.name != "remote-chart" {
			continue
		}
		t.Run(l.name, func(t *testing.T) {
			seen := evidenceOf(t, s)
			states := &model.Comparison{Normalized: s.liveObject(t), Predicted: parse(t, s.manifest)}
			outline := parse(t, "{apiVersion: example.com/v1, kind: Schedule, metadata: {name: main, namespace: shop}}")
			seen.Snapshot.Add(model.LiveObject{Body: outline, Partial: true, Comparison: states})
			want := s
			if l.objectsFile == "" {
				want.changes = dryRunDiff
			}
			want.check(t, firstFinding(t, l.files(s.manifest, s.policy()), seen))
		})
	}
}
