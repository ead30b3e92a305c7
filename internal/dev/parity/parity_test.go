package parity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

func programs(t *testing.T, dir string) Options {
	return Options{
		Dir: dir, RepoURLs: []string{"https://github.com/example/gitops.git"},
		Helm3: testtool.Path(t, "helm3"), Helm4: testtool.Path(t, "helm"), Kustomize: testtool.Path(t, "kustomize"),
	}
}

func unpack(t *testing.T, name string) string {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFixturesRenderAsThePrograms(t *testing.T) {
	for fixture, apps := range map[string]int{"helm.txtar": 5, "kustomize.txtar": 6} {
		for _, argo := range []string{"3.4", "3.5"} {
			t.Run(fixture+" on Argo CD "+argo, func(t *testing.T) {
				options := programs(t, unpack(t, fixture))
				options.ArgoVersion = argo
				verdicts, err := Compare(t.Context(), options)
				if err != nil || len(verdicts) != apps {
					t.Fatalf("got %d apps, want %d: %v", len(verdicts), apps, err)
				}
				for _, verdict := range verdicts {
					if verdict.Outcome != Equal || verdict.Objects == 0 {
						t.Errorf("%+v", verdict)
					}
				}
			})
		}
	}
}

func TestScenariosRenderAsThePrograms(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(testtool.Root(t), "testdata", "scenarios", "*", "before"))
	options, equal := programs(t, ""), 0
	for _, dir := range dirs {
		options.Dir = dir
		verdicts, err := Compare(t.Context(), options)
		if err != nil {
			t.Fatal(dir, err)
		}
		for _, verdict := range verdicts {
			switch verdict.Outcome {
			case Equal:
				equal++
			case Different:
				t.Errorf("%s: %+v", dir, verdict)
			}
		}
	}
	if equal == 0 || equal < len(dirs) {
		t.Errorf("only %d apps of %d scenarios were compared", equal, len(dirs))
	}
}

func TestTheWrongHelmShowsAsADifference(t *testing.T) {
	options := programs(t, unpack(t, "helm.txtar"))
	options.Helm3 = options.Helm4
	verdicts, err := Compare(t.Context(), options)
	if err != nil || !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Outcome == Different }) {
		t.Fatalf("Helm 4's output passed for Helm 3's: %+v, %v", verdicts, err)
	}
	if _, err := os.Stat(filepath.Join(options.Dir, "charts", "shop", "charts")); err == nil {
		t.Error("the programs wrote into the repo")
	}
}

func TestDifferencesNameFieldsAndNoValues(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: "
	ours, _ := manifest.Parse("a.yaml", []byte(head+"a}\nstringData: {k: ours}\n---\n"+head+"b}\n"))
	theirs, _ := decode([]byte(head + "a}\nstringData: {k: theirs}\n---\n" + head + "c}\n"))
	want := "Secret a: .stringData.k differs|Secret b: only we render it|Secret c: only the program renders it"
	if got := strings.Join(differences(ours, theirs, "default"), "|"); got != want {
		t.Errorf("got %s", got)
	}
	if got := differences([]*model.Object{ours[1]}, theirs[1:], ""); len(got) != 2 {
		t.Errorf("objects of different names passed as one: %v", got)
	}
}
