package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// A status is what any structured shape says about one app, before conclusions are drawn from it.
type status struct {
	// Evidence holds the fields that are copied as they are.
	model.Evidence
	// compared are the revisions that the app is compared with, and synced those of its last operation.
	compared, synced []string
	sourceChanged    bool
	manual           bool
	generated        bool
	dryRun           bool
	started          time.Time
	message          string
	// remarks are texts that may or may not be errors.
	remarks    []string
	conditions []condition
	results    []resource
	resources  []resource
}

type condition struct{ kind, message string }

// A resource is an entry of status.resources or of the sync result.
type resource struct {
	kube.Ref
	// status also holds the codes of a sync result, such as SyncFailed.
	status  argo.SyncStatus
	health  argo.Health
	phase   argo.OperationPhase
	message string
	hook    bool
	// extra is set for an object that is no longer in Git.
	extra bool
}

// syncFailed is the result of an object that couldn't be applied.
const syncFailed = "SyncFailed"

func failed(phase argo.OperationPhase) bool { return phase == argo.Failed || phase == argo.Errored }
func active(phase argo.OperationPhase) bool {
	return phase == argo.Running || phase == argo.Terminating
}

func (s status) evidence() model.Evidence {
	s.Stale = s.Phase != "" && (s.sourceChanged || differ(s.compared, s.synced))
	s.Revision = cmp.Or(commitAmong(s.synced), commitAmong(s.compared))
	s.Recovered = s.Recovered || s.Sync == argo.Synced && s.Health == argo.Healthy && !active(s.Phase) && (s.Stale || !failed(s.Phase))
	s.results = s.withScopes(s.results)
	s.Live, s.OutOfSync = s.objects()
	if s.Recovered {
		return s.Evidence
	}
	s.RetriesSpent = !active(s.Phase) && slices.ContainsFunc(s.texts(), gaveUp().in)
	s.Symptoms = s.reported()
	s.Symptoms = Merge(s.Symptoms, s.implied())
	if len(s.Symptoms) == 0 {
		s.Symptoms = withoutReason(strings.Join(s.texts(), "\n"))
	}
	return s.Evidence
}

func (s status) texts() []string {
	texts := append([]string{s.message}, s.remarks...)
	for _, c := range s.conditions {
		texts = append(texts, c.message)
	}
	return texts
}

// differ compares two lists of revisions, either of which may be abbreviated or unknown.
func differ(a, b []string) bool {
	same := func(a, b string) bool {
		return a == b || isCommit(a) && isCommit(b) && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
	}
	return len(a) > 0 && len(b) > 0 && !slices.EqualFunc(a, b, same)
}

func isCommit(revision string) bool {
	return len(revision) >= 7 && strings.Trim(revision, "0123456789abcdef") == ""
}

// commitAmong prefers a commit to the chart versions of an app's other sources.
func commitAmong(revisions []string) string {
	if i := slices.IndexFunc(revisions, isCommit); i >= 0 {
		return revisions[i]
	}
	return cmp.Or(revisions...)
}

// withScopes takes the namespace off the results that status.resources shows to be cluster-scoped.
func (s status) withScopes(results []resource) []resource {
	listed := s.listed()
	for i, r := range results {
		r.Namespace = ""
		if _, global := listed[r.Ref]; global || clusterScoped(r.Kind) {
			results[i] = r
		}
	}
	return results
}

func (s status) listed() map[kube.Ref]resource {
	listed := make(map[kube.Ref]resource, len(s.resources))
	for _, r := range s.resources {
		listed[r.Ref] = r
	}
	return listed
}

// objects leaves hooks out: they are deleted and made again, so that one existed proves nothing.
func (s status) objects() (live, differing []kube.Ref) {
	seen := map[kube.Ref]bool{}
	add := func(ref kube.Ref) {
		if !seen[ref] {
			seen[ref] = true
			live = append(live, ref)
		}
	}
	for _, r := range s.resources {
		if r.hook {
			continue
		}
		if r.status == argo.OutOfSync {
			differing = append(differing, r.Ref)
		}
		if r.health != argo.Missing && (r.status == argo.Synced || r.extra || r.health != "" && r.health != argo.HealthUnknown) {
			add(r.Ref)
		}
	}
	// What an operation applied may have been deleted since, unless that operation is recent or the app agrees.
	doubtful := s.Stale || s.Health == argo.Missing && !active(s.Phase)
	listed := s.listed()
	for _, r := range s.results {
		now, isListed := listed[r.Ref]
		gone := now.health == argo.Missing || doubtful && (isListed || r.Kind != "Namespace")
		if r.status == argo.Synced && !r.hook && !s.dryRun && !gone {
			add(r.Ref)
		}
	}
	return live, differing
}

// reported classifies the status's texts, the most trustworthy first.
func (s status) reported() []model.Symptom {
	var list []model.Symptom
	for _, r := range s.results {
		if len(list) < maxSymptoms {
			list = Merge(list, s.resultSymptoms(r))
		}
	}
	if failed(s.Phase) || strings.Contains(s.message, "Retrying attempt") {
		list = Merge(list, failures(s.message, kube.Ref{}))
	} else {
		list = Merge(list, Recognise(s.message, kube.Ref{}))
	}
	list = Merge(list, s.waits())
	for _, c := range s.conditions {
		list = Merge(list, c.symptoms())
	}
	for _, r := range s.resources {
		if r.health == argo.Degraded {
			list = Merge(list, unhealthy(r))
		} else if r.health != argo.Healthy {
			list = Merge(list, Recognise(r.message, r.Ref))
		}
	}
	for _, remark := range s.remarks {
		list = Merge(list, Recognise(remark, kube.Ref{}))
	}
	return list
}

func (s status) resultSymptoms(r resource) []model.Symptom {
	switch {
	case r.status == syncFailed:
		return failures(r.message, r.Ref)
	case failed(r.phase):
		return unhealthy(r)
	case r.phase == argo.Running && active(s.Phase), r.status == "PruneSkipped" && s.Sync != argo.Synced:
		return Recognise(r.message, r.Ref)
	}
	return nil
}

// unhealthy reads an object that was applied and then failed. Its message may still be that of the apply.
func unhealthy(r resource) []model.Symptom {
	if symptoms := Recognise(r.message, r.Ref); symptoms != nil {
		return symptoms
	}
	text := r.String() + " is Degraded"
	if r.hook {
		text = "hook " + r.String() + " failed"
	}
	if r.message != "" && !applied().MatchString(r.message) {
		text += ": " + oneLine(clean(r.message))
	}
	return []model.Symptom{{
		Sign: model.SignDeadline, Topic: "degraded", Subject: r.Ref, Text: shorten(text, maxSymptomText),
		Advice: "The object was applied and then failed. Its own status and events say why.",
	}}
}

var applied = lazy(`\S+/\S+ (?:created|configured|unchanged|replaced|serverside-applied)\.?$`)

// waits lists all that a running sync waits for, since its message names only the first.
func (s status) waits() []model.Symptom {
	if !active(s.Phase) || s.message != "" && !strings.HasPrefix(s.message, "waiting for") {
		return nil
	}
	var list []model.Symptom
	listed := s.listed()
	for _, r := range s.results {
		// A namespace made by CreateNamespace stays Running for ever without holding anything.
		if r.phase != argo.Running || r.status != argo.Synced || r.Kind == "Namespace" || listed[r.Ref].health == argo.Healthy {
			continue
		}
		topic, text := topicWaitingWave, "waiting for healthy state of "
		if r.hook {
			topic, text = topicWaitingHook, "waiting for completion of hook "
		}
		list = append(list, model.Symptom{
			Sign: model.SignWaiting, Topic: topic, Subject: r.Ref, Text: text + r.Group + "/" + r.Kind + "/" + r.Name, Advice: adviceWaiting,
		})
	}
	return list
}

func (c condition) symptoms() []model.Symptom {
	switch {
	case c.kind == "DeletionError":
		return []model.Symptom{{Sign: model.SignNotOrdering, Topic: topicDeletion, Text: shorten(oneLine(clean(c.message)), maxSymptomText), Advice: adviceDeletion}}
	case strings.HasSuffix(c.kind, "Error"):
		return failures(c.message, kube.Ref{})
	}
	return Recognise(c.message, kube.Ref{})
}
