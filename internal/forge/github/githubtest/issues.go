package githubtest

import (
	"net/http"
	"slices"
	"unicode/utf8"
)

const maxLabel = 50

func (s *Server) serveIssues() {
	s.Handle("GET "+repoRoute+"/issues/{number}", inThread(func(_ *Request, t *thread) Reply { return t.issueReply() }))
	s.Handle("PATCH "+repoRoute+"/issues/{number}", inThread(func(request *Request, t *thread) Reply {
		var body struct{ State string }
		if !request.Decode(&body) {
			return unprocessable("Invalid request.")
		}
		t.Closed = body.State == "closed"
		return t.issueReply()
	}))
	s.Handle("POST "+repoRoute+"/issues", func(request *Request) Reply {
		var body struct{ Title string }
		if !request.Decode(&body) || body.Title != "" {
			s.t.Errorf("an issue would be opened: %s", request.Data)
		}
		return invalid("Issue", "title can't be blank")
	})
	s.Handle("POST "+repoRoute+"/issues/{number}/labels", inThread(addLabels))
}

func (t *thread) issueReply() Reply {
	issue := JSON{"number": t.Number, "title": t.Title, "body": t.Body, "state": t.state()}
	return Reply{Status: http.StatusOK, Body: issue}
}

func addLabels(request *Request, t *thread) Reply {
	var body struct{ Labels []string }
	isTooLong := func(label string) bool { return utf8.RuneCountInString(label) > maxLabel }
	if !request.Decode(&body) || slices.ContainsFunc(body.Labels, isTooLong) {
		return invalid("Label", "name is too long (maximum is 50 characters)")
	}
	t.labels = withNew(t.labels, body.Labels)
	return Reply{Status: http.StatusOK, Body: []JSON{}}
}

func withNew(list, more []string) []string {
	list = slices.Concat(list, more)
	slices.Sort(list)
	return slices.Compact(list)
}

// Labels returns the labels of an issue or a pull request, sorted.
func (r *Repo) Labels(number int) (labels []string) {
	r.with(number, func(t *thread) { labels = t.labels })
	return labels
}

// IsClosed reports whether an issue or a pull request is closed.
func (r *Repo) IsClosed(number int) (closed bool) {
	r.with(number, func(t *thread) { closed = t.Closed })
	return closed
}
