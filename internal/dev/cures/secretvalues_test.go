package cures

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/report"
)

func TestNoReportShowsWhatASecretIsRenderedWith(t *testing.T) {
	const (
		value  = "tulipsorange"
		before = "  note: " + value + "\n  keepFor: 72h\n"
		after  = "  keepFor: 72h\n  note: " + value + "\n"
		plain  = "metadata: {name: s}, stringData: {a: " + value + "}"
		ofRepo = "metadata: {name: s, labels: {argocd.argoproj.io/secret-type: repository}}, stringData: "
	)
	for name, c := range map[string]struct {
		spec, secret  string
		shown, masked bool
	}{
		"before the change":   {spec: before, secret: plain},
		"after the change":    {spec: after, secret: plain, masked: true},
		"on the quoted line":  {spec: "  {note: " + value + ", keepFor: 72h}\n", secret: plain, masked: true},
		"encoded":             {spec: before, secret: "metadata: {name: s}, data: {a: dHVsaXBzb3Jhbmdl}"},
		"a repo's credential": {spec: before, secret: ofRepo + "{password: " + value + "}"},
		"a repo's address":    {spec: after, secret: ofRepo + "{url: " + value + "}", shown: true},
		"another value":       {spec: after, secret: "metadata: {name: s}, stringData: {a: rosesyellow}", shown: true},
		"an object's name":    {spec: after, secret: strings.Replace(plain, "name: s", "name: "+value, 1), shown: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := respeltDuration()
			s.manifest = custom("Schedule", c.spec)
			secret := "{apiVersion: v1, kind: Secret, " + c.secret + "}\n---\n"
			seen := evidenceOf(t, s)
			result, err := repair.Fix(t.Context(), engine.Options{
				Dir:      testtool.WriteTree(t, layouts()[0].files(settings+"---\n"+secret+s.manifest, s.policy())),
				RepoURLs: []string{"https://github.com/example/gitops.git"},
				Evidence: seen.Apps, Snapshot: seen.Snapshot, Offline: true,
			})
			testtool.Must(t, err)
			found := result.Before
			if fix := found.Report.Findings[0].Fix; fix.Diff == "" || fix.DiffMasked != c.masked {
				t.Errorf("masked is %v for the diff:\n%s", fix.DiffMasked, fix.Diff)
			}
			for _, format := range []report.Format{report.Text, report.Markdown, report.JSON} {
				var out strings.Builder
				testtool.Must(t, report.Write(&out, found.Report, report.Options{Format: format, Tree: found.Tree}))
				if strings.Contains(out.String(), value) != c.shown {
					t.Errorf("as %s:\n%s", format, &out)
				}
			}
		})
	}
}
