package githubtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

type recorder struct {
	testing.TB
	complaints string
}

func (r *recorder) Errorf(format string, args ...any) { r.complaints += fmt.Sprintf(format, args...) }

func TestValidationNoticesDepartures(t *testing.T) {
	for _, c := range []struct {
		method, path, body string
		reply              JSON
		want               string
	}{
		{"GET", "/repos/a/b/labels/x", "", JSON{"name": "x"}, ""},
		{"GET", "/repos/a/b/labels/x", "", JSON{"name": 1}, "must be a string"},
		{"GET", "/repos/a/b/labels/x", "", JSON{"invented": "x"}, "unknown field invented"},
		{"GET", "/repos/a/b/invented", "", nil, "GitHub has no operation"},
		{"GET", "/repos/a/b/pulls?state=merged", "", nil, "not one of the allowed values"},
		{"GET", "/repos/a/b/pulls?branch=x", "", nil, "unknown query parameter branch"},
		{"POST", "/repos/a/b/pulls", `{"base": "main"}`, nil, `"head" is missing`},
	} {
		test := &recorder{TB: t}
		server := New(test)
		server.Validate()
		server.AddRepo("a/b", nil)
		for _, route := range []string{"/labels/{name}", "/invented"} {
			server.Handle("GET "+repoRoute+route, func(*Request) Reply { return Reply{Status: http.StatusOK, Body: c.reply} })
		}
		request := httptest.NewRequest(c.method, c.path, strings.NewReader(c.body))
		request.Header = http.Header{"Authorization": {"Bearer " + Token}, "Content-Type": {"application/json"}}
		server.Mux.ServeHTTP(httptest.NewRecorder(), request)
		if !strings.Contains(test.complaints, c.want) || (c.want == "") != (test.complaints == "") {
			t.Errorf("%s %s: complaints %q, want %q", c.method, c.path, test.complaints, c.want)
		}
	}
}
