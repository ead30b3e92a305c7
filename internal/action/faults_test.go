package action_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/syncmend/syncmend/internal/forge/github/githubtest"
)

// story is one change that the bot makes on GitHub.
type story struct {
	// prepare leads up to it, and returns the job that makes it.
	prepare func(*world) func() *job
	status  int
	verify  func(*world)
}

func stories() map[string]story {
	afterOpening := func(change func(*world)) func(*world) func() *job {
		return func(w *world) func() *job {
			w.dispatch("shop").gives("opened")
			change(w)
			return func() *job { return w.push() }
		}
	}
	return map[string]story{
		"open": {
			prepare: func(w *world) func() *job {
				issue := w.alertIssue("shop")
				return func() *job { return w.label(issue) }
			},
			verify: func(w *world) {
				w.contains("the body", w.theFix().Body, "For #1.")
				w.theComment(1, "#2 has a fix")
			},
		},
		"rebuild": {
			prepare: afterOpening((*world).conflict),
			verify: func(w *world) {
				pull := w.pulls(1)[0]
				w.contains("the body", pull.Body, w.repo.Head("main"))
				if w.repo.MergeCommit("main", pull.Head) == "" || w.repo.Git("diff", "main", pull.Head) == "" || len(w.repo.Comments(1)) > 0 {
					w.Error("the branch conflicts, is empty, or was taken for a person's")
				}
			},
		},
		"close": {
			prepare: afterOpening((*world).cure),
			verify: func(w *world) {
				if w.theComment(1, "no longer finds"); !w.pulls(1)[0].Closed {
					w.Error("it is still open")
				}
			},
		},
		"check": {
			prepare: func(w *world) func() *job {
				w.cure()
				commit := w.propose(files{"shop/job.yaml": deadlockedHook})
				return func() *job { return w.check(commit) }
			},
			status: 1,
			verify: func(w *world) { w.theComment(1, "adds 1 fault") },
		},
	}
}

// One run meets the fault at each of its calls, which covers each call in turn.
func TestEveryCallMayFailOnce(t *testing.T) {
	now := http.Header{"Retry-After": {"0"}}
	for name, story := range stories() {
		for kind, fault := range map[string]githubtest.Fault{
			"403": {Status: 403, Header: now}, "429": {Status: 429, Header: now}, "500": {Status: 500},
			"502 after the change": {Status: 502, Applied: true}, "a cut connection": {Drop: true, Applied: true},
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				w := newWorld(t)
				job := story.prepare(w)()
				var failed sync.Map
				w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
					if _, again := failed.LoadOrStore(call.String()+call.Body, true); again {
						failed.Delete(call.String() + call.Body)
						return githubtest.Fault{}
					}
					return fault
				})
				job.ends(story.status)
				story.verify(w)
			})
		}
	}
}

func TestTheNextRunFinishesWhatACrashLeft(t *testing.T) {
	for name, story := range stories() {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			whole := story.prepare(w)()
			w.github.Intercept(nil)
			whole.ends(story.status)
			story.verify(w)
			// A read changes nothing, so a crash after each write leaves every state that a crash can leave.
			writes := w.github.Writes()
			if len(writes) == 0 {
				t.Fatal("the story changes nothing")
			}
			for _, write := range writes {
				t.Run(fmt.Sprint("after call ", write.Index), func(t *testing.T) { crashAndResume(newSerialWorld(t), story, write.Index) })
			}
		})
	}
}

func crashAndResume(w *world, story story, index int) {
	run := story.prepare(w)
	crashing, started := run(), make(chan struct{})
	w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
		if call.Index != index {
			return githubtest.Fault{}
		}
		return githubtest.Fault{Drop: true, Applied: true, Then: func() { <-started; _ = crashing.command.Process.Kill() }}
	})
	crashing.start()
	close(started)
	crashing.ends(-1)
	w.github.Intercept(nil)
	run().ends(story.status)
	story.verify(w)
}

// Each run gets one call further before GitHub stops answering for an hour.
func TestAnOutageAtEachCallFailsTheJobAndDoesNoDamage(t *testing.T) {
	w := newWorld(t)
	story := stories()["open"]
	run := story.prepare(w)
	for index := 0; ; index++ {
		w.github.Intercept(func(call githubtest.Call) githubtest.Fault {
			if call.Index < index {
				return githubtest.Fault{}
			}
			return githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}
		})
		job := run().start()
		if _ = job.command.Wait(); len(w.github.Calls()) <= index {
			job.ends(0)
			break
		}
		job.ends(2, "rate limit is spent until")
	}
	story.verify(w)
}
