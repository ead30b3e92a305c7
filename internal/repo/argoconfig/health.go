package argoconfig

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// check is a Lua health check.
type check struct {
	Script   string `json:"health.lua"`
	OpenLibs bool   `json:"health.lua.useOpenLibs"`
}

// healthChecks reads both spellings of the settings. The key for one kind outranks the older nested one.
func healthChecks(settings map[string]string) map[kube.GroupKind]check {
	checks := map[kube.GroupKind]check{}
	var nested map[string]check
	_ = yaml.Unmarshal([]byte(settings[customizationsKey]), &nested) // What Argo CD can't read holds no check.
	for name, c := range nested {
		checks[groupKind(name, "/")] = c
	}
	for key, value := range settings {
		if name, ok := strings.CutPrefix(key, healthPrefix); ok {
			kind := groupKind(name, "_")
			openLibs := checks[kind].OpenLibs || settings[openLibsPrefix+name] == "true"
			checks[kind] = check{Script: value, OpenLibs: openLibs}
		}
	}
	maps.DeleteFunc(checks, func(_ kube.GroupKind, c check) bool { return strings.TrimSpace(c.Script) == "" })
	return checks
}

func confinedScripts(checks map[kube.GroupKind]check) map[kube.GroupKind]string {
	var scripts map[kube.GroupKind]string
	for kind, c := range checks {
		if c.OpenLibs {
			continue
		}
		if scripts == nil {
			scripts = map[kube.GroupKind]string{}
		}
		scripts[kind] = c.Script
	}
	return scripts
}

func groupKind(name, separator string) kube.GroupKind {
	if group, kind, ok := strings.Cut(name, separator); ok {
		return kube.GroupKind{Group: group, Kind: kind}
	}
	return kube.GroupKind{Kind: name}
}

// probe runs each check to learn what it waits for. It returns a message for each that can't be run.
func (f Finder) probe(
	ctx context.Context, checks map[kube.GroupKind]check, world *model.World, settings *model.ArgoSettings,
) []string {
	application := kube.GroupKind{Group: argo.Group, Kind: "Application"}
	kinds := slices.SortedFunc(maps.Keys(checks), func(a, b kube.GroupKind) int {
		return cmp.Compare(a.String(), b.String())
	})
	var messages []string
	forApplications, found := checks[application]
	for _, kind := range kinds {
		if matches, _ := path.Match(kind.String(), application.String()); matches && !found {
			forApplications, found = checks[kind], true
		}
		if cause := f.failureOf(ctx, kind, checks[kind]); cause != "" {
			if settings.FailingChecks == nil {
				settings.FailingChecks = map[kube.GroupKind]string{}
			}
			settings.FailingChecks[kind] = cause
		}
		if kind == application {
			continue
		}
		f.probeObjects(ctx, kind, checks[kind], world, settings)
		// A check may fail on an object that is barer than any real one, which proves nothing.
		fresh := kube.Fields{
			"apiVersion": kind.Group + "/v1", "kind": kind.Kind,
			"metadata": kube.Fields{"name": "probe", "generation": 1}, "spec": kube.Fields{},
		}
		if statuses, err := f.run(ctx, checks[kind], []kube.Fields{fresh}); err == nil {
			if settings.Holds == nil {
				settings.Holds = map[kube.GroupKind]bool{}
			}
			settings.Holds[kind] = statuses[0] != argo.Healthy
		}
	}
	if found && f.Stated.ApplicationHealthCheck == "" {
		var err error
		if settings.AppHealthCheck, err = f.probeAppCheck(ctx, forApplications, world); err != nil {
			messages = append(messages, fmt.Sprintf(
				"the Application health check can't be run, so what it waits for is unknown; "+
					"state it as argocd.applicationHealthCheck in .syncmend.yaml: %v", err))
		}
	}
	return messages
}

// The states in which a child is shown to the check.
const (
	missing = iota
	progressing
	halfSynced
	failing
	inLastHooks
	states
)

func childIn(state int, child kube.Fields) kube.Fields {
	health := [states]argo.Health{argo.Missing, argo.Progressing, argo.Healthy, argo.Degraded, argo.Healthy}[state]
	sync := [states]argo.SyncStatus{argo.OutOfSync, argo.Synced, argo.OutOfSync, argo.Synced, argo.Synced}[state]
	phase := [states]argo.OperationPhase{argo.Running, argo.Succeeded, argo.Running, argo.Succeeded, argo.Running}[state]
	return kube.Fields{
		"apiVersion": argo.Group + "/v1alpha1", "kind": argo.ApplicationKind,
		"metadata": child["metadata"], "spec": child["spec"],
		"status": kube.Fields{
			"health": kube.Fields{"status": health}, "sync": kube.Fields{"status": sync}, "resources": []any{},
			"operationState": kube.Fields{"phase": phase, "message": "probe"},
		},
	}
}

func (f Finder) probeAppCheck(ctx context.Context, c check, world *model.World) (model.AppHealthCheck, error) {
	var children []kube.Fields
	for _, app := range world.Apps {
		if app.Parent != nil && app.Set == nil {
			spec := app.Object.Body.Map("spec")
			children = append(children, kube.Fields{
				"metadata": app.Object.Body["metadata"],
				"spec": kube.Fields{
					"project": spec["project"], "destination": spec["destination"],
					"syncPolicy": spec["syncPolicy"], "source": kube.Fields{},
				},
			})
		}
	}
	if len(children) == 0 {
		children = []kube.Fields{{
			"metadata": kube.Fields{"name": "probe", "labels": kube.Fields{}, "annotations": kube.Fields{}},
			"spec":     kube.Fields{"syncPolicy": kube.Fields{"automated": kube.Fields{}}},
		}}
	}
	var objects []kube.Fields
	for _, child := range children {
		for state := range states {
			objects = append(objects, childIn(state, child))
		}
	}
	statuses, err := f.run(ctx, c, objects)
	if err != nil {
		return model.AppHealthCheck{}, err
	}
	return appCheckOf(children, statuses), nil
}

// appCheckOf claims of the check only what holds for every child that it waits for.
func appCheckOf(children []kube.Fields, statuses []argo.Health) model.AppHealthCheck {
	result := model.AppHealthCheck{Waits: model.On, NeedsSynced: true, PassesRunning: true, FailsOnDegraded: true}
	waitsForAny := false
	for i, child := range children {
		status := statuses[i*states:]
		if status[missing] == argo.Healthy && status[progressing] == argo.Healthy {
			if result.Exempt == nil {
				result.Exempt = map[string]bool{}
			}
			result.Exempt[child.String("metadata", "name")] = true
			continue
		}
		waitsForAny = true
		result.NeedsSynced = result.NeedsSynced && status[halfSynced] != argo.Healthy
		result.PassesRunning = result.PassesRunning && result.NeedsSynced && status[inLastHooks] == argo.Healthy
		result.FailsOnDegraded = result.FailsOnDegraded && status[failing] == argo.Degraded
	}
	if !waitsForAny {
		return model.AppHealthCheck{Waits: model.Off}
	}
	return result
}

func (f Finder) run(ctx context.Context, c check, objects []kube.Fields) ([]argo.Health, error) {
	encoded, err := json.Marshal(luaRequest{c, objects})
	if err != nil {
		return nil, err
	}
	if encoded, err = f.Runner.Run(ctx, luaJob, encoded); err != nil {
		return nil, err
	}
	var statuses []argo.Health
	err = json.Unmarshal(encoded, &statuses)
	return statuses, err
}
