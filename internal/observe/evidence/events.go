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

// recentEvent is longer than the slowest back-off of a controller, so a fault that lasts has an event within it.
const recentEvent = 20 * time.Minute

// A remark is an event, or Argo CD's health message for an object.
type remark struct {
	// lineage starts with the object that the remark is about.
	lineage []kube.Ref
	text    string
	// lastSeen is zero for what holds now.
	lastSeen time.Time
	routine  bool
}

// withEvents adds to each stuck app the error texts that the snapshot holds about its objects.
func withEvents(apps []model.Evidence, snapshot *model.Snapshot) []model.Evidence {
	if snapshot == nil {
		return apps
	}
	apps = slices.Clone(apps)
	remarks := map[*model.Snapshot][]remark{}
	remarksOn := func(cluster *model.Snapshot) []remark {
		if _, known := remarks[cluster]; !known {
			remarks[cluster] = remarksIn(cluster)
		}
		return remarks[cluster]
	}
	now := snapshot.TakenAt
	if now.IsZero() {
		now = latest(remarksOn(snapshot))
	}
	var whole []stuckApp
	for i := range apps {
		if apps[i].Recovered {
			continue
		}
		if app, seen := snapshot.Application(apps[i].AppNamespace, apps[i].App); seen {
			stuck := stuckApp{Evidence: &apps[i], app: app, now: now}
			stuck.addOwn(remarksOn(snapshot))
			stuck.addObjects(snapshot.At(app.Spec.Destination), remarksOn)
			whole = append(whole, stuck)
		}
	}
	if !snapshot.TakenAt.IsZero() {
		return apps
	}
	unclaimed := unclaimedAmong(remarksOn(snapshot), snapshot)
	for _, stuck := range whole {
		stuck.addNeighbours(unclaimed, whole)
	}
	if whole != nil {
		return apps
	}
	return append(apps, withoutApplication(unclaimed, snapshot)...)
}

// remarksIn leaves out what is said of an object that has since got well, or been replaced.
func remarksIn(cluster *model.Snapshot) []remark {
	var remarks []remark
	for _, object := range cluster.All() {
		if object.HealthMessage != "" && object.Health != argo.Healthy {
			remarks = append(remarks, remark{lineage: Lineage(cluster, object.Ref), text: object.HealthMessage})
		}
		if !object.IsEvent() {
			continue
		}
		event := object.AsEvent()
		if about := cluster.Object(event.About); about != nil && isOver(event, about) {
			continue
		}
		remarks = append(remarks, remark{
			lineage:  Lineage(cluster, event.About),
			text:     event.Message,
			lastSeen: event.LastSeen,
			routine:  object.Body.String("type") == "Normal",
		})
	}
	// The order must not depend on the events' names, which are random.
	slices.SortFunc(remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.lineage[0].String(), b.lineage[0].String()), cmp.Compare(a.text, b.text))
	})
	return remarks
}

func isOver(event model.Event, about *model.LiveObject) bool {
	uid := about.Body.String("metadata", "uid")
	wasReplaced := uid != "" && event.AboutUID != "" && uid != event.AboutUID
	isBound := about.Is("", "PersistentVolumeClaim") && about.Body.String("status", "phase") == "Bound"
	isWellPod := about.Is("", "Pod") && kube.PodIsWell(about.Body)
	return wasReplaced || isBound || isWellPod || about.Health == argo.Healthy || hasOutlived(about, event)
}

func latest(remarks []remark) time.Time {
	var last time.Time
	for _, r := range remarks {
		if r.lastSeen.After(last) {
			last = r.lastSeen
		}
	}
	return last
}

// A stuckApp is an app whose whole Application is at hand.
type stuckApp struct {
	*model.Evidence
	app argo.Application
	now time.Time
}

func (s stuckApp) add(r remark, about kube.Ref) {
	s.Symptoms = Merge(slices.Clip(s.Symptoms), Recognise(r.text, about))
}

func (s stuckApp) inOperation(r remark) bool {
	started := s.app.Status.Operation.StartedAt
	return !started.IsZero() && s.Phase != argo.Succeeded && !r.lastSeen.Before(started)
}

func (s stuckApp) isCurrent(r remark) bool {
	return r.lastSeen.IsZero() || s.now.Sub(r.lastSeen) <= recentEvent || s.inOperation(r)
}

// addOwn reads the Application's own events. They repeat its operations' messages, so older ones tell of faults that
// have passed.
func (s stuckApp) addOwn(remarks []remark) {
	for _, r := range remarks {
		if r.lineage[0] == s.app.Ref() && !r.routine && s.inOperation(r) {
			s.add(r, kube.Ref{})
		}
	}
}

// addObjects counts a remark for the object in Git that it concerns: for a pod, its workload.
func (s stuckApp) addObjects(cluster *model.Snapshot, remarksOn func(*model.Snapshot) []remark) {
	health := map[kube.Ref]argo.Health{}
	for _, resource := range s.app.Status.Objects() {
		health[resource.Ref] = resource.Health
	}
	isOwn := func(ref kube.Ref) bool {
		_, own := health[ref]
		// A child app is diagnosed by itself.
		return own && !ref.Is(argo.Group, argo.ApplicationKind)
	}
	for _, r := range remarksOn(cluster) {
		at := slices.IndexFunc(r.lineage, isOwn)
		if at >= 0 && health[r.lineage[at]] != argo.Healthy && s.isCurrent(r) {
			s.add(r, r.lineage[at])
		}
	}
}

// addNeighbours takes the remarks of no known owner, if no other stuck app deploys to their namespace. They are for
// saved objects, which may lack the link between a pod and the object in Git.
func (s stuckApp) addNeighbours(unclaimed []remark, all []stuckApp) {
	sharesNamespace := func(other stuckApp) bool { return other.Evidence != s.Evidence && other.Namespace == s.Namespace }
	if slices.ContainsFunc(all, sharesNamespace) {
		return
	}
	for _, r := range unclaimed {
		about := r.lineage[0]
		if about.Namespace == s.Namespace && !about.Is(argo.Group, argo.ApplicationKind) && s.isCurrent(r) {
			s.add(r, about)
		}
	}
}

// unclaimedAmong returns the remarks about objects that no Application in the snapshot lists.
func unclaimedAmong(remarks []remark, snapshot *model.Snapshot) []remark {
	if len(remarks) == 0 {
		return nil
	}
	claimed := map[kube.Ref]bool{}
	for _, object := range snapshot.List(argo.Group, argo.ApplicationKind, "") {
		claimed[object.Ref] = true
		for _, resource := range argo.DecodeApplication(object.Body).Status.Objects() {
			claimed[resource.Ref] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(remarks), func(r remark) bool {
		return slices.ContainsFunc(r.lineage, func(ref kube.Ref) bool { return claimed[ref] })
	})
}

// withoutApplication makes evidence of remarks alone. Where no object names its app, the repo has to.
func withoutApplication(remarks []remark, snapshot *model.Snapshot) []model.Evidence {
	var all []model.Evidence
	for _, r := range remarks {
		about := r.lineage[0]
		var s status
		s.Text = word(about.Namespace + " " + about.Name)
		for _, ref := range r.lineage {
			if app := trackingApp(snapshot.Object(ref)); app != "" {
				about = ref
				s.setName(app, "")
				break
			}
		}
		if first := r.lineage[0]; first.Is(argo.Group, argo.ApplicationKind) {
			about = kube.Ref{}
			s.setName(first.Name, first.Namespace)
		}
		if s.Symptoms = Recognise(r.text, about); s.Symptoms != nil {
			all = append(all, s.Evidence)
		}
	}
	return all
}

// trackingApp reads the app's name from Argo CD's tracking annotation.
func trackingApp(object *model.LiveObject) string {
	if object == nil {
		return ""
	}
	app, _, _ := strings.Cut(object.Body.String("metadata", "annotations", "argocd.argoproj.io/tracking-id"), ":")
	return app
}
