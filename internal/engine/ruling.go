package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/locate"
)

// Decision is what a run does about a fault. It is made once, here.
type Decision int

// The decisions.
const (
	// List reports the fault, and no more.
	List Decision = iota
	// Accept is for a fault that the baseline holds.
	Accept
	// Advise is for the cause of a stuck app, when the evidence justifies no edit.
	Advise
	// PatchIfShared is for the causes of apps of one name in several worlds. They are patched if one patch cures all.
	PatchIfShared
	// Patch is for a fault that fails a scan, and that fix sets out to cure.
	Patch
)

// Ruling is one root cause, with what was decided about it.
type Ruling struct {
	model.Diagnosis
	// IsCause is set when the fault explains an app that the evidence names. Without it, Diagnosis has only its Fault.
	IsCause bool
	// Twins are the other faults of the finding: the same one in other apps and worlds, and those of its family.
	Twins    []*model.Fault
	Decision Decision
	Finding  *model.Finding
}

// Faults lists the fault that leads, and then its twins.
func (r *Ruling) Faults() []*model.Fault { return append([]*model.Fault{r.Fault}, r.Twins...) }

// rule drops the ignored faults, merges those with one root cause, and decides on each. The causes come first.
func (s *Session) rule(lines *locate.Locator, causes []model.Diagnosis, others []*model.Fault) []*Ruling {
	type rootCause struct {
		id      string
		verdict model.Verdict
	}
	var rulings []*Ruling
	first := map[rootCause]*Ruling{}
	for _, ruling := range onePerFault(causes, others) {
		key := rootCause{ruling.Fault.ID, ruling.Fault.Verdict}
		switch primary := first[key]; {
		case s.ignores(lines, ruling.Fault):
		case primary != nil:
			primary.Twins = append(primary.Twins, ruling.Fault)
		default:
			first[key] = ruling
			rulings = append(rulings, ruling)
		}
	}
	for _, ruling := range rulings {
		ruling.Decision = s.decide(ruling, s.opts.Evidence != nil || len(causes) > 0)
	}
	rulings = mergeFamilies(rulings)
	for _, ruling := range rulings {
		ruling.Finding = findingOf(lines, ruling)
	}
	return rulings
}

// onePerFault joins what several error texts, or several stuck apps, say about one fault.
func onePerFault(causes []model.Diagnosis, others []*model.Fault) []*Ruling {
	// A diagnosis may reword a fault, and then only its broken order shows that it is the same one.
	identity := func(fault *model.Fault) any {
		if fault.Order != nil {
			return fault.Order
		}
		return fault
	}
	var rulings []*Ruling
	seen := map[any]*Ruling{}
	for _, cause := range causes {
		earlier := seen[identity(cause.Fault)]
		if earlier == nil {
			seen[identity(cause.Fault)] = &Ruling{Diagnosis: cause, IsCause: true}
			rulings = append(rulings, seen[identity(cause.Fault)])
			continue
		}
		quotes := slices.Concat(earlier.Quotes, cause.Quotes)
		absorbed := slices.Concat(earlier.Absorbed, cause.Absorbed)
		if cause.Confidence > earlier.Confidence {
			earlier.Diagnosis = cause
		}
		earlier.Quotes = quotes
		earlier.Absorbed = absorbed
	}
	for _, fault := range others {
		isRenamed := slices.ContainsFunc(causes, func(c model.Diagnosis) bool {
			return slices.Contains(c.Fault.Also, fault.ID)
		})
		if seen[identity(fault)] == nil && !isRenamed {
			rulings = append(rulings, &Ruling{Diagnosis: model.Diagnosis{Fault: fault}})
		}
	}
	return rulings
}

func (s *Session) decide(ruling *Ruling, hasEvidence bool) Decision {
	fault := ruling.Fault
	reachesLevel := fault.Strength() >= cmp.Or(s.opts.Level, s.settings.Level, model.Blocks).Strength()
	if !ruling.IsCause {
		switch {
		case s.accepted.Covers(fault):
			return Accept
		case reachesLevel && !hasEvidence:
			return Patch
		}
		return List
	}
	// Evidence sets its own level. Only a flag raises it, and only for an ordering fault that no error text shows.
	isBelowFlag := s.opts.Level != "" && !reachesLevel && fault.Order != nil && ruling.Confidence != model.Shown
	switch {
	case ruling.Ambiguous:
		return PatchIfShared
	case ruling.JustifiesPatch() && !isBelowFlag:
		return Patch
	}
	return Advise
}

func (s *Session) ignores(lines *locate.Locator, fault *model.Fault) bool {
	fits := func(glob, text string) bool {
		ok, _ := doublestar.Match(glob, text)
		return glob == "" || ok
	}
	return slices.ContainsFunc(s.settings.Ignore, func(ignore config.Ignore) bool {
		file := resolve(lines, fault.At).File
		isInPath := fits(ignore.Path, file) || fits(strings.TrimSuffix(ignore.Path, "/")+"/**", file)
		return fits(ignore.App, fault.App.Name) && fits(ignore.Rule, fault.Rule) && isInPath
	})
}
