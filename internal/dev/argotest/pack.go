package argotest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// packSize keeps a cluster quick enough that real timeouts play no part.
const packSize = 12

// pack is the repos of one cluster.
type pack struct {
	boots    []Boot
	names    map[string]bool
	settings argoSettings
}

// argoSettings are a repo's own. They matter only to a repo that has some, nests Applications or has ApplicationSets.
type argoSettings struct {
	matter           bool
	settings, params map[string]string
}

func (s argoSettings) suit(other argoSettings) bool {
	same := maps.Equal(s.settings, other.settings) && maps.Equal(s.params, other.params)
	return same || !s.matter || !other.matter
}

func packTogether(boots []Boot, size int) []*pack {
	var alone []*pack
	for _, boot := range boots {
		objects := plainObjects(boot.Files)
		alone = append(alone, &pack{
			boots:    []Boot{boot},
			names:    namesIn(boot.Files, objects),
			settings: settingsIn(boot.Files, objects),
		})
	}
	// Those that are hardest to place go first.
	slices.SortStableFunc(alone, func(a, b *pack) int { return b.demands() - a.demands() })
	var packs []*pack
	for _, next := range alone {
		var emptiest *pack
		for _, each := range packs {
			isEmptier := emptiest == nil || len(each.boots) < len(emptiest.boots)
			if isEmptier && len(each.boots) < size && each.admits(next) {
				emptiest = each
			}
		}
		if emptiest == nil {
			packs = append(packs, next)
			continue
		}
		emptiest.boots = append(emptiest.boots, next.boots...)
		maps.Copy(emptiest.names, next.names)
		if next.settings.matter {
			emptiest.settings = next.settings
		}
	}
	return packs
}

func (p *pack) demands() int {
	if p.settings.matter {
		return 1000 + len(p.names)
	}
	return len(p.names)
}

func (p *pack) admits(other *pack) bool {
	for name := range other.names {
		if p.names[name] {
			return false
		}
	}
	return p.settings.suit(other.settings)
}

var (
	namespaceField = regexp.MustCompile(`\bnamespace: "?([a-z][a-z0-9-]*)`)
	groupField     = regexp.MustCompile(`\b(?:apiVersion|group): "?([a-z0-9-]+\.[a-z0-9.-]+)`)
)

// namesIn lists what a repo may not share with another on its cluster. It reads the text too, for the templates.
func namesIn(files map[string]string, objects []*model.Object) map[string]bool {
	names := map[string]bool{}
	for name, text := range files {
		for _, match := range namespaceField.FindAllStringSubmatch(text, -1) {
			names[match[1]] = true
		}
		for _, match := range groupField.FindAllStringSubmatch(text, -1) {
			if !kube.IsBuiltInGroup(match[1]) && match[1] != argo.Group {
				names[match[1]] = true
			}
		}
		// A set may name its apps after folders.
		if folders := strings.Split(name, "/"); len(folders) > 2 && hasSets(files) {
			names[folders[1]] = true
		}
	}
	delete(names, "argocd")
	for _, object := range objects {
		if rank(object) >= 0 || kube.LooksClusterScoped(object.Kind) || object.Namespace == "argocd" {
			names[object.Name] = true
		}
		for _, generator := range object.Body.List("spec", "generators") {
			for _, element := range generator.List("list", "elements") {
				names[element.String("name")] = true
			}
		}
		for _, webhook := range object.Body.List("webhooks") {
			for _, rule := range webhook.List("rules") {
				for _, resource := range rule.Strings("resources") {
					names["webhook on "+resource] = true
				}
			}
		}
		if object.Kind == "Ingress" {
			names["webhook on ingresses"] = true
		}
	}
	delete(names, "")
	return names
}

func hasSets(files map[string]string) bool {
	isSet := func(text string) bool { return strings.Contains(text, "kind: "+argo.ApplicationSetKind) }
	return slices.ContainsFunc(slices.Collect(maps.Values(files)), isSet)
}

func settingsIn(files map[string]string, objects []*model.Object) argoSettings {
	found := argoSettings{settings: map[string]string{}, params: map[string]string{}}
	own := 0
	for _, object := range objects {
		if rank(object) >= 0 {
			own++
		}
		data := map[string]map[string]string{"argocd-cm": found.settings, "argocd-cmd-params-cm": found.params}[object.Name]
		if data != nil && object.Kind == "ConfigMap" {
			for key := range object.Body.Map("data") {
				data[key] = object.Body.String("data", key)
			}
		}
	}
	found.matter = len(found.settings)+len(found.params) > 0 || hasSets(files) || len(Roots(files)) < own
	return found
}
