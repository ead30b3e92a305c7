package model

import "github.com/syncmend/syncmend/internal/kube"

// Fault is one thing that is wrong with an app. Nothing changes it once a rule has made it.
type Fault struct {
	// ID names the root cause. Baselines and pull requests store it, so it leaves out the changing end of a name.
	ID string
	// ExactID is made like ID, but from whole names. It tells faults apart from one render to the next.
	ExactID string
	// Family, if set, is the same for the faults that one change cures. They are reported as one finding.
	Family string
	// Also are the ids that earlier releases gave this cause.
	Also    []string
	Rule    string
	Verdict Verdict
	Graph   *Graph
	App     *App

	Message string
	// Effect says what happens on a cold boot.
	Effect      string
	Assumptions []string
	// Advice is what a person should do, where the rule knows that as soon as it finds the fault.
	Advice string
	// Next is the one command to run next, if there is one. Advice holds it too.
	Next string

	// Shared names a cause that lies outside the app, such as a credential. Stuck apps that share it get one finding.
	Shared string
	// HeldBy is another app that this one only waits for. If that app's cause is known, it is reported instead.
	HeldBy *App

	// At is the place to show first.
	At Anchor
	// Chain runs from what waits to what it waits for.
	Chain []ChainLink

	// Differences are the fields that keep the app OutOfSync, for a fault of that kind.
	Differences []Difference

	// Order is nil if order is not the problem.
	Order *BrokenOrder
	// Refused is set when the repo alone proves that Argo CD or the API server will refuse the object.
	Refused bool
	// Curable is set when order is not the problem, and a change in Git still cures the fault.
	Curable bool
	// Changes is the cure, where the rule knows it as soon as it finds the fault.
	Changes []Change
}

// Strength ranks a fault as Verdict.Strength does. What is sure to be refused counts as much as what blocks.
func (f *Fault) Strength() int {
	if f.Refused {
		return Blocks.Strength()
	}
	return f.Verdict.Strength()
}

// IsTentative reports whether the fault rests on something unproven, so that only evidence brings it up.
func (f *Fault) IsTentative() bool { return f.Order != nil && f.Order.Tentative }

// RacesWith is the other app that a race waits for, or nil.
func (f *Fault) RacesWith() *App {
	if f.Order == nil || f.Order.Verdict == Blocks || f.Order.ProviderApp() == f.App {
		return nil
	}
	return f.Order.ProviderApp()
}

// Anchor points into the repo without reading it. The engine turns it into a line. The zero value points nowhere.
type Anchor struct {
	// App applies Object.
	App    *App
	Object *Object
	// Path is the field at fault, if there is one.
	Path kube.Path
	// Text is a word on the line to show. It defaults to the last key of Path.
	Text string
	// Setting is how a values file, a kustomization or the Application would write the field. If one does, that line is
	// shown in place of the object's.
	Setting Setting
	// Location, if it is known already, outranks the rest.
	Location Location
}

// Setting is a value as it is written outside its object.
type Setting struct {
	// Key is how the value's key ends, in lower case. Parent, if set, is the key above it.
	Parent, Key, Value string
}

// ApplicationAnchor points to where an app's Application is written.
func ApplicationAnchor(app *App) Anchor {
	if app.Parent == nil {
		return Anchor{App: app, Object: app.Object}
	}
	return Anchor{App: app.Parent, Object: app.Object}
}

// ChainLink is a Link that has no line yet.
type ChainLink struct {
	Link Link
	At   Anchor
}

// Confidence says how well the evidence supports a fault as the cause.
type Confidence int

// The degrees of confidence.
const (
	// Guess: nothing rules the fault out, and nothing speaks for it more than for a cause that we can't see.
	Guess Confidence = iota
	// Likely: the fault would give the reported status.
	Likely
	// Shown: an error text confirms the fault.
	Shown
)

// Diagnosis offers a fault as the cause of a stuck app.
type Diagnosis struct {
	Fault      *Fault
	Confidence Confidence
	// Quotes are the error texts that bear on the fault.
	Quotes []string
	// Advice says what would settle a guess.
	Advice string
	// Stale is set when only an old operation's error shows the fault, which may be long cured.
	Stale bool
	// Ambiguous is set when apps of one name in several worlds have different faults, and any of them may be meant.
	Ambiguous bool
	// Absorbed are the faults of other stuck apps that come down to this one.
	Absorbed []*Fault
}

// JustifiesPatch reports whether the evidence is enough to edit the repo.
func (d Diagnosis) JustifiesPatch() bool {
	needsCure := d.Fault.Strength() > Heals.Strength() || d.Fault.Curable
	return needsCure && d.Confidence >= Likely && !d.Stale
}
