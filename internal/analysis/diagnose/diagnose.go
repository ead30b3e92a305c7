package diagnose

import (
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/rules"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// World is one world with its faults, tentative ones included.
type World struct {
	*rules.Pass
	Faults []*model.Fault
	// Healthy holds the apps that the evidence shows to be Synced and Healthy.
	Healthy map[*model.App]bool
}

// Subject is one stuck app that evidence names. The same name may stand for an app in each of several worlds.
type Subject struct {
	Evidence model.Evidence
	Apps     []*model.App
}

// rank orders the faults that might explain an app, the least plausible first.
type rank int

const (
	unexplained rank = iota
	// outsideKind is for a CRD that nothing in the repo provides.
	outsideKind
	healing
	// doubtful is for a deadlock that rests on a need that only an error text can confirm.
	doubtful
	// providerMayBlock is for the fault of a provider that may have long been running.
	providerMayBlock
	// mayLatch is for a race that would leave the app Missing, when the alert doesn't give its health.
	mayLatch
	outsideNamespace
	providerLatches
	latching
	// forgotten is for a project or namespace that is missing from a repo that declares nearly all of them.
	forgotten
	providerBlocks
	blocking
	// certain is for what an error text or the repo shows.
	certain
)

type candidate struct {
	model.Diagnosis
	rank rank
}

func guess(fault *model.Fault, r rank) candidate {
	return candidate{model.Diagnosis{Fault: fault, Confidence: model.Guess}, r}
}

func likely(fault *model.Fault, r rank) candidate {
	return candidate{model.Diagnosis{Fault: fault, Confidence: model.Likely}, r}
}

func shown(fault *model.Fault, by model.Symptom) candidate {
	found := candidate{model.Diagnosis{Fault: fault, Confidence: model.Shown}, certain}
	found.quote(by)
	return found
}

func (c *candidate) quote(symptom model.Symptom) {
	if !strings.Contains(c.Fault.Message, symptom.Text) {
		c.Quotes = append(c.Quotes, symptom.Text)
	}
}

func (c candidate) world() string { return c.Fault.Graph.World.Name }

func byRank(a, b candidate) int { return int(b.rank - a.rank) }

// inquiry is about one app in one world.
type inquiry struct {
	rules.Stuck
	// faults are those that stop the app: its own, and its providers'.
	faults []*model.Fault
}

// Causes returns the diagnoses that explain a subject, the best first.
func Causes(worlds []World, subject Subject) []model.Diagnosis {
	var all []candidate
	for _, world := range worlds {
		for _, app := range subject.Apps {
			if _, here := world.Graph.Nodes[app]; here {
				q := newInquiry(world, app, subject.Evidence)
				for _, found := range q.explain() {
					found.Fault = q.AsLive(found.Fault)
					all = append(all, found)
				}
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, byRank)
	best := all[0].rank
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.rank != best })
	// Of apps of one name in several worlds, the faulty one is meant.
	if at := slices.IndexFunc(all, candidate.JustifiesPatch); at >= 0 {
		faulty := all[at].world()
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.world() != faulty && !c.JustifiesPatch() })
	}
	markAmbiguous(all)
	causes := make([]model.Diagnosis, len(all))
	for i, c := range all {
		causes[i] = c.Diagnosis
	}
	return causes
}

func newInquiry(world World, app *model.App, evidence model.Evidence) *inquiry {
	evidence.App = app.Name
	q := &inquiry{Stuck: rules.Stuck{Pass: world.Pass, App: app, Evidence: evidence, Healthy: world.Healthy}}
	for _, fault := range world.Faults {
		// A healthy app has got past its own faults, so they hold nobody up.
		holdsItUp := fault.Order != nil && slices.Contains(fault.Order.Stalls, app) && !world.Healthy[fault.App]
		if fault.App == app || holdsItUp {
			q.faults = append(q.faults, fault)
		}
	}
	return q
}

// fromTexts explains the error texts that name a cause, and returns the rest.
func (q *inquiry) fromTexts(symptoms []model.Symptom) (found []candidate, vague []model.Symptom) {
	for _, symptom := range symptoms {
		switch confirmed := q.confirmedBy(symptom); {
		case len(confirmed) > 0:
			found = append(found, confirmed...)
		case isVague(symptom):
			vague = append(vague, symptom)
		case q.FollowsFromMaker(symptom):
		default:
			fromText := shown(q.Explain(symptom), symptom)
			fromText.Stale = q.Evidence.Stale
			if q.isOfOlderSync(symptom) && fromText.Fault.Verdict == model.NotOrdering {
				fromText.Advice = "This error is from the sync of an older revision. If Git has been corrected since, " +
					"a new sync is all that it takes."
			}
			found = append(found, fromText)
		}
	}
	if len(found) == 0 {
		return nil, vague
	}
	// An ordering fault goes ahead of the errors that follow from it.
	slices.SortStableFunc(found, func(a, b candidate) int { return b.Fault.Strength() - a.Fault.Strength() })
	if found[0].Fault.Strength() > 0 {
		found = slices.DeleteFunc(found, func(c candidate) bool { return c.Fault.Verdict == model.Unknown })
	}
	return found, vague
}

// isOfOlderSync reports whether a text comes from a sync that failed before the last commit.
func (q *inquiry) isOfOlderSync(symptom model.Symptom) bool {
	return q.Evidence.Stale && q.Evidence.Phase == argo.Failed && q.WasRefused(symptom.Subject)
}

// confirmedBy returns the strongest faults that a symptom confirms.
func (q *inquiry) confirmedBy(symptom model.Symptom) []candidate {
	var confirmed []candidate
	for _, fault := range q.faults {
		isWeaker := len(confirmed) > 0 && fault.Strength() < confirmed[0].Fault.Strength()
		if !isWeaker && q.confirms(symptom, fault) {
			confirmed = append(confirmed, shown(fault, symptom))
		}
	}
	return confirmed
}

// markAmbiguous marks the faults that only some of the worlds with a patchable fault have.
func markAmbiguous(causes []candidate) {
	idsByWorld := map[string][]string{}
	for _, cause := range causes {
		if cause.JustifiesPatch() {
			idsByWorld[cause.world()] = append(idsByWorld[cause.world()], cause.Fault.ID)
		}
	}
	for i, cause := range causes {
		for _, ids := range idsByWorld {
			if cause.JustifiesPatch() && !slices.Contains(ids, cause.Fault.ID) {
				causes[i].Ambiguous = true
				causes[i].Advice = "Several worlds define " + cause.Fault.App.Name + ", and their faults differ. Say which " +
					"one is stuck with --world, or give the whole Application as evidence."
			}
		}
	}
}

// StuckApps is the set of the subjects' apps.
func StuckApps(subjects []Subject) map[*model.App]bool {
	stuck := map[*model.App]bool{}
	for _, subject := range subjects {
		for _, app := range subject.Apps {
			stuck[app] = true
		}
	}
	return stuck
}

// ShowsAppHealthCheck reports whether a parent was seen to wait for a child, which takes such a check.
func ShowsAppHealthCheck(subjects []Subject) bool {
	return slices.ContainsFunc(subjects, func(subject Subject) bool {
		return slices.ContainsFunc(subject.Evidence.Symptoms, func(s model.Symptom) bool {
			return s.Sign == model.SignWaiting && s.Subject.Is(argo.Group, "Application")
		})
	})
}
