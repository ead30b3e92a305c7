package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/guard"
)

const (
	progressiveSyncs = "applicationsetcontroller.enable.progressive.syncs"
	appNamespaces    = "application.namespaces"
)

// harmlessSetting matches the keys of argocd-cm that bear on a sync, and can name no host and run no program.
var harmlessSetting = regexp.MustCompile(`^(application\.|globalProjects$|resource\.(exclusions|inclusions|` +
	`compareoptions|customizations\.(ignoreDifferences|knownTypeFields)\.))`)

// harmlessBuildOption matches the flags of kustomize build that run no program of the repo's.
var harmlessBuildOption = regexp.MustCompile(`--enable-helm\b|--(load-restrictor|reorder)[= ]+\w+`)

func (p *planner) chooseSettings() {
	settings := p.dataOf("argocd-cm")
	maps.DeleteFunc(settings, func(key, _ string) bool { return !harmlessSetting.MatchString(key) })
	options := p.world.Argo.KustomizeBuildOptions
	settings["kustomize.buildOptions"] = strings.Join(harmlessBuildOption.FindAllString(options, -1), " ")
	if dropped := strings.Fields(harmlessBuildOption.ReplaceAllString(options, "")); len(dropped) > 0 {
		p.leaveOut("the build options %s of Kustomize", strings.Join(dropped, " "))
	}
	p.chooseHealthChecks(settings)
	p.Guard.Settings = cluster.WithStockSettings(settings)
	guard.IgnoreRewrites(p.Guard.Settings)

	p.Params = p.dataOf("argocd-cmd-params-cm")
	seesParams := len(p.Params) > 0
	p.Params[cluster.PersistHealth] = "true"
	p.Params[progressiveSyncs] = fmt.Sprint(p.world.Argo.ProgressiveSyncs != model.Off)
	for _, app := range p.Plan.Apps {
		if app.Set != nil && app.Set.Steps > 0 && p.world.Argo.ProgressiveSyncs == model.Unset {
			p.assume("that progressive syncs are on")
		}
		if namespace := landsIn(app); !seesParams && namespace != "" && namespace != p.Namespace {
			p.Params[appNamespaces] = "*"
			p.assume("that Argo CD looks for Applications in every namespace")
		}
	}
}

// dataOf joins the ConfigMaps of a name that the world applies on Argo CD's own cluster.
func (p *planner) dataOf(name string) map[string]string {
	objects := slices.Clone(p.world.Bootstrap)
	for _, app := range p.world.Apps {
		if app.Cluster == argo.InCluster {
			objects = append(objects, app.Objects...)
		}
	}
	data := map[string]string{}
	for _, object := range objects {
		if object.Is("", "ConfigMap") && object.Name == name {
			for key := range object.Body.Map("data") {
				data[key] = object.Body.String("data", key)
			}
		}
	}
	return data
}

func healthKey(kind kube.GroupKind) string {
	return "resource.customizations.health." + strings.TrimPrefix(kind.Group+"_"+kind.Kind, "_")
}

func isOperated(kind kube.GroupKind) bool {
	return !kube.IsBuiltInGroup(kind.Group) && !argo.IsOwnKind(kind)
}

// chooseHealthChecks keeps the repo's checks for the kinds whose status is real here. A check of an operator's kind
// may read any field, so it gives way to one that reads what the fake operator writes.
func (p *planner) chooseHealthChecks(settings map[string]string) {
	own := p.world.Argo.HealthScripts
	for kind, script := range own {
		if !isOperated(kind) && !strings.Contains(kind.String(), "*") {
			settings[healthKey(kind)] = script
		}
	}
	application := kube.GroupKind{Group: argo.Group, Kind: argo.ApplicationKind}
	if check := p.world.Argo.AppHealthCheck; check.Waits == model.On && own[application] == "" {
		settings[healthKey(application)] = fmt.Sprintf(appHealthCheck, check.NeedsSynced, check.FailsOnDegraded)
		p.leaveOut("the repo's own health check for Applications: one that waits for the same stands in")
	}
	for _, node := range p.nodes() {
		kind := node.Ref.GroupKind()
		isChecked := node.HealthChecked || node.MayBeHealthChecked
		switch {
		case !isOperated(kind) || settings[healthKey(kind)] != "":
		case isChecked && !fake.SatisfiesOwnCheck(kind):
			settings[healthKey(kind)] = fake.HealthCheck
			p.Fakes.Annotated = append(p.Fakes.Annotated, kind)
		case !isChecked && p.known.ShipsHealthCheck(kind):
			settings[healthKey(kind)] = `return {status = "Healthy"}`
		}
	}
}

// appHealthCheck takes whether a child must be Synced, and whether a Degraded one fails its parent.
const appHealthCheck = `local status = obj.status or {}
local health = (status.health or {}).status or "Progressing"
local unsynced = %t and (status.sync or {}).status ~= "Synced"
if (health == "Healthy" and unsynced) or (health == "Degraded" and not %t) then health = "Progressing" end
return {status = health}`
