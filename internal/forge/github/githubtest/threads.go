package githubtest

import (
	"slices"
	"time"
)

// Pull is a pull request.
type Pull struct {
	Number      int
	Title, Body string
	Head, Base  string
	Author      string
	// Fork is the owner/name of the repository that holds Head, if that is another.
	Fork                  string
	Draft, Closed, Merged bool
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID     int64
	Author string
	Body   string
	// Reaction is the last that was given.
	Reaction string
}

// thread is an issue or a pull request. An issue has no Head.
type thread struct {
	Pull
	comments          []Comment
	locked, deleted   bool
	updated, mergedAt time.Time
	mergeCommit       string
	labels, reviewers []string
	reviews           []Review
}

// AddIssue opens an issue, and returns its number.
func (r *Repo) AddIssue(title, body string) int { return r.AddPull(Pull{Title: title, Body: body}) }

// AddPull adds a pull request as it is given, and returns its number.
func (r *Repo) AddPull(pull Pull) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.addThread(pull).Number
}

func (r *Repo) addThread(pull Pull) *thread {
	pull.Number = len(r.threads) + 1
	r.threads = append(r.threads, &thread{Pull: pull, updated: time.Now()})
	return r.threads[pull.Number-1]
}

// Pulls returns the pull requests of every state, oldest first.
func (r *Repo) Pulls() []Pull {
	r.mu.Lock()
	defer r.mu.Unlock()
	var pulls []Pull
	for _, thread := range r.threads {
		if thread.Head != "" {
			pulls = append(pulls, thread.Pull)
		}
	}
	return pulls
}

// EditPull changes a pull request, as to close or reopen it.
func (r *Repo) EditPull(number int, edit func(*Pull)) {
	r.with(number, func(t *thread) {
		edit(&t.Pull)
		t.updated = time.Now()
	})
}

// Merge merges a pull request into its base, and keeps its branch.
func (r *Repo) Merge(number int) {
	r.with(number, func(t *thread) {
		t.mergeCommit = r.MergeCommit(t.Base, t.Head)
		r.Git("update-ref", "refs/heads/"+t.Base, t.mergeCommit)
		t.mergedAt = time.Now()
		t.updated = t.mergedAt
		t.Closed = true
		t.Merged = true
	})
}

// Age moves all that has happened to an issue or a pull request into the past.
func (r *Repo) Age(number int, by time.Duration) {
	r.with(number, func(t *thread) {
		t.updated = t.updated.Add(-by)
		t.mergedAt = t.mergedAt.Add(-by)
	})
}

// Lock locks an issue's conversation.
func (r *Repo) Lock(number int) { r.with(number, func(t *thread) { t.locked = true }) }

// DeleteIssue deletes an issue.
func (r *Repo) DeleteIssue(number int) { r.with(number, func(t *thread) { t.deleted = true }) }

// AddComment comments on an issue or a pull request, and returns the comment's id.
func (r *Repo) AddComment(number int, author, body string) (id int64) {
	r.with(number, func(t *thread) { id = r.addComment(t, author, body).ID })
	return id
}

func (r *Repo) addComment(t *thread, author, body string) Comment {
	r.lastComment++
	t.comments = append(t.comments, Comment{ID: r.lastComment, Author: author, Body: body})
	return t.comments[len(t.comments)-1]
}

// Comments returns the comments on an issue or a pull request, oldest first.
func (r *Repo) Comments(number int) (comments []Comment) {
	r.with(number, func(t *thread) { comments = slices.Clone(t.comments) })
	return comments
}

func (r *Repo) with(number int, use func(*thread)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if number < 1 || number > len(r.threads) {
		r.server.t.Errorf("%s has no #%d", r.Name, number)
		return
	}
	use(r.threads[number-1])
}
