package server_test

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/server/database/dbtest"
)

func TestEachCureForFitGivesOneDraft(t *testing.T) {
	t.Parallel()
	w := newWorld(t, dbtest.SQLite(t))
	server := w.serve()
	for _, c := range testtool.CureCases(t) {
		name := "acme/" + c.Name
		repo := w.install(name, c.Files)
		alert := naming(name, map[string]string{"": string(c.Application)})[""]
		server.postAlerts("?repo="+name, []byte(alert))
		w.expect("opened", name+"/pull/")
		if pull := expectPulls(t, repo, 1)[0]; !strings.Contains(pull.Body, "not-ordering") {
			t.Errorf("%s: %s", c.Name, pull.Body)
		}
	}
}
