package index_test

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/task"
)

func find(t *testing.T, x *index.Index, e model.Evidence, named string) string {
	t.Helper()
	match, err := x.Find(t.Context(), e, named)
	testtool.Must(t, err)
	var names []string
	for _, repo := range match.Repos {
		names = append(names, repo.Name)
	}
	return strings.Join(names, " ")
}

func TestIndex(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address func(testing.TB) string) {
		x := &index.Index{DB: dbtest.Open(t, address(t)), Overrides: []index.Override{
			{App: "ingress", Cluster: "https://test.example", Repo: "ACME/test"},
			{App: "legacy-*", Repo: "acme/prod"},
		}}
		prod, test := task.Repo{ID: 1, Installation: 7, Name: "acme/prod"}, task.Repo{ID: 2, Installation: 7, Name: "acme/Test"}
		complete := func(want bool) {
			t.Helper()
			if got, err := x.Complete(t.Context()); got != want || err != nil {
				t.Fatalf("complete: got %v, %v", got, err)
			}
		}
		complete(false)
		_, err := x.SetInstallation(t.Context(), 7, []task.Repo{prod, test})
		testtool.Must(t, err)
		testtool.Must(t, x.KeepInstallations(t.Context(), []int64{7}))
		testtool.Must(t, x.Replace(t.Context(), index.Entry{Repo: prod}, []index.App{
			{Name: "shop"}, {Name: "ingress"}, {Name: "x-logs", Pattern: "*-logs"}, {Name: "x", Pattern: "*"}, {Name: strings.Repeat("long\x00", 9000)},
		}))
		complete(false)
		testtool.Must(t, x.Replace(t.Context(), index.Entry{Repo: test}, []index.App{{Name: "ingress"}, {Name: "audit-logs"}}))
		complete(true)

		for _, c := range []struct {
			name        string
			evidence    model.Evidence
			named, want string
		}{
			{"one repo", model.Evidence{App: "shop"}, "", "acme/prod"},
			{"a chart repository", model.Evidence{App: "shop", Repo: "https://charts.example/acme/test"}, "", "acme/prod"},
			{"no repo", model.Evidence{App: "nobody"}, "", ""},
			{"no repo but the alert's", model.Evidence{App: "nobody", Repo: "https://github.com/acme/test"}, "", "acme/Test"},
			{"two repos", model.Evidence{App: "ingress"}, "", "acme/Test acme/prod"},
			{"two, and the alert's", model.Evidence{App: "ingress", Repo: "git@github.com/acme/test"}, "", "acme/Test"},
			{"two, and the sender's", model.Evidence{App: "ingress"}, "acme/prod", "acme/prod"},
			{"two, and an override", model.Evidence{App: "ingress", Cluster: "https://test.example"}, "", "acme/Test"},
			{"an override by glob", model.Evidence{App: "legacy-crm"}, "", "acme/prod"},
			{"a named repo that isn't installed", model.Evidence{App: "shop"}, "acme/other", ""},
			{"a pattern", model.Evidence{App: "eu1-logs"}, "", "acme/prod"},
			{"a name before a pattern", model.Evidence{App: "audit-logs"}, "", "acme/Test"},
			{"a name in a text", model.Evidence{Text: "shop is OutOfSync"}, "", "acme/prod"},
		} {
			if got := find(t, x, c.evidence, c.named); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}

		test.Name = "acme/renamed"
		_, err = x.SetInstallation(t.Context(), 7, []task.Repo{test})
		testtool.Must(t, err)
		if got := find(t, x, model.Evidence{App: "ingress"}, ""); got != "acme/renamed" {
			t.Errorf("after a rename and a removal: got %q", got)
		}
		testtool.Must(t, x.KeepInstallations(t.Context(), nil))
		if got := find(t, x, model.Evidence{App: "ingress"}, ""); got != "" {
			t.Errorf("after the uninstall: got %q", got)
		}
	})
}
