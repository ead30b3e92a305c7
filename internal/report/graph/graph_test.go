package graph

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/repair"
)

// hostileName would end a label or a script if any format failed to escape it.
const hostileName = `x"]; </script><img src=x> \`

func repaired(t testing.TB, dir string) *repair.Result {
	t.Helper()
	result, err := repair.Fix(t.Context(), engine.Options{Dir: dir, Offline: true, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// fleet is the example, grown to this many apps by copies of its sound one, and with an object of a hostile name.
func fleet(t testing.TB, apps int) *repair.Result {
	t.Helper()
	dir := testtool.CopyTree(t, "examples/gitops")
	app, err := os.ReadFile(filepath.Join(dir, "apps", "storefront.yaml"))
	files := map[string]string{"charts/shop/templates/odd.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: '" + hostileName +
		"'\n  annotations:\n    argocd.argoproj.io/hook: PostSync\n"}
	for i := 3; i < apps; i++ {
		files[fmt.Sprintf("apps/%d.yaml", i)] = strings.ReplaceAll(string(app), ": storefront\n", fmt.Sprintf(": site-%03d\n", i))
	}
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(testtool.WriteTree(t, files)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return repaired(t, dir)
}

func drawn(t testing.TB, scan *engine.Result, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, scan, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextMarksTheStuckChainUntilItIsFixed(t *testing.T) {
	result := repaired(t, testtool.CopyTree(t, "examples/gitops"))
	const chain = "      => ConfigMap shop-config (wave 0) [blocks]\n"
	if before := drawn(t, result.Before, Options{Format: Text}); !strings.Contains(before, "  PreSync wave 0\n  ! Job shop-migrate") || !strings.Contains(before, chain) {
		t.Errorf("before the fix:\n%s", before)
	}
	if after := drawn(t, result.After, Options{Format: Text}); strings.ContainsAny(after, "![") || !strings.Contains(after, "Job shop-migrate\n      -> ConfigMap shop-config") {
		t.Errorf("after the fix:\n%s", after)
	}
}

func TestALargeRepoIsFoldedAroundItsFaults(t *testing.T) {
	scan := fleet(t, 200).Before
	for _, format := range []Format{Text, Mermaid, DOT} {
		folded, all := drawn(t, scan, Options{Format: format}), drawn(t, scan, Options{Format: format, All: true})
		if !strings.Contains(folded, "Job shop-migrate") || strings.Contains(folded, "Deployment web") {
			t.Errorf("%s draws more or less than the stuck app:\n%s", format, folded)
		}
		if n := strings.Count(all, "Deployment web"); n != 198 {
			t.Errorf("%s with All draws %d of the 198 sound apps", format, n)
		}
		if diff := cmp.Diff(all, drawn(t, scan, Options{Format: format, All: true})); diff != "" {
			t.Errorf("%s differs between runs:\n%s", format, diff)
		}
	}
}

func TestACrowdedStepKeepsItsMarkedBoxes(t *testing.T) {
	dir := testtool.CopyTree(t, "examples/gitops")
	crowd := "{{ range until 20 }}\n---\n{apiVersion: v1, kind: Pod, metadata: {name: a{{ . }}}, spec: {serviceAccountName: a}}\n{{ end }}\n---\n" +
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}\n"
	if err := os.WriteFile(filepath.Join(dir, "charts", "shop", "templates", "a.yaml"), []byte(crowd), 0o644); err != nil {
		t.Fatal(err)
	}
	scan := repaired(t, dir).Before
	if text := drawn(t, scan, Options{Format: Text}); !strings.Contains(text, "  wave 0\n  ! ConfigMap shop-config  charts/shop/templates/config.yaml:1\n    and 23 more\n") {
		t.Error(text)
	}
	if chart := drawn(t, scan, Options{Format: Mermaid}); !strings.Contains(chart, `app1s1rest["and 23 more"]`) || !strings.Contains(chart, "app1s1rest --> ") {
		t.Error(chart)
	}
}

func TestGraphvizDrawsTheDOT(t *testing.T) {
	dot := exec.Command(testtool.Path(t, "dot"), "-Tsvg")
	dot.Stdin = strings.NewReader(drawn(t, fleet(t, 3).Before, Options{Format: DOT}))
	svg, err := dot.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, svg)
	}
	for _, want := range []string{"PreSync wave 0", `stroke="#cf222e"`, `ConfigMap x&quot;]; &lt;/script&gt;&lt;img src=x&gt; \<`} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("no %s in:\n%s", want, svg)
		}
	}
}

func BenchmarkPageOf200Apps(b *testing.B) {
	result := fleet(b, 200)
	for b.Loop() {
		drawn(b, result.Before, Options{Format: HTML, After: result.After})
	}
}
