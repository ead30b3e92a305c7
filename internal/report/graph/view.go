package graph

import (
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// view is one boot as every format draws it. The page's script reads it as JSON, so its parts refer to each other
// by index.
type view struct {
	Lanes  []*lane  `json:"lanes"`
	Boxes  []*box   `json:"boxes"`
	Arrows []*arrow `json:"arrows"`
	Faults []fault  `json:"faults"`
	// Large is set when there are too many lanes to draw them all in full.
	Large bool `json:"large"`
}

// lane is one app.
type lane struct {
	App string `json:"app"`
	// World is empty when there is only one.
	World string `json:"world"`
	// About says what starts the app, and how much of it was seen.
	About string `json:"about"`
	Steps []step `json:"steps"`
	// Verdict is the strongest of the faults that the app has or that hold it up.
	Verdict model.Verdict `json:"verdict"`
	Folded  bool          `json:"folded"`
}

type step struct {
	Name  string `json:"name"`
	Boxes []int  `json:"boxes"`
}

// box is one object as one app applies it.
type box struct {
	Lane  int    `json:"lane"`
	Step  string `json:"step"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Place place  `json:"place"`
	// Verdict is set on the chain of a fault.
	Verdict model.Verdict `json:"verdict"`
	// Hidden is set for an object that says too little about the order to be drawn. It is counted.
	Hidden bool `json:"hidden"`
	// Outside lists the needs that nothing in the repo meets.
	Outside []string `json:"outside,omitempty"`
}

// arrow runs from what waits to what it waits for.
type arrow struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Via is what is needed, when that isn't To itself: the Secret that a controller makes from To, say.
	Via string `json:"via,omitempty"`
	// Soft is set when the need may never stop anything.
	Soft    bool          `json:"soft,omitempty"`
	Verdict model.Verdict `json:"verdict"`
}

type fault struct {
	Verdict model.Verdict `json:"verdict"`
	Rule    string        `json:"rule"`
	Message string        `json:"message"`
	Lane    int           `json:"lane"`
	Place   place         `json:"place"`
	Fix     string        `json:"fix,omitempty"`
}

type place struct {
	Text string `json:"text"`
	URL  string `json:"url,omitempty"`
}

func (b *box) title() string { return b.Kind + " " + b.Name }

func (l *lane) title() string {
	if l.World == "" {
		return l.App
	}
	return l.App + " in " + l.World
}

// shown returns the boxes of a step that are drawn, and the number of the rest.
func (v *view) shown(s step) (boxes []int, rest int) {
	for _, id := range s.Boxes {
		if !v.Boxes[id].Hidden {
			boxes = append(boxes, id)
		}
	}
	return boxes, len(s.Boxes) - len(boxes)
}

func (l *lane) outline() string {
	names := make([]string, len(l.Steps))
	for i, s := range l.Steps {
		names[i] = s.Name
	}
	return strings.Join(names, " > ")
}

// stronger also prefers any verdict to none.
func stronger(a, b model.Verdict) model.Verdict {
	if a == "" || b.Strength() > a.Strength() {
		return b
	}
	return a
}
