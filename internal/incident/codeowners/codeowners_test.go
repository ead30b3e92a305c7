package codeowners

import (
	"strings"
	"testing"
)

func TestTheLastMatchingLineOwnsAPath(t *testing.T) {
	file := Parse(`# comment
*            @all
*.tpl        @helm # not @this
/apps/       @acme/apps someone@example.com @Dev
docs/*       @writer
base/        @base
**/secrets   @security
/apps/free
/my\ app/    @spaces
!/apps/shop  @negated
/apps/[a-z]* @range
/{a,b}.yaml  @braces` + "\r\n")
	for path, want := range map[string]string{
		"root.yaml":                 "@all",
		"charts/x/_helpers.tpl":     "@helm",
		"apps/shop/job.yaml":        "@acme/apps @Dev",
		"other/apps/job.yaml":       "@all",
		"docs/a.yaml":               "@writer",
		"docs/deep/a.yaml":          "@all",
		"apps/shop/base/deep/a.yml": "@base",
		"apps/base":                 "@acme/apps @Dev",
		"a/b/secrets/key.yaml":      "@security",
		"apps/free/a.yaml":          "",
		"my app/a.yaml":             "@spaces",
		"a.yaml":                    "@all",
		"{a,b}.yaml":                "@braces",
	} {
		if got := strings.Join(file.Of(path), " "); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
