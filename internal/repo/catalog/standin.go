package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

// builder turns skeletons into the stand-ins of one release.
type builder struct {
	marks     *strings.Replacer
	release   string
	namespace string
	rules     []facts.Rule
	switches  []string
}

// releaseAction finds the template actions that can be evaluated in a value which the chart passes through tpl.
var releaseAction = regexp.MustCompile(`\{\{-?\s*\$?\.Release\.(Name|Namespace)\s*-?\}\}`)

func newBuilder(sample facts.Sample, outcome facts.Outcome, hints facts.Hints, remote model.Remote) builder {
	// These are the defaults of helm template.
	release, namespace := cmp.Or(remote.Release, "release-name"), cmp.Or(remote.Namespace, "default")
	version := sample.Version
	if groups := pinnedVersion.FindStringSubmatch(remote.Version); groups != nil {
		version = groups[1]
	}
	marks := []string{facts.ReleaseMark, release, facts.NamespaceMark, namespace, facts.VersionMark, facts.Dashed(version)}
	for _, name := range sample.Names {
		marks = append(marks, name.Mark(), name.Stem(release, remote.Values))
	}
	return builder{
		marks:     strings.NewReplacer(marks...),
		release:   release,
		namespace: namespace,
		rules:     outcome.Reachable,
		switches:  hints.Switches,
	}
}

func (b builder) object(skeleton facts.Object, standIn model.StandIn) (*model.Object, error) {
	body := kube.Fields(facts.Manifest(facts.Substitute(skeleton.Body, b.fill)))
	object, err := manifest.FromFields(body, model.Origin{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", skeleton.ID, err)
	}
	standIn.AnnotationsValue = b.annotationsValue(skeleton.ID)
	if isPreSyncHook(body) {
		standIn.Switch = b.switchOf(skeleton.ID)
	}
	object.Size = max(skeleton.Size, object.Size)
	object.StandIn = &standIn
	return object, nil
}

func (b builder) fill(text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	return releaseAction.ReplaceAllStringFunc(b.marks.Replace(text), func(action string) string {
		if strings.Contains(action, "Namespace") {
			return b.namespace
		}
		return b.release
	})
}

// annotationsValue picks, of the values that annotate an object, the one that reaches the fewest others and does
// nothing else.
func (b builder) annotationsValue(id string) []string {
	var best facts.Rule
	for _, rule := range b.rules {
		if !slices.Contains(rule.Annotates, id) || len(rule.Patch)+len(rule.Add)+len(rule.Remove) > 0 {
			continue
		}
		if best.Path == nil || len(rule.Annotates) < len(best.Annotates) {
			best = rule
		}
	}
	return best.Path
}

func (b builder) switchOf(id string) *model.ValueSetting {
	for _, setting := range b.switches {
		valuePath, value := facts.ParseSetting(setting)
		for _, rule := range b.rules {
			if slices.Equal(rule.Path, valuePath) && rule.HoldsFor(value) && rule.Removes(id) {
				return &model.ValueSetting{Path: valuePath, Value: value}
			}
		}
	}
	return nil
}
