package argo

import (
	"time"
	_ "time/tzdata" // a window names its zone, and the machine may have no list of them

	"github.com/robfig/cron/v3"
)

// Closure is a window that forbids an app's syncs at some moment.
type Closure struct {
	// Window is an active deny window, or else the allow window that opens next.
	Window SyncWindow
	// Until is when the deny window ends, or the allow window opens.
	Until time.Time
	// ManualSync is set when a person may sync all the same.
	ManualSync bool
}

// ClosedAt says whether the windows that apply to an app forbid an automated sync. One that doesn't parse is left out.
// It mirrors SyncWindows.CanSync in pkg/apis/application/v1alpha1/types.go of Argo CD 3.6.0.
func ClosedAt(windows []SyncWindow, now time.Time) (closure Closure, isClosed bool) {
	denied, notAllowed := Closure{ManualSync: true}, Closure{ManualSync: true}
	isAllowed := false
	for _, w := range windows {
		start, end, ok := w.nextSpan(now)
		isActive := ok && start.Before(now)
		switch {
		case w.Kind == DenyWindow && isActive:
			denied.ManualSync = denied.ManualSync && w.ManualSync
			if end.After(denied.Until) {
				denied.Window = w
				denied.Until = end
			}
		case w.Kind == AllowWindow && isActive:
			isAllowed = true
		case w.Kind == AllowWindow && ok:
			notAllowed.ManualSync = notAllowed.ManualSync && w.ManualSync
			if notAllowed.Until.IsZero() || start.Before(notAllowed.Until) {
				notAllowed.Window = w
				notAllowed.Until = start
			}
		}
	}
	if !denied.Until.IsZero() {
		return denied, true
	}
	return notAllowed, !isAllowed && !notAllowed.Until.IsZero()
}

// nextSpan is the first time of the window that has not yet ended.
func (w SyncWindow) nextSpan(now time.Time) (start, end time.Time, ok bool) {
	schedule, badSchedule := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(w.Schedule)
	duration, badDuration := time.ParseDuration(w.Duration)
	if badSchedule != nil || badDuration != nil {
		return start, end, false
	}
	zone, err := time.LoadLocation(w.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	start = schedule.Next(now.In(zone).Add(-duration))
	return start, start.Add(duration), !start.IsZero()
}
