package githubtest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Review is a submitted review.
type Review struct {
	Author, Body string
	Commit       string `json:"commit_id"`
	Event        string
	Comments     []ReviewComment
}

// ReviewComment is on the lines from StartLine, if that is set, to Line.
type ReviewComment struct {
	Path, Body string
	StartLine  int `json:"start_line"`
	Line       int
}

var (
	hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)
	suggestion = regexp.MustCompile("(?s)```suggestion\n(.*?)```")
)

func (s *Server) serveReviews() {
	const pull = repoRoute + "/pulls/{number}"
	s.Handle("POST "+pull+"/requested_reviewers", inThread(requestReviewers))
	s.Handle("POST "+pull+"/reviews", inThread(createReview))
	s.Handle("GET "+pull+"/reviews", inThread(func(request *Request, t *thread) Reply {
		var reviews []JSON
		for i, review := range t.reviews {
			reviews = append(reviews, JSON{"id": i + 1, "body": review.Body, "user": User(review.Author)})
		}
		return s.Page(request, reviews)
	}))
	s.Handle("GET "+pull+"/files", inThread(func(request *Request, t *thread) Reply {
		var files []JSON
		for name := range strings.Lines(request.Repo.Git("diff", "--name-only", t.Base+"..."+t.Head, "--")) {
			name = strings.TrimSpace(name)
			files = append(files, JSON{"filename": name, "patch": request.Repo.patchOf(t, name)})
		}
		return s.Page(request, files)
	}))
}

func (r *Repo) patchOf(t *thread, file string) string {
	diff := r.Git("diff", t.Base+"..."+t.Head, "--", file)
	return diff[strings.Index(diff, "\n@@")+1:]
}

// requestReviewers asks all or none. A workflow's token can't see teams.
func requestReviewers(request *Request, t *thread) Reply {
	var body struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	switch {
	case !request.Decode(&body):
		return unprocessable("Invalid request.")
	case len(body.Teams) > 0 && request.Login == Bot:
		return invalid("PullRequest", "Could not resolve to a node")
	case slices.Contains(body.Reviewers, t.Author):
		return unprocessable("Review cannot be requested from pull request author.")
	}
	asked := body.Reviewers
	for _, team := range body.Teams {
		asked = append(asked, request.PathValue("owner")+"/"+team)
	}
	if slices.ContainsFunc(asked, func(name string) bool { return request.Repo.permissions[name] == "" }) {
		return unprocessable("Reviews may only be requested from collaborators.")
	}
	t.reviewers = withNew(t.reviewers, asked)
	return Reply{Status: http.StatusCreated, Body: request.Repo.describePull(t)}
}

func createReview(request *Request, t *thread) Reply {
	var review Review
	if !request.Decode(&review) || review.Event == "" {
		return unprocessable("Invalid request.")
	}
	for _, comment := range review.Comments {
		holdsComment := func(header []string) bool {
			first, _ := strconv.Atoi(header[1])
			count, _ := strconv.Atoi(cmp.Or(header[2], "1"))
			return first <= cmp.Or(comment.StartLine, comment.Line) && comment.Line < first+count
		}
		hunks := hunkHeader.FindAllStringSubmatch(request.Repo.patchOf(t, comment.Path), -1)
		if comment.StartLine >= comment.Line || !slices.ContainsFunc(hunks, holdsComment) {
			return unprocessable("Line could not be resolved")
		}
	}
	review.Author = request.Login
	t.reviews = append(t.reviews, review)
	return Reply{Status: http.StatusOK, Body: JSON{"id": len(t.reviews)}}
}

// Reviewers returns the users and the ORG/TEAMs that were asked to review a pull request, sorted.
func (r *Repo) Reviewers(number int) (reviewers []string) {
	r.with(number, func(t *thread) { reviewers = t.reviewers })
	return reviewers
}

// Reviews returns the reviews of a pull request, oldest first.
func (r *Repo) Reviews(number int) (reviews []Review) {
	r.with(number, func(t *thread) { reviews = slices.Clone(t.reviews) })
	return reviews
}

// CommitSuggestions applies all that a review suggests to a branch, as a person's batch does.
func (r *Repo) CommitSuggestions(branch string, review Review) {
	files := map[string]string{}
	lastFirst := func(a, b ReviewComment) int { return b.Line - a.Line }
	for _, comment := range slices.SortedFunc(slices.Values(review.Comments), lastFirst) {
		lines := slices.Collect(strings.Lines(cmp.Or(files[comment.Path], r.File(review.Commit, comment.Path))))
		text := suggestion.FindStringSubmatch(comment.Body)[1]
		lines = slices.Replace(lines, cmp.Or(comment.StartLine, comment.Line)-1, comment.Line, text)
		files[comment.Path] = strings.Join(lines, "")
	}
	r.Commit(branch, files)
}
