package githubtest

import (
	"net/http"
	"slices"
	"strconv"
)

func (s *Server) serveComments() {
	s.Handle("GET "+repoRoute+"/issues/{number}/comments", inThread(func(request *Request, t *thread) Reply {
		var comments []JSON
		for _, comment := range t.comments {
			comments = append(comments, comment.describe())
		}
		return s.Page(request, comments)
	}))
	s.Handle("POST "+repoRoute+"/issues/{number}/comments", inThread(createComment))
	s.Handle("PATCH "+repoRoute+"/issues/comments/{id}", atComment(editComment))
	s.Handle("POST "+repoRoute+"/issues/comments/{id}/reactions", atComment(react))
	s.Handle("DELETE "+repoRoute+"/issues/comments/{id}", atComment(func(_ *Request, t *thread, at int) Reply {
		t.comments = slices.Delete(t.comments, at, at+1)
		return Reply{Status: http.StatusNoContent}
	}))
}

func (c Comment) describe() JSON { return JSON{"id": c.ID, "body": c.Body, "user": User(c.Author)} }

func inThread(handler func(*Request, *thread) Reply) func(*Request) Reply {
	return func(request *Request) Reply {
		switch t := request.thread(); {
		case t == nil:
			return notFound()
		case t.deleted:
			return Refuse(http.StatusGone, "This issue was deleted")
		default:
			return handler(request, t)
		}
	}
}

func atComment(handler func(*Request, *thread, int) Reply) func(*Request) Reply {
	return func(request *Request) Reply {
		id, _ := strconv.ParseInt(request.PathValue("id"), 10, 64)
		for _, t := range request.Repo.threads {
			if at := slices.IndexFunc(t.comments, func(c Comment) bool { return c.ID == id }); at >= 0 && !t.deleted {
				return handler(request, t, at)
			}
		}
		return notFound()
	}
}

func createComment(request *Request, t *thread) Reply {
	var body struct{ Body string }
	switch {
	case t.locked:
		return Refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	case !request.Decode(&body):
		return unprocessable("Invalid request.")
	case tooLong(body.Body):
		return invalid("IssueComment", bodyTooLong)
	}
	return Reply{Status: http.StatusCreated, Body: request.Repo.addComment(t, request.Login, body.Body).describe()}
}

func editComment(request *Request, t *thread, at int) Reply {
	var body struct{ Body string }
	switch {
	case !request.Decode(&body):
		return unprocessable("Invalid request.")
	case tooLong(body.Body):
		return invalid("IssueComment", bodyTooLong)
	}
	t.comments[at].Body = body.Body
	return Reply{Status: http.StatusOK, Body: t.comments[at].describe()}
}

func react(request *Request, t *thread, at int) Reply {
	var body struct{ Content string }
	if !request.Decode(&body) {
		return unprocessable("Invalid request.")
	}
	t.comments[at].Reaction = body.Content
	return Reply{Status: http.StatusCreated, Body: JSON{"content": body.Content}}
}
