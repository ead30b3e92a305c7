package rules

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/plan"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

func keepLiveValues(_ *Pass, fault *model.Fault) []plan.Plan {
	field := fault.At.Path[len(fault.At.Path)-1].(string)
	return []plan.Plan{plan.Of("keep the live "+field+" of "+fault.At.Object.String(), fault.Changes...)}
}

// toKeepLive lists the changes that bring Git back to the live object. There are none unless that costs the author
// nothing that could be had without deleting the object.
func (c immutableChange) toKeepLive() []model.Change {
	var changes []model.Change
	for _, path := range c.differing() {
		var more []model.Change
		switch field := path.String(); {
		case field == "spec.selector" && c.node.RunsPods():
			more = c.toKeepSelector()
		case field == "spec.storageClassName", field == "spec.volumeName":
			more = c.toKeepBinding(path)
		}
		if len(more) == 0 {
			return nil
		}
		changes = append(changes, more...)
	}
	return changes
}

func (c immutableChange) change(op model.Op, path kube.Path, value any, what string) model.Change {
	return model.Change{
		App: c.node.App, Object: c.node.Object, Op: op, Path: path, Value: value, InPlace: c.node.RunsPods(),
		What: what + " of " + c.node.Ref.String(),
	}
}

// toKeepSelector works while the live selector still selects the new pods, or would with a label that they have lost.
func (c immutableChange) toKeepSelector() []model.Change {
	selectorPath := kube.Path{"spec", "selector", "matchLabels"}
	labelsPath := kube.Path{"spec", "template", "metadata", "labels"}
	body := c.node.Object.Body
	live, written := kube.AsFields(c.live.At(selectorPath)), kube.AsFields(body.At(selectorPath))
	podLabels := kube.AsFields(body.At(labelsPath))
	expressions := []string{"spec", "selector", "matchExpressions"}
	if len(live) == 0 || !reflect.DeepEqual(c.live.List(expressions...), body.List(expressions...)) {
		return nil
	}
	var changes []model.Change
	keepsALabel := false
	for _, key := range slices.Sorted(maps.Keys(live)) {
		value := live.String(key)
		keepsALabel = keepsALabel || podLabels[key] == value
		if podLabels[key] == nil {
			changes = append(changes, c.change(model.Set, labelsPath.With(key), value, "keep label "+key+" on the pods"))
		} else if podLabels[key] != value {
			return nil // the pods were relabelled, and a Service may already select them by the new value
		}
		if written[key] != value {
			changes = append(changes, c.change(model.Set, selectorPath.With(key), value, "keep "+key+" in the selector"))
		}
	}
	if !keepsALabel {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if live[key] == nil {
			changes = append(changes, c.change(model.Remove, selectorPath.With(key), nil, "take "+key+" out of the selector"))
		}
	}
	return changes
}

func (c immutableChange) toKeepBinding(path kube.Path) []model.Change {
	live, _ := c.live.At(path).(string)
	if live == "" || c.live.String("spec", "volumeName") == "" {
		return nil
	}
	change := c.change(model.Set, path, live, "keep the live "+path[1].(string))
	if written, _ := c.node.Object.Body.At(path).(string); written != "" {
		change.SideEffect = "the data stays on " + live + "; moving it to " + written + " takes a new claim and a copy"
	}
	return []model.Change{change}
}

// claimLine matches a line of the diff in the API server's refusal, in Go's syntax or, from Kubernetes 1.34, in JSON.
var claimLine = regexp.MustCompile(`(?:([-+])\s+)?"?(StorageClassName|VolumeName)"?:\s+(?:&?"([\w.-]*)"|nil|null)`)

// claimQuotedIn rebuilds a live claim from the API server's refusal: the manifest, with the values of the diff's old
// side in place of its own.
func claimQuotedIn(text string, manifest kube.Fields) kube.Fields {
	quoted, changed := kube.Fields{}, 0
	for _, match := range claimLine.FindAllStringSubmatch(text, -1) {
		key, value := strings.ToLower(match[2][:1])+match[2][1:], match[3]
		if match[1] != "" {
			changed++
		}
		if value != "" && match[1] != "+" {
			quoted[key] = value
		}
	}
	if changed == 0 || changed != len(changedLine.FindAllString(text, -1)) {
		return nil // the diff is of other fields, or of others too
	}
	return kube.MergePatch(manifest, kube.Fields{"spec": quoted})
}

var changedLine = regexp.MustCompile(`\s[-+]\s`)
