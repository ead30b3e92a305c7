package githubtest

import (
	"net/http"
	"strings"
)

const (
	repoRoute = "/repos/{owner}/{repo}"
	// graphQLPath answers every query as {viewer {login}}. The REST description doesn't have it.
	graphQLPath = "/graphql"
)

func (s *Server) serveAccounts() {
	s.Handle("GET /user", func(request *Request) Reply {
		if isBot(request.Login) {
			return Refuse(http.StatusForbidden, "Resource not accessible by integration")
		}
		user := User(request.Login)
		user["user_view_type"] = "public"
		return Reply{Status: http.StatusOK, Body: user}
	})
	for _, path := range []string{graphQLPath, "/api" + graphQLPath} {
		s.Handle("POST "+path, func(request *Request) Reply {
			return Reply{Status: http.StatusOK, Body: JSON{"data": JSON{"viewer": JSON{"login": request.Login}}}}
		})
	}
	s.Handle("GET "+repoRoute+"/actions/permissions/workflow", func(request *Request) Reply {
		if request.Repo.permissions[request.Login] != "admin" {
			return Refuse(http.StatusForbidden, "Resource not accessible by integration")
		}
		return Reply{Status: http.StatusOK, Body: JSON{
			"default_workflow_permissions": "read", "can_approve_pull_request_reviews": !request.Repo.rules.NoActionPulls,
		}}
	})
	s.Handle("GET "+repoRoute, func(request *Request) Reply {
		repo := request.Repo.Describe()
		repo["archived"] = request.Repo.rules.Archived
		repo["custom_properties"] = customProperties()
		return Reply{Status: http.StatusOK, Body: repo}
	})
	s.Handle("GET "+repoRoute+"/collaborators/{username}/permission", func(request *Request) Reply {
		permission, ok := request.Repo.permissions[request.PathValue("username")]
		if !ok {
			permission = "none"
		}
		return Reply{Status: http.StatusOK, Body: JSON{"permission": permission, "role_name": permission}}
	})
}

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// User describes an account as replies and events do. A login that ends in [bot] is a bot's.
func User(login string) JSON {
	if isBot(login) {
		return JSON{"login": login, "type": "Bot"}
	}
	return JSON{"login": login, "type": "User"}
}

// Describe describes the repository as replies and events do.
func (r *Repo) Describe() JSON {
	owner, name, _ := strings.Cut(r.Name, "/")
	return JSON{
		"id": r.ID, "name": name, "full_name": r.Name, "owner": User(owner),
		"default_branch": r.DefaultBranch, "html_url": r.URL(), "clone_url": r.URL() + ".git",
	}
}

// customProperties has a multi-select one, whose list go-github v62 can't decode.
func customProperties() JSON { return JSON{"team": "platform", "regions": []string{"eu", "us"}} }
