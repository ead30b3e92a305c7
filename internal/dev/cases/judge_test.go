package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
	"github.com/pmezard/go-difflib/difflib"
)

// expectation is a case.json.
type expectation struct {
	Summary         string
	Evidence, Flags []string
	Exit            *int
	Apps            []string
	MostFaults      *int `json:"most_faults"`
	First           *struct {
		App                 string
		Rule, Verdict, Says []string
	}
	Never         []string
	NeverPrints   []string `json:"never_prints"`
	Patch         *bool
	Adds, Removes []string
	NeverAdds     []string `json:"never_adds"`
}

// answer is what one run gave.
type answer struct {
	status        int
	output, patch string
}

// report is the part of the JSON that cases speak of.
type report struct {
	Apps     []app
	Findings []finding
}

type app struct{ Name, Rendered string }

type finding struct {
	Rule, Verdict, App, Message string
	Affects                     []string
	Fix                         struct{ Advice, Diff string }
}

func (f finding) words() string { return f.Message + "\n" + f.Fix.Advice }

func (f finding) concerns(glob string) bool {
	// An app's name may hold a slash, which a star must match too.
	flat := strings.NewReplacer("/", "\x00").Replace
	return slices.ContainsFunc(append([]string{f.App}, f.Affects...), func(name string) bool {
		matched, _ := path.Match(flat(glob), flat(name))
		return matched
	})
}

// complaints lists what is wrong with an answer.
type complaints []string

func (c *complaints) require(holds bool, format string, args ...any) {
	if !holds {
		*c = append(*c, fmt.Sprintf(format, args...))
	}
}

func (e expectation) judge(got answer) complaints {
	var r report
	if json.Unmarshal([]byte(got.output), &r) != nil || r.Apps == nil || r.Findings == nil {
		return complaints{"the output is not JSON with the lists apps and findings"}
	}
	var c complaints
	c.require(e.Exit == nil || *e.Exit == got.status, "exited %d", got.status)
	for _, pattern := range e.NeverPrints {
		c.require(!search(pattern, got.output, regexp2.None), "prints /%s/", pattern)
	}
	e.judgeReport(&c, r)
	e.judgeFirst(&c, r.Findings)
	e.judgePatch(&c, got.patch)
	if mayBeMasked := e.NeverPrints != nil; !mayBeMasked {
		judgeDiffsShown(&c, r.Findings, got.patch)
	}
	return c
}

func (e expectation) judgeReport(c *complaints, r report) {
	for _, name := range e.Apps {
		rendered := slices.ContainsFunc(r.Apps, func(a app) bool { return a.Name == name && a.Rendered != "none" })
		c.require(rendered, "did not render %s", name)
	}
	faults := 0
	for _, f := range r.Findings {
		if f.Verdict == "blocks" || f.Verdict == "latches" {
			faults++
		}
		for _, pattern := range e.Never {
			c.require(!matches(pattern, f.words()), "says /%s/: %s", pattern, f.words())
		}
	}
	c.require(e.MostFaults == nil || faults <= *e.MostFaults, "too many faults: %d", faults)
}

func (e expectation) judgeFirst(c *complaints, findings []finding) {
	if e.First == nil {
		return
	}
	if len(findings) == 0 {
		*c = append(*c, "no finding")
		return
	}
	top := findings[0]
	allows := func(allowed []string, value string) bool { return allowed == nil || slices.Contains(allowed, value) }
	fits := top.concerns(cmp.Or(e.First.App, "*")) && allows(e.First.Rule, top.Rule) && allows(e.First.Verdict, top.Verdict)
	c.require(fits, "the first finding is %s %s %s", top.App, top.Rule, top.Verdict)
	for _, pattern := range e.First.Says {
		c.require(matches(pattern, top.words()), "does not say /%s/: %s", pattern, top.words())
	}
}

func (e expectation) judgePatch(c *complaints, patch string) {
	if e.Patch != nil {
		c.require(!*e.Patch || patch != "", "made no patch")
		c.require(*e.Patch || patch == "", "edited files where no patch is due:\n%s", patch)
	}
	added, removed := strings.Join(changed(patch, "+"), "\n"), strings.Join(changed(patch, "-"), "\n")
	for _, pattern := range e.Adds {
		c.require(matches(pattern, added), "the patch never adds /%s/:\n%s", pattern, patch)
	}
	for _, pattern := range e.Removes {
		c.require(matches(pattern, removed), "the patch never removes /%s/:\n%s", pattern, patch)
	}
	for _, pattern := range e.NeverAdds {
		c.require(!matches(pattern, added), "the patch adds /%s/:\n%s", pattern, patch)
	}
}

func judgeDiffsShown(c *complaints, findings []finding, patch string) {
	var shown []string
	for _, f := range findings {
		shown = append(shown, changed(f.Fix.Diff, "+")...)
	}
	shown, written := distinct(shown), distinct(changed(patch, "+"))
	c.require(slices.Equal(shown, written), "the diffs shown add %q, and the edits written %q", shown, written)
}

func distinct(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

func matches(pattern, text string) bool {
	return search(pattern, text, regexp2.IgnoreCase|regexp2.Singleline)
}

// search takes a pattern in Python's dialect, whose \Z is \z here.
func search(pattern, text string, options regexp2.RegexOptions) bool {
	pattern = strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(pattern)
	found, _ := regexp2.MustCompile(pattern, options).MatchString(text) // only a time limit can fail it
	return found
}

// diff pairs lines as Python's difflib does, for which the cases' patterns were written.
func diff(before, after map[string]string) string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_ = difflib.WriteUnifiedDiff(&out, difflib.UnifiedDiff{
			A:        difflib.SplitLines(before[name]),
			B:        difflib.SplitLines(after[name]),
			FromFile: "a/" + name,
			ToFile:   "b/" + name,
		})
	}
	return out.String()
}

var comment = regexp.MustCompile(`(^|\s)#.*`)

// changed returns the lines that a patch adds or removes, without comments and indentation. Equal lines are grouped
// where the first of them stands.
func changed(patch, sign string) []string {
	var lines []string
	for line := range strings.SplitSeq(patch, "\n") {
		text, marked := strings.CutPrefix(line, sign)
		isHeader := strings.HasPrefix(text, sign+sign+" ")
		if text = strings.TrimSpace(comment.ReplaceAllString(text, "")); !marked || isHeader || text == "" {
			continue
		}
		at := slices.Index(lines, text)
		if at < 0 {
			at = len(lines)
		}
		lines = slices.Insert(lines, at, text)
	}
	return lines
}

func TestEachKeyOfACaseCanFailAnAnswer(t *testing.T) {
	got := answer{
		output: `{"apps": [{"name": "shop", "rendered": "full"}, {"name": "db", "rendered": "none"}], "findings": [
			{"app": "shop", "rule": "r", "verdict": "blocks", "message": "A Job waits", "fix": {"diff": "+wave: 1"}}]}`,
		patch: diff(map[string]string{"f": "wave: 0\n"}, map[string]string{"f": "  wave: 1 # why\n"}),
	}
	for text, want := range map[string]int{
		`{"exit": 0, "apps": ["shop"], "most_faults": 1, "patch": true, "never": ["job(?! waits)"]}`:     0,
		`{"first": {"app": "s*", "rule": ["r"], "says": ["job"]}, "adds": ["\\Awave: 1\\Z"]}`:            0,
		`{"exit": 1, "apps": ["db"], "most_faults": 0, "patch": false, "never": ["job(?= waits)"]}`:      5,
		`{"first": {"verdict": ["heals"], "says": ["Secret"]}, "never_prints": ["Job", "job"]}`:          3,
		`{"first": {"app": "db"}, "adds": ["why"], "removes": ["wave: 1"], "never_adds": ["wave: [1]"]}`: 4,
	} {
		var e expectation
		if err := json.Unmarshal([]byte(text), &e); err != nil || len(e.judge(got)) != want {
			t.Errorf("%s: want %d complaints, got %q, %v", text, want, e.judge(got), err)
		}
	}
	got.patch += "+unshown: true\n"
	if len(expectation{}.judge(got)) != 1 {
		t.Error("an edit that no diff shows passed")
	}
}
