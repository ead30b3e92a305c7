package githubtest

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
)

const maxAnnotationsPerCall = 50

// CheckRun is a check run of the App.
type CheckRun struct {
	Name               string
	Commit             string `json:"head_sha"`
	ExternalID         string `json:"external_id"`
	Status, Conclusion string
	Output             struct {
		Title, Summary string
		Annotations    []Annotation
	}
}

// Annotation is a part of a check run.
type Annotation struct {
	Path, Message string
	Line          int `json:"start_line"`
}

func (a *App) serveChecks() {
	a.server.Handle("POST "+repoRoute+"/check-runs", a.withChecks(func(request *Request, run CheckRun) Reply {
		request.Repo.checkRuns = append(request.Repo.checkRuns, &run)
		return Reply{Status: http.StatusCreated, Body: run.describe(len(request.Repo.checkRuns))}
	}))
	a.server.Handle("PATCH "+repoRoute+"/check-runs/{id}", a.withChecks(func(request *Request, change CheckRun) Reply {
		id, _ := strconv.Atoi(request.PathValue("id"))
		if id < 1 || id > len(request.Repo.checkRuns) {
			return notFound()
		}
		run := request.Repo.checkRuns[id-1]
		run.Status = cmp.Or(change.Status, run.Status)
		run.Conclusion = change.Conclusion
		change.Output.Annotations = append(run.Output.Annotations, change.Output.Annotations...)
		run.Output = change.Output
		return Reply{Status: http.StatusOK, Body: run.describe(id)}
	}))
	a.server.Handle("GET "+repoRoute+"/commits/{ref}/check-runs", func(request *Request) Reply {
		var runs []JSON
		for i, run := range request.Repo.checkRuns {
			if run.Commit == request.PathValue("ref") && run.Name == request.FormValue("check_name") {
				runs = append(runs, run.describe(i+1))
			}
		}
		reply := a.server.Page(request, runs)
		reply.Body = JSON{"total_count": len(runs), "check_runs": reply.Body}
		return reply
	})
}

func (a *App) withChecks(handler func(*Request, CheckRun) Reply) func(*Request) Reply {
	return func(request *Request) Reply {
		var run CheckRun
		switch grant, _ := a.reach(request.Request); {
		case grant == nil || !grant.checks:
			return Refuse(http.StatusForbidden, "Resource not accessible by integration")
		case !request.Decode(&run) || len(run.Output.Annotations) > maxAnnotationsPerCall:
			return unprocessable("Invalid request.")
		}
		return handler(request, run)
	}
}

func (c CheckRun) describe(id int) JSON {
	return JSON{
		"id": id, "name": c.Name, "head_sha": c.Commit, "external_id": c.ExternalID, "status": c.Status,
		"output": JSON{"annotations_count": len(c.Output.Annotations)},
		"app":    JSON{"id": AppID, "slug": strings.TrimSuffix(AppBot, "[bot]")},
	}
}

// CheckRuns returns the check runs of a commit, oldest first.
func (r *Repo) CheckRuns(commit string) []CheckRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	var runs []CheckRun
	for _, run := range r.checkRuns {
		if run.Commit == commit {
			runs = append(runs, *run)
		}
	}
	return runs
}
