package ghapp

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

func TestLostRepliesDoubleNoAnnotation(t *testing.T) {
	github := githubtest.New(t)
	github.Validate()
	standIn, repo := github.AddApp(), github.AddRepo("acme/gitops", nil)
	standIn.Install(repo)
	app, err := New(githubtest.AppID, standIn.PrivateKey, github.URL)
	testtool.Must(t, err)
	client, err := app.Open(t.Context(), Ref{ID: repo.ID, Installation: githubtest.InstallationID})
	testtool.Must(t, err)

	run := forge.CheckRun{Name: "syncmend", Commit: repo.Head("main"), Conclusion: forge.Failure, Title: "Faults", Summary: "Many"}
	for line := 1; line <= 120; line++ {
		run.Annotations = append(run.Annotations, forge.Annotation{Path: "a.yaml", Line: line, Message: fmt.Sprint(line)})
	}
	github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if call.Method == http.MethodGet {
			return githubtest.Fault{}
		}
		return githubtest.Fault{Status: http.StatusBadGateway, Applied: true}
	})
	for range 4 {
		err = client.ReportCheck(t.Context(), run)
	}
	runs := repo.CheckRuns(run.Commit)
	if err != nil || len(runs) != 1 || runs[0].Conclusion != "failure" || len(runs[0].Output.Annotations) != 120 ||
		runs[0].Output.Annotations[119].Line != 120 {
		t.Fatalf("error %v, runs %+v", err, runs)
	}
}
