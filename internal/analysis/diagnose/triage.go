package diagnose

import (
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// Triage diagnoses the subjects and gives each cause once, those that are only guessed last. An app that only waits for
// another is listed under that app's cause, for which all the stuck apps are searched.
func Triage(worlds []World, subjects, stuck []Subject) []model.Diagnosis {
	t := triage{
		worlds: worlds, stuck: stuck,
		first: map[subjectKey]*model.Diagnosis{}, known: map[causeKey]*model.Diagnosis{},
	}
	for _, subject := range subjects {
		t.diagnose(subject)
	}
	slices.SortStableFunc(t.causes, func(a, b *model.Diagnosis) int {
		return int(min(b.Confidence, model.Likely) - min(a.Confidence, model.Likely))
	})
	causes := make([]model.Diagnosis, len(t.causes))
	for i, cause := range t.causes {
		causes[i] = *cause
	}
	return causes
}

type (
	// subjectKey tells subjects apart, since one app of the repo may stand for several on the cluster.
	subjectKey struct {
		app                      *model.App
		name, namespace, cluster string
	}
	causeKey struct{ world, rule, cause string }
)

type triage struct {
	worlds []World
	stuck  []Subject
	causes []*model.Diagnosis
	// first holds each subject's first cause. It is nil while that is being found, which ends a cycle of apps.
	first map[subjectKey]*model.Diagnosis
	known map[causeKey]*model.Diagnosis
}

func (t *triage) diagnose(subject Subject) *model.Diagnosis {
	e := subject.Evidence
	key := subjectKey{subject.Apps[0], e.App, e.AppNamespace, e.Cluster}
	if first, isBegun := t.first[key]; isBegun {
		return first
	}
	t.first[key] = nil
	for _, found := range Causes(t.worlds, subject) {
		if cause := t.add(found, e); t.first[key] == nil {
			t.first[key] = cause
		}
	}
	return t.first[key]
}

// add lists a diagnosis, or joins it to the cause that it comes down to.
func (t *triage) add(found model.Diagnosis, e model.Evidence) *model.Diagnosis {
	fault := found.Fault
	if root := t.causeOf(fault.HeldBy); root != nil {
		isNew := !slices.ContainsFunc(root.Absorbed, func(other *model.Fault) bool { return other.App == fault.App })
		if isNew && e.Phase == argo.Failed {
			root.Advice += " App " + fault.App.Name + " gave up waiting for this one, and must be synced after it."
		}
		root.Absorbed = slices.Concat(root.Absorbed, []*model.Fault{fault}, found.Absorbed)
		root.Quotes = append(root.Quotes, fault.Message)
		return root
	}
	// A fault that can be patched is merged later, together with those that no evidence shows.
	isOnlyAdvised := fault.Order == nil || fault.Shared != ""
	if isOnlyAdvised && !fault.Curable && !fault.Refused {
		world := fault.Graph.World.Name
		keys := []causeKey{{world, fault.Rule, fault.App.Name + " " + fault.ID}}
		if fault.Shared != "" {
			keys = append(keys, causeKey{world, fault.Rule, fault.Shared})
		}
		for _, key := range keys {
			if same := t.known[key]; same != nil {
				join(same, found)
				return same
			}
		}
		for _, key := range keys {
			t.known[key] = &found
		}
	}
	t.causes = append(t.causes, &found)
	return &found
}

func (t *triage) causeOf(app *model.App) *model.Diagnosis {
	for _, subject := range t.stuck {
		if app != nil && slices.Contains(subject.Apps, app) {
			return t.diagnose(subject)
		}
	}
	return nil
}

func join(cause *model.Diagnosis, same model.Diagnosis) {
	cause.Absorbed = append(cause.Absorbed, same.Fault)
	if same.Fault.Message != cause.Fault.Message {
		cause.Quotes = append(cause.Quotes, same.Fault.Message)
		return
	}
	cause.Quotes = append(cause.Quotes, same.Quotes...)
}

// IsDormant reports whether a fault of the cold boot is one that the running cluster has got past.
func IsDormant(worlds []World, stuck []Subject, fault *model.Fault) bool {
	at := slices.IndexFunc(worlds, func(world World) bool { return world.Graph == fault.Graph })
	if fault.Order == nil || fault.Verdict == model.Heals || at < 0 {
		return false
	}
	for _, subject := range stuck {
		if slices.Contains(subject.Apps, fault.App) {
			return !newInquiry(worlds[at], fault.App, subject.Evidence).Survives(fault.Order)
		}
	}
	return worlds[at].Healthy[fault.App]
}
