package graph

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// action is one thing that a reader does; testdata/browse.cjs does it.
type action struct {
	Click  string `json:"click,omitempty"`
	Search string `json:"search,omitempty"`
	Choose string `json:"choose,omitempty"`
}

// sight is what the page shows.
type sight struct {
	Lanes, Boxes, Marked, Links []string
	Arrows, MarkedArrows        int
	Text                        string
	// Problems are script errors, policy violations and requests for anything but files.
	Problems []string
}

// browse opens a page in Chromium, and returns what it shows at first and after each action.
func browse(t *testing.T, page, ready string, actions ...action) []sight {
	t.Helper()
	job, err := json.Marshal(map[string]any{
		"playwright": testtool.NPM(t, "playwright-core@1.64.1"), "chromium": testtool.Path(t, "chromium"),
		"file": filepath.Join(testtool.WriteTree(t, map[string]string{"page.html": page}), "page.html"), "ready": ready, "actions": append([]action{}, actions...),
	})
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	node := exec.Command(testtool.Path(t, "node"), filepath.Join("testdata", "browse.cjs"), string(job))
	node.Stderr = &stderr
	out, err := node.Output()
	var sights []sight
	if err == nil {
		err = json.Unmarshal(out, &sights)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if problems := sights[len(sights)-1].Problems; len(problems) > 0 {
		t.Errorf("the page has problems: %q", problems)
	}
	return sights
}

func TestThePageOf200AppsInChromium(t *testing.T) {
	result := fleet(t, 200)
	page := drawn(t, result.Before, Options{Format: HTML, After: result.After, LinkBase: "https://forge.test/blob/main"})
	sights := browse(t, page, ".lane",
		action{Click: ".box.marked button"},
		action{Click: "#after"},
		action{Search: "SITE-12"},
		action{Search: "no such thing"},
		action{Search: " ", Choose: "storefront"},
	)
	first, selected, fixed, searched, empty, filtered := sights[0], sights[1], sights[2], sights[3], sights[4], sights[5]
	expect := func(holds bool, what string, seen sight) {
		t.Helper()
		if !holds {
			t.Errorf("%s; the page shows %+v", what, seen)
		}
	}
	expect(len(first.Lanes) == 200 && first.Lanes[0] == "shop" && len(first.Boxes) < 10, "the stuck app should lead, and the others be folded", first)
	expect(slices.Equal(first.Marked, []string{"Job shop-migrate", "ConfigMap shop-config"}) && first.MarkedArrows == 1, "the chain should be marked", first)
	expect(slices.Contains(first.Links, "https://forge.test/blob/main/charts/shop/templates/config.yaml#L1"), "a box should link to its line", first)
	expect(slices.Contains(first.Boxes, "ConfigMap "+hostileName), "a name should stay text", first)
	expect(strings.Contains(selected.Text, "Needs\nConfigMap shop-config (shop, wave 0)"), "a selected box should list its needs", selected)
	expect(fixed.Lanes[0] == "shop" && len(fixed.Marked) == 0 && fixed.MarkedArrows == 0 && fixed.Arrows == 2, "nothing should be marked after the fix", fixed)
	expect(slices.Contains(searched.Lanes, "site-125") && !slices.Contains(searched.Lanes, "site-130"), "a search should narrow the lanes", searched)
	expect(len(empty.Lanes) == 0 && strings.Contains(empty.Text, "Nothing matches"), "a search that finds nothing should say so", empty)
	expect(slices.Equal(filtered.Lanes, []string{"storefront"}) && filtered.Arrows == 1, "the filter should open one app", filtered)
}

func TestMermaidDrawsTheFlowchart(t *testing.T) {
	chart, err := json.Marshal(drawn(t, fleet(t, 3).Before, Options{Format: Mermaid}))
	if err != nil {
		t.Fatal(err)
	}
	page := `<meta charset="utf-8"><body><script src="file://` + filepath.ToSlash(testtool.NPM(t, "mermaid@11.6.0")) + `/dist/mermaid.min.js"></script>
<script>mermaid.render("chart", ` + string(chart) + `).then(({svg}) => { document.body.innerHTML = "<main>" + svg + "</main>" })</script>`
	text := browse(t, page, "main svg")[0].Text
	for _, want := range []string{"shop [blocks]", "PreSync wave 0", "Job shop-migrate", hostileName} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestThePagesScriptFitsItsTypes(t *testing.T) {
	tsc := exec.Command(testtool.Path(t, "node"), filepath.Join(testtool.NPM(t, "typescript@5.9.3"), "bin", "tsc"),
		"--allowJs", "--checkJs", "--strict", "--noEmit", "--skipLibCheck", "--target", "es2022", "page/arrows.js", "page/page.js")
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
