package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

type fixture struct {
	*Client
	github *githubtest.Server
	repo   *githubtest.Repo
	pauses []time.Duration
}

func setUp(t *testing.T, files map[string]string) *fixture {
	f := &fixture{github: githubtest.New(t)}
	f.github.Validate()
	f.repo = f.github.AddRepo("example/gitops", files)
	f.Client = must(New("example/gitops", Options{
		APIURL: f.github.URL + githubtest.EnterprisePath, Token: githubtest.Token,
		Sleep: func(_ context.Context, pause time.Duration) error { f.pauses = append(f.pauses, pause); return nil },
	}))
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) failFirst(count int, fault githubtest.Fault) {
	f.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if call.Index < count {
			return fault
		}
		return githubtest.Fault{}
	})
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	// GitHub's clock is years from ours.
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1000000030"}, "Date": {"Sun, 09 Sep 2001 01:46:40 GMT"}}
	for name, c := range map[string]struct {
		fault githubtest.Fault
		want  time.Duration
	}{
		"403 with Retry-After":   {githubtest.Fault{Status: 403, Header: http.Header{"Retry-After": {"7"}}}, 7 * time.Second},
		"429 with Retry-After":   {githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, 7 * time.Second},
		"403 with a reset time":  {githubtest.Fault{Status: 403, Header: spent}, 30 * time.Second},
		"429 with a reset time":  {githubtest.Fault{Status: 429, Header: spent}, 30 * time.Second},
		"403 with only its text": {githubtest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit"}, time.Minute},
		"a bare 429":             {githubtest.Fault{Status: 429}, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, nil)
			f.failFirst(1, c.fault)
			if _, err := f.Repo(t.Context()); err != nil || len(f.pauses) != 1 || f.pauses[0].Truncate(time.Second) != c.want {
				t.Errorf("paused %v, want %v; error %v", f.pauses, c.want, err)
			}
		})
	}
}

func TestALongRateLimitIsReportedAtOnce(t *testing.T) {
	f := setUp(t, nil)
	f.failFirst(1, githubtest.Fault{Status: 403, Header: http.Header{"Retry-After": {"3000"}}})
	_, err := f.Repo(t.Context())
	limit, ok := errors.AsType[*forge.RateLimitError](err)
	if !ok || time.Until(limit.Until) < 45*time.Minute || !temporary(err) || len(f.pauses) != 0 {
		t.Errorf("error %v after pauses %v", err, f.pauses)
	}
}

func TestTheLastAllowedCallDoesNotBlockTheNext(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	client := must(New("example/gitops", Options{APIURL: server.URL}))
	for range 2 {
		if _, err := client.Repo(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFailuresAreRetriedAndRefusalsAreNot(t *testing.T) {
	for _, c := range []struct {
		fault            githubtest.Fault
		count, wantCalls int
		wantErr          string
	}{
		{githubtest.Fault{Status: 502}, 3, 4, ""},
		{githubtest.Fault{Drop: true}, 2, 3, ""},
		{githubtest.Fault{Status: 503}, 99, 6, "GitHub answered 503"},
		{githubtest.Fault{Status: 403, Message: "Resource not accessible"}, 99, 1, "Resource not accessible"},
		{githubtest.Fault{Status: 401}, 99, 1, "the token is wrong or has expired"},
	} {
		f := setUp(t, nil)
		f.failFirst(c.count, c.fault)
		_, err := f.Repo(t.Context())
		if calls := len(f.github.Calls()); calls != c.wantCalls || (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) {
			t.Errorf("%+v: %d calls, error %v", c.fault, calls, err)
		}
		if want := c.count > 6 && c.fault.Status >= 500; temporary(err) != want {
			t.Errorf("Temporary(%v) is not %v", err, want)
		}
	}
}

func TestACommentIsNotDoubledByALostReply(t *testing.T) {
	for _, applied := range []bool{true, false} {
		f := setUp(t, nil)
		issue := f.repo.AddIssue("stuck", "")
		f.failFirst(1, githubtest.Fault{Status: 502, Applied: applied})
		if _, err := f.CreateComment(t.Context(), issue, "hello"); err != nil || len(f.repo.Comments(issue)) != 1 {
			t.Errorf("applied=%v: comments %v, error %v", applied, f.repo.Comments(issue), err)
		}
	}
}

func TestAResetIsNeverRetried(t *testing.T) {
	f := setUp(t, nil)
	f.failFirst(1, githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	if err := f.reset(t.Context(), "main", f.repo.Head("main")); err == nil || len(f.github.Calls()) != 1 {
		t.Errorf("calls %v, error %v", f.github.Calls(), err)
	}
}

func TestListsArePagedAndLeaveOutForks(t *testing.T) {
	f := setUp(t, nil)
	for i := range 130 {
		f.repo.AddPull(githubtest.Pull{Head: fmt.Sprint("b", i), Base: "main", Author: "dev"})
		f.repo.AddComment(1, "dev", "hello")
	}
	f.repo.AddPull(githubtest.Pull{Head: "b1", Base: "main", Author: "stranger", Fork: "stranger/gitops"})
	pulls, comments := must(f.OpenPulls(t.Context())), must(f.Comments(t.Context(), 1))
	if len(pulls) != 130 || pulls[129].Branch != "b129" || len(comments) != 130 {
		t.Errorf("%d pull requests and %d comments", len(pulls), len(comments))
	}
	if from := must(f.PullsFrom(t.Context(), must(f.Repo(t.Context())), "b1")); len(from) != 1 || from[0].Number != 2 {
		t.Errorf("from b1: %v", from)
	}
}

func TestACutTreeIsReadInParts(t *testing.T) {
	f := setUp(t, map[string]string{"a": "1", "x/b": "2", "x/y/c": "3", "x/y/d": "4", "z/e": "55"})
	whole := must(f.Files(t.Context(), f.repo.Head("main")))
	if want := (forge.File{Mode: forge.ModeFile, SHA: forge.BlobSHA([]byte("55")), Size: 2}); len(whole) != 5 || whole["z/e"] != want {
		t.Fatalf("files: %v", whole)
	}
	f.github.TreeLimit = 2
	if diff := cmp.Diff(whole, must(f.Files(t.Context(), f.repo.Head("main")))); diff != "" {
		t.Error(diff)
	}
}

func TestACommitKeepsOtherFilesModesAndBytes(t *testing.T) {
	f := setUp(t, map[string]string{"kept": "1"})
	ctx, utf16 := t.Context(), []byte("\xff\xfea\x00\n\x00")
	err := f.Push(ctx, must(f.Tip(ctx, "a/b")), forge.Commit{Base: f.repo.Head("main"), Message: "Change", Patch: "p", Files: []forge.Content{
		{Path: "dir/wide.yaml", Mode: forge.ModeFile, Data: utf16},
		{Path: "run", Mode: forge.ModeExecutable, Data: []byte("größe\r\n")},
	}})
	if err != nil {
		t.Fatal(err)
	}
	commit := f.repo.Head("a/b")
	files := must(f.Files(ctx, commit))
	if len(files) != 3 || files["run"].Mode != forge.ModeExecutable || f.repo.File("a/b", "run") != "größe\r\n" ||
		string(must(f.Blob(ctx, files["dir/wide.yaml"].SHA))) != string(utf16) {
		t.Errorf("files: %v", files)
	}
}

func TestAPushNeedsTheTipThatItExpects(t *testing.T) {
	f := setUp(t, map[string]string{"kept": "1"})
	ctx, base := t.Context(), f.repo.Head("main")
	push := func(expected forge.Tip, patch string) error {
		files := []forge.Content{{Path: "new", Mode: forge.ModeFile, Data: []byte(patch)}}
		return f.Push(ctx, expected, forge.Commit{Base: base, Files: files, Message: "Change", Patch: patch})
	}
	for _, patch := range []string{"first", "second"} {
		old := must(f.Tip(ctx, "fix"))
		if err := push(old, patch); err != nil {
			t.Fatal(err)
		}
		if err := push(old, "late"); !errors.Is(err, forge.ErrMoved) {
			t.Errorf("a push over the tip before %s: %v", patch, err)
		}
		want := forge.Tip{Branch: "fix", SHA: f.repo.Head("fix"), Ours: true, Base: base, Patch: patch}
		if got := must(f.Tip(ctx, "fix")); got != want {
			t.Errorf("tip %+v, want %+v", got, want)
		}
	}
	theirs := must(f.Tip(ctx, "main"))
	if err := push(theirs, "over"); !theirs.TakenOver() || err == nil || f.repo.Head("main") != base {
		t.Errorf("a push over a person's tip %+v: %v", theirs, err)
	}
}

func TestStatusesBecomeSentinels(t *testing.T) {
	all := []error{forge.ErrRefused, forge.ErrUnauthorized, forge.ErrForbidden, forge.ErrNotFound, forge.ErrEmpty}
	for status, want := range map[int][]error{
		401: {forge.ErrRefused, forge.ErrUnauthorized},
		403: {forge.ErrRefused, forge.ErrForbidden},
		404: {forge.ErrRefused, forge.ErrNotFound},
		409: {forge.ErrRefused, forge.ErrEmpty},
		422: {forge.ErrRefused},
		503: nil,
	} {
		f := setUp(t, nil)
		f.failFirst(maxAttempts, githubtest.Fault{Status: status})
		_, err := f.Head(t.Context(), "main")
		for _, sentinel := range all {
			if errors.Is(err, sentinel) != slices.Contains(want, sentinel) {
				t.Errorf("status %d: errors.Is(%v, %q) is wrong", status, err, sentinel)
			}
		}
	}
}

func TestTheSealIsAStoredFormat(t *testing.T) {
	if got := seal("tree", []string{"one", "two"}); got != "d6286d1b4f003f6b" {
		t.Errorf("the seal is %s, so stored commits would no longer count as ours", got)
	}
}

func TestTheTokenDoesNotFollowARedirect(t *testing.T) {
	sent := "nothing arrived"
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent = r.Header.Get("Authorization") }))
	defer other.Close()
	api := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer api.Close()
	if _, err := must(New("example/gitops", Options{APIURL: api.URL, Token: "secret"})).Repo(t.Context()); err != nil || sent != "" {
		t.Errorf("the other host got %q; error %v", sent, err)
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	for _, repo := range []string{"", "gitops", "a/b/c", "a/..", "a/b?x"} {
		if _, err := New(repo, Options{}); err == nil {
			t.Errorf("%q was taken", repo)
		}
	}
	if _, err := New("a/.github", Options{APIURL: "github.example/api/v3"}); !strings.Contains(fmt.Sprint(err), "API address") {
		t.Errorf("an address without a scheme: %v", err)
	}
}

func TestACustomPropertyMayBeAList(t *testing.T) {
	const text = `"custom_properties": [`
	f := setUp(t, map[string]string{"a": "1"})
	issue := f.repo.AddIssue(text, "")
	if repo, err := f.Repo(t.Context()); err != nil || repo.DefaultBranch != "main" {
		t.Errorf("got %+v, %v", repo, err)
	}
	if got := must(f.Issue(t.Context(), issue)).Title; got != text {
		t.Errorf("a text became %q", got)
	}
}

func TestAnInstallationsTokenLearnsItsName(t *testing.T) {
	if login := must(setUp(t, nil).Login(t.Context())); login != githubtest.Bot {
		t.Errorf("got %q", login)
	}
}
