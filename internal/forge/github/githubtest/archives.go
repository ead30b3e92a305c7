package githubtest

import (
	"fmt"
	"net/http"
)

// serveArchives serves what `git archive` makes, as GitHub does, from an address that must get no token.
func (s *Server) serveArchives() {
	s.Handle("GET "+repoRoute+"/tarball/{ref}", func(request *Request) Reply {
		link := fmt.Sprintf("%s/codeload/%s/%s?token=archive-link-secret", s.URL, request.Repo.Name, request.PathValue("ref"))
		return Reply{Status: http.StatusFound, Header: http.Header{"Location": {link}}}
	})
	s.Mux.HandleFunc("GET /codeload/{owner}/{repo}/{ref}", func(w http.ResponseWriter, request *http.Request) {
		if bearer(request) != "" {
			s.t.Error("a token followed the redirect to the archive")
		}
		repo := s.Repo(request.PathValue("owner") + "/" + request.PathValue("repo"))
		if repo == nil {
			http.NotFound(w, request)
			return
		}
		archive, err := repo.output("", nil, "archive", "--format=tar.gz", "--prefix=top/", "--end-of-options",
			request.PathValue("ref"))
		if err != nil {
			http.NotFound(w, request)
			return
		}
		_, _ = w.Write([]byte(archive))
	})
}
