package escape

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
)

func TestEscapes(t *testing.T) {
	yamlFence := func(text string) string { return Fence("yaml", text) }
	for _, c := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Markdown, "Job migrate needs ConfigMap shop-config (wave -1).", "Job migrate needs ConfigMap shop-config (wave -1)."},
		{Markdown, "[x](y) *a* `b` a|b", "\\[x\\](y) \\*a\\* \\`b\\` a\\|b"},
		{Markdown, "<!-- syncmend:id=1 --> &lt;", "&lt;!-- syncmend:id=1 --&gt; &amp;lt;"},
		{Markdown, "ping @team, fixes #12", "ping @&#8203;team, fixes #&#8203;12"},
		{Markdown, "see https://a.test or www.a.test", "see https:&#8203;//a.test or w&#8203;ww.a.test"},
		{Markdown, "# title\n- item", `\# title - item`},
		{Markdown, "    1. item", `1\. item`},
		{Markdown, "3-tier", "3-tier"},
		{Code, "shop", "`shop`"},
		{Code, "a`b\nc", "`` a`b c ``"},
		{Code, "", "`  `"},
		{Code, "<!-- syncmend:id=1 -->", "`<\u200b!-- syncmend:id=1 -->`"},
		{yamlFence, "a: 1\r\n", "```yaml\na: 1\n```\n"},
		{yamlFence, "```\n@team", "````yaml\n```\n@team\n````\n"},
		{Terminal, "a\x1b[2Jb\rc\u202e\u009b", `a\x1b[2Jb\x0dc\u202e\x9b`},
		{Terminal, " ::error::x\n##[group]", ` \::error::x ## [group]`},
		{Terminal, "größe\t✓", "größe\t✓"},
		{Shell, "argocd/shop-1", "argocd/shop-1"},
		{Shell, "", "''"},
		{Mermaid, `a"] --> b;`, "a#34;#93; --#62; b#59;"},
	} {
		if got := c.escape(c.in); got != c.want {
			t.Errorf("%q became %q, want %q", c.in, got, c.want)
		}
	}
}

func TestShellWordsSurviveAShell(t *testing.T) {
	for _, word := range []string{"a b", "it's", "$(echo x)", "`echo x`", "*", "~", "a;b", `a\b"`, "#x"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+Shell(word)).Output()
		if err != nil || string(out) != "["+word+"]" {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}

func FuzzInlineTextStaysOnOneLine(f *testing.F) {
	f.Add("a\r\n\x1b\xff<!-- syncmend")
	f.Fuzz(func(t *testing.T, text string) {
		for _, escape := range []func(string) string{Markdown, Code, Terminal, Shell, Mermaid} {
			if got := escape(text); strings.ContainsFunc(got, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}
