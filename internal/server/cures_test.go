package server_test

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

func TestEachCureForFitGivesOneDraft(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	cases := testtool.CureCases(t)
	var repos []*githubtest.Repo
	for _, c := range cases {
		repos = append(repos, w.install("acme/"+c.Name, c.Files))
	}
	server := w.serve()
	for i, c := range cases {
		name := "acme/" + c.Name
		alert := naming(name, map[string]string{"": string(c.Application)})[""]
		server.postAlerts("?repo="+name, []byte(alert))
		w.expect("opened", name+"/pull/")
		if pull := expectPulls(t, repos[i], 1)[0]; !strings.Contains(pull.Body, "not-ordering") {
			t.Errorf("%s: %s", c.Name, pull.Body)
		}
	}
}
