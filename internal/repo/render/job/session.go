package job

import (
	"errors"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
	"github.com/syncmend/syncmend/internal/source/machine"
)

// WantKind says how something is fetched.
type WantKind string

// The things that can be fetched.
const (
	WantChart WantKind = "chart"
	WantFile  WantKind = "file"
	WantRepo  WantKind = "repo"
)

// Want is something outside the repo that a render needs. A worker fetches nothing: it asks, and is run again.
type Want struct {
	Kind    WantKind
	URL     string
	Chart   string `json:",omitempty"`
	Version string `json:",omitempty"`
}

// Fetched is the answer to a Want.
type Fetched struct {
	Want Want
	// Path is a chart's archive or a repo's folder, and Data a file's bytes.
	Path    string `json:",omitempty"`
	Data    []byte `json:",omitempty"`
	Failure string `json:",omitempty"`
}

// Session is the state of one render.
type Session struct {
	// WorkTree is the scanned folder.
	WorkTree string
	Fetched  []Fetched
	// NoFetching is set when asking would be of no use.
	NoFetching bool
	// StandIns supplies objects for what can't be fetched.
	StandIns func(model.Remote) ([]*model.Object, bool)

	// Wants are the questions that have no answer yet. While there are any, the render's output is thrown away.
	Wants []Want
	// Fault holds what went wrong with the machine. If anything did, the output is no answer.
	Fault machine.Latch

	opened []*Files
	// unopened has no answers, so no checkout ever shows it.
	unopened []Seen
}

// Reads returns the parts of the work tree that the output depends on.
func (s *Session) Reads() source.Reads {
	var reads source.Reads
	for _, files := range s.opened {
		if files.repo.WorkTree {
			reads.Files = append(reads.Files, files.reads.Files...)
			reads.Folders = append(reads.Folders, files.reads.Folders...)
		}
	}
	return reads.Sorted()
}

// Seen returns what the render learnt of each checkout.
func (s *Session) Seen() []Seen {
	all := slices.Clone(s.unopened)
	for _, files := range s.opened {
		answers := string(files.record.answers.Sum(nil))
		all = append(all, Seen{Dir: files.repo.Dir, Questions: files.record.questions, Answers: answers})
	}
	return all
}

// Err returns the fault of the machine that the render met, or nil.
func (s *Session) Err() error {
	for _, files := range s.opened {
		s.Fault.Note(files.tree.Fault())
	}
	return s.Fault.Err()
}

// Fetch returns what was fetched for want, or an *Unseen. A want that is new is noted.
func (s *Session) Fetch(want Want) (Fetched, error) {
	for _, fetched := range s.Fetched {
		if fetched.Want != want {
			continue
		}
		if fetched.Failure != "" {
			return fetched, &Unseen{Reason: fetched.Failure}
		}
		return fetched, nil
	}
	if !s.NoFetching && !slices.Contains(s.Wants, want) {
		s.Wants = append(s.Wants, want)
	}
	return Fetched{}, &Unseen{Reason: "fetching is off"}
}

// Waiting reports whether the render will be run again, so that costly work can be left until then.
func (s *Session) Waiting() bool { return len(s.Wants) > 0 }

// Close releases the folders that the session opened.
func (s *Session) Close() error {
	var errs []error
	for _, files := range s.opened {
		errs = append(errs, files.tree.Close())
	}
	return errors.Join(errs...)
}

// Missing returns the gap for something that couldn't be fetched, and its stand-ins if there are any.
func (s *Session) Missing(remote model.Remote, at model.Location, cause error) Output {
	name := Describe(remote)
	reason := fmt.Sprintf("%s was not fetched: %s", name, Brief(cause.Error()))
	gap := model.Gap{Reason: reason, Location: at, Remote: &remote}
	var out Output
	if s.StandIns != nil && !s.Waiting() {
		var standIns []*model.Object
		standIns, gap.Covered = s.StandIns(remote)
		for _, shared := range standIns {
			object := *shared
			object.Origin = model.Origin{Kind: model.FromCatalog, Remote: name}
			out.Objects = append(out.Objects, &object)
		}
	}
	out.Gaps = []model.Gap{gap}
	return out
}
