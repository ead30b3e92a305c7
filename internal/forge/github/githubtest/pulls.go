package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxBody     = 65536
	maxTitle    = 256
	bodyTooLong = "Body is too long (maximum is 65536 characters)"
)

func (s *Server) servePulls() {
	s.Handle("GET "+repoRoute+"/pulls", s.listPulls)
	s.Handle("POST "+repoRoute+"/pulls", createPull)
	s.Handle("GET "+repoRoute+"/pulls/{number}", getPull)
	s.Handle("PATCH "+repoRoute+"/pulls/{number}", editPull)
}

func tooLong(body string) bool { return utf8.RuneCountInString(body) > maxBody }

func (r *Request) thread() *thread {
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil || number < 1 || number > len(r.Repo.threads) {
		return nil
	}
	return r.Repo.threads[number-1]
}

func (p Pull) state() string {
	if p.Closed {
		return "closed"
	}
	return "open"
}

func (r *Repo) describePull(t *thread) JSON {
	pull := t.Pull
	source := r.Describe()
	source["full_name"] = cmp.Or(pull.Fork, r.Name)
	described := JSON{
		"number": pull.Number, "html_url": fmt.Sprintf("%s/pull/%d", r.URL(), pull.Number),
		"title": pull.Title, "body": pull.Body, "state": pull.state(), "draft": pull.Draft, "user": User(pull.Author),
		"head":       JSON{"ref": pull.Head, "sha": r.Head(pull.Head), "repo": source},
		"base":       JSON{"ref": pull.Base, "repo": r.Describe()},
		"updated_at": t.updated.UTC().Format(time.RFC3339),
	}
	if pull.Merged {
		described["merged_at"] = t.mergedAt.UTC().Format(time.RFC3339)
		described["merge_commit_sha"] = t.mergeCommit
	}
	return described
}

func (s *Server) listPulls(request *Request) Reply {
	query := request.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	var pulls []JSON
	threads := slices.Clone(request.Repo.threads)
	if query.Get("sort") == "updated" {
		slices.SortStableFunc(threads, func(a, b *thread) int { return a.updated.Compare(b.updated) })
	}
	for _, t := range threads {
		owner, _, _ := strings.Cut(cmp.Or(t.Fork, request.Repo.Name), "/")
		head := query.Get("head")
		inState := state == "all" || state == t.state()
		fromHead := head == "" || head == owner+":"+t.Head
		if t.Head != "" && inState && fromHead {
			pulls = append(pulls, request.Repo.describePull(t))
		}
	}
	if query.Get("direction") != "asc" {
		slices.Reverse(pulls)
	}
	return s.Page(request, pulls)
}

// Page returns the page of a list that the request asks for, with a link to the next.
func (s *Server) Page(request *Request, items []JSON) Reply {
	query := request.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	size = min(cmp.Or(size, 30), cmp.Or(s.PageSize, 100))
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	start, end := min((page-1)*size, len(items)), min(page*size, len(items))
	reply := Reply{Status: http.StatusOK, Body: append([]JSON{}, items[start:end]...)}
	if end < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		reply.Header = http.Header{"Link": {fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, request.URL.Path, query.Encode())}}
	}
	return reply
}

func createPull(request *Request) Reply {
	var body struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	repo := request.Repo
	switch {
	case !request.Decode(&body) || repo.Head(body.Head) == "" || repo.Head(body.Base) == "":
		return invalid("PullRequest", "head or base is invalid")
	case repo.rules.NoActionPulls && request.Login == Bot:
		return Refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case repo.rules.NoDrafts && body.Draft:
		return unprocessable("Draft pull requests are not supported in this repository.")
	case tooLong(body.Body):
		return invalid("Issue", bodyTooLong)
	case utf8.RuneCountInString(body.Title) > maxTitle:
		return invalid("Issue", "title is too long (maximum is 256 characters)")
	case repo.Git("rev-list", "--count", body.Base+".."+body.Head) == "0":
		return invalid("PullRequest", "No commits between "+body.Base+" and "+body.Head)
	case slices.ContainsFunc(repo.threads, func(t *thread) bool {
		return !t.Closed && t.Fork == "" && t.Head == body.Head && t.Base == body.Base
	}):
		return invalid("PullRequest", "A pull request already exists for "+request.PathValue("owner")+":"+body.Head+".")
	}
	made := repo.addThread(Pull{
		Title:  body.Title,
		Body:   body.Body,
		Head:   body.Head,
		Base:   body.Base,
		Draft:  body.Draft,
		Author: request.Login,
	})
	return Reply{Status: http.StatusCreated, Body: repo.describePull(made)}
}

func getPull(request *Request) Reply {
	t := request.thread()
	if t == nil || t.Head == "" {
		return notFound()
	}
	pull := request.Repo.describePull(t)
	pull["head"].(JSON)["sha"] = request.Repo.Head(t.Head)
	pull["base"].(JSON)["sha"] = request.Repo.Head(t.Base)
	pull["merged"] = t.Merged
	if !t.Closed && !request.Repo.rules.NoTrialMerge {
		trial := request.Repo.MergeCommit(t.Base, t.Head)
		pull["mergeable"] = trial != ""
		if trial != "" {
			pull["merge_commit_sha"] = trial
		}
	}
	return Reply{Status: http.StatusOK, Body: pull}
}

func editPull(request *Request) Reply {
	t := request.thread()
	if t == nil || t.Head == "" {
		return notFound()
	}
	body := struct{ Title, Body, State string }{t.Title, t.Body, t.state()}
	if !request.Decode(&body) {
		return unprocessable("Invalid request.")
	}
	if tooLong(body.Body) {
		return invalid("Issue", bodyTooLong)
	}
	t.updated = time.Now()
	t.Title = body.Title
	t.Body = body.Body
	t.Closed = t.Merged || body.State == "closed"
	return Reply{Status: http.StatusOK, Body: request.Repo.describePull(t)}
}
