package argotest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// waitLimit only ends a test that has gone wrong, so it allows for a very busy machine.
const waitLimit = 5 * time.Minute

// Eventually repeats an attempt until it succeeds, and fails the test with the last error if it never does.
func (c *Cluster) Eventually(t testing.TB, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(waitLimit)
	for err := attempt(); err != nil; err = attempt() {
		testtool.Must(t, context.Cause(c.Context()))
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", waitLimit, err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (c *Cluster) apply(t testing.TB, object kube.Fields) {
	t.Helper()
	c.Eventually(t, func() error { return c.API.Apply(object) })
}

// Settled holds for an app that is Synced and Healthy, with no operation that is due, runs or has failed.
func Settled(app kube.Fields) bool { return judge.Settled(app) }

// Says holds for an app whose status has a text anywhere in it.
func Says(text string) func(kube.Fields) bool {
	return func(app kube.Fields) bool { return strings.Contains(fmt.Sprint(app["status"]), text) }
}

// Is holds for an app with a value at a dotted path, as in Is("status.operationState.phase", "Failed").
func Is(path, value string) func(kube.Fields) bool {
	return func(app kube.Fields) bool { return fmt.Sprint(app.Get(strings.Split(path, ".")...)) == value }
}

// WaitFor returns an Application, whole, once it exists and all the conditions hold for it.
func (c *Cluster) WaitFor(t testing.TB, name string, conditions ...func(app kube.Fields) bool) kube.Fields {
	t.Helper()
	var app kube.Fields
	c.Eventually(t, func() (err error) {
		if app, err = c.API.Get(kubeapi.Applications, c.Namespace, name); err != nil {
			return err
		}
		for _, holds := range conditions {
			if !holds(app) {
				return fmt.Errorf("still waiting for %s", describe(judge.Describe(app)))
			}
		}
		return nil
	})
	return app
}

// Refresh has Argo CD compare apps with the newest commit, and waits until it has.
func (c *Cluster) Refresh(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := c.API.Annotate(kubeapi.Applications, c.WaitFor(t, name), kubeapi.RefreshAnnotation, "normal")
		testtool.Must(t, err)
	}
	for _, name := range names {
		c.WaitFor(t, name, func(app kube.Fields) bool {
			return app.Get("metadata", "annotations", kubeapi.RefreshAnnotation) == nil
		})
	}
}

// Sync starts a sync once no other runs. It doesn't wait for the end: the last operation's state is gone on return.
func (c *Cluster) Sync(t testing.TB, name string) {
	t.Helper()
	app := c.WaitFor(t, name, func(app kube.Fields) bool { return app["operation"] == nil })
	testtool.Must(t, c.API.Sync(app, nil))
}

// Terminate ends an app's running operation, and waits until it has ended.
func (c *Cluster) Terminate(t testing.TB, name string) {
	t.Helper()
	started := c.WaitFor(t, name).String("status", "operationState", "startedAt")
	c.WaitFor(t, name, func(app kube.Fields) bool {
		operation := app.Map("status", "operationState")
		if app["operation"] == nil || operation.String("startedAt") != started {
			return true
		}
		// The controller may write Running over the request, so it is repeated.
		if operation.String("phase") == "Running" {
			testtool.Must(t, c.API.Terminate(app))
		}
		return false
	})
}

// SpendRetries skips the waits between an app's retries, until its operation has ended.
func (c *Cluster) SpendRetries(t testing.TB, name string) kube.Fields {
	t.Helper()
	return c.WaitFor(t, name, func(app kube.Fields) bool {
		if kubeapi.WaitsToRetry(app) {
			_ = c.API.RetryNow(app) // it loses only to a newer state, which the next look sees
		}
		return app["operation"] == nil && app.Get("status", "operationState") != nil
	})
}

// Judge waits until the cluster's apps have all converged, or are stuck. It skips waits and deadlines on the way, and
// syncs once each app that has no automated sync and was never synced.
func (c *Cluster) Judge(t testing.TB) judge.Result {
	t.Helper()
	result, err := judge.Run(t.Context(), c.Cluster, c.Fakes, judge.Trial{})
	testtool.Must(t, err)
	return result
}

// Summary words a result for a test's log.
func Summary(result judge.Result) string {
	lines := []string{fmt.Sprintf("%s (%s skipped) %s", result.Outcome, result.Skipped.Round(time.Second), result.Reason)}
	for _, app := range result.Apps {
		lines = append(lines, describe(app))
	}
	for _, waiting := range result.Waiting {
		lines = append(lines, waiting...)
	}
	return strings.Join(lines, "\n  ")
}

func describe(app judge.App) string {
	return fmt.Sprintf("%s: %s, %s, operation %q: %s", app.Name, app.Sync, app.Health, app.Phase, app.Message)
}
