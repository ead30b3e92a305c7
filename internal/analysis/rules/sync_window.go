package rules

import (
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

//go:embed pages/sync-window.md
var syncWindowDoc string

const syncWindowID = "sync-window"

func syncWindow() Rule {
	return Rule{ID: syncWindowID, Doc: syncWindowDoc, Inspect: inspectSyncWindow, Topics: []string{syncWindowID}}
}

func inspectSyncWindow(s *Stuck) []Cause {
	e := s.Evidence
	isBlocked := len(s.textsOf(syncWindowID)) > 0
	// After a sync of this very revision, only self-heal would start another.
	hasSynced := e.Phase != "" && !e.Stale && (e.Phase != argo.Succeeded || !s.liveApp().Spec.SelfHeal)
	awaitsSync := e.Sync == argo.OutOfSync && !s.isSyncing() && !hasSynced
	if !isBlocked && !awaitsSync {
		return nil
	}
	project, at := s.projectWithWindows()
	destination := argo.DecodeApplication(s.App.Object.Body).Spec.Destination
	windows := slices.DeleteFunc(slices.Clone(project.SyncWindows), func(w argo.SyncWindow) bool {
		return !w.AppliesTo(s.App.Name, destination)
	})
	now := s.timeSeen()
	closure, isClosed := argo.ClosedAt(windows, now)
	fault := s.ofOperation(syncWindowID, syncWindowID, "a sync window of AppProject "+project.Name+" blocks the sync")
	fault.At = at
	fault.Shared = project.Name
	list := "argocd proj windows list " + escape.Shell(project.Name)
	WithStep(fault, "Wait for the window, or ask the project's owner to lift it. To see the windows", list)
	switch {
	case isClosed && !now.IsZero():
		if closure.ManualSync && !s.App.Automated && !isBlocked {
			return nil
		}
		fault.Message = describeClosure(project.Name, closure)
		fault.Shared += " " + closure.Window.Schedule
		if closure.ManualSync {
			WithStep(fault, "Wait for the window. If the change can't wait, the window allows a sync by hand", s.SyncCommand())
		}
	case isBlocked:
	case now.IsZero() && len(windows) > 0 && e.Health != argo.Missing:
		fault.Verdict = model.Unknown
		fault.Message = "a sync window of AppProject " + project.Name + " may be closed; the evidence gives no time"
		return []Cause{{Fault: fault, Rank: Suspected}}
	default:
		return nil
	}
	return []Cause{{Fault: fault, Rank: Prevents}}
}

// timeSeen is when the evidence was true, or zero.
func (s *Stuck) timeSeen() time.Time {
	if home := s.Snapshot.Home(); home != nil && !home.TakenAt.IsZero() {
		return home.TakenAt
	}
	return s.liveApp().Status.ReconciledAt
}

// projectWithWindows prefers the live project, since a freeze is often added with the argocd command.
func (s *Stuck) projectWithWindows() (argo.Project, model.Anchor) {
	project, at := argo.Project{Name: s.App.Project}, s.settingAnchor("project")
	if inGit := s.Graph.World.Projects().Of(s.App); inGit != nil {
		project, at = inGit.Project, inGit.At
		at.Text = "syncWindows"
	}
	ref := kube.Ref{Group: argo.Group, Kind: argo.AppProjectKind, Name: s.App.Project}
	if live := s.Snapshot.Home().Find(ref, s.argoNamespace()); live != nil && !live.Partial {
		project = argo.DecodeProject(live.Body)
	}
	return project, at
}

func describeClosure(project string, closure argo.Closure) string {
	window := fmt.Sprintf("%q for %s", closure.Window.Schedule, closure.Window.Duration)
	until := closure.Until.Format("2006-01-02 15:04 MST")
	if closure.Window.Kind == argo.DenyWindow {
		return fmt.Sprintf("a deny window of AppProject %s (%s) blocks syncs until %s", project, window, until)
	}
	return fmt.Sprintf("AppProject %s allows syncs only in a window (%s), which next opens at %s", project, window, until)
}
