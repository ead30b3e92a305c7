package needs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

type reference struct {
	target kube.Ref
	// late is set when the object turns healthy without the target.
	late bool
	// uses is set when the target's own late needs count too.
	uses bool
	// readsSecretsIn is the namespace whose Secrets the target, a ServiceAccount, must be allowed to read.
	readsSecretsIn string
}

// anyNamespace in a reference stands for a namespace that the controller's own settings choose.
const anyNamespace = "*"

// references reads the objects that a node names, as a controller's description says.
func (c *cluster) references(node *model.Node, described []model.Reference) []reference {
	var found []reference
	root := node.Object.Body
	for _, d := range described {
		for _, at := range placesOf(d, root) {
			target, counts := readReference(d, root, at)
			if !counts {
				continue
			}
			if target.Namespace == anyNamespace {
				target.Namespace = c.namespaceProviding(target, node.App)
			}
			found = append(found, reference{
				target: c.place(target, cmp.Or(node.Ref.Namespace, node.App.Namespace)),
				late:   d.Late, uses: d.Uses, readsSecretsIn: expand(d.ReadsSecretsIn, root, at),
			})
		}
	}
	return found
}

// readReference reads the object that is named at one of a reference's places, and whether it counts.
func readReference(d model.Reference, root kube.Fields, at any) (kube.Ref, bool) {
	read := func(text string) string { return expand(text, root, at) }
	target := kube.Ref{Group: read(d.Group), Kind: read(d.Kind), Namespace: read(d.Namespace), Name: read(d.Name)}
	switchedOn := d.OnlyIf == "" || isTrue(read(d.OnlyIf))
	switchedOff := isTrue(read(d.Unless))
	return target, target.Kind != "" && target.Name != "" && switchedOn && !switchedOff
}

// placesOf returns the values of an object that hold a reference.
func placesOf(described model.Reference, root kube.Fields) []any {
	path := strings.Split(described.At, ".")
	if described.In == "" {
		return selectAll(map[string]any(root), path)
	}
	var places []any
	wanted := expand(described.Named, root, root)
	for _, item := range selectAll(map[string]any(root), strings.Split(described.In, ".")) {
		if wanted != "" && kube.AsFields(item).String("name") == wanted {
			places = append(places, selectAll(item, path)...)
		}
	}
	return places
}

// namespaceProviding finds where an object of this kind and name is provided, if that is in one namespace only.
func (c *cluster) namespaceProviding(target kube.Ref, app *model.App) string {
	var found []string
	for ref := range c.providers {
		if ref.Name == target.Name && ref.Is(target.Group, target.Kind) {
			found = append(found, ref.Namespace)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return app.Namespace
}

// selectAll follows a path in which "key[]" is each item, "*" each value and "**" any depth.
func selectAll(value any, path []string) []any {
	if value == nil {
		return nil
	}
	if len(path) == 0 || path[0] == "" {
		return []any{value}
	}
	var found []any
	switch key, isList := strings.CutSuffix(path[0], "[]"); {
	case key == "**":
		found = selectAll(value, path[1:])
		for _, child := range children(value) {
			found = append(found, selectAll(child, path)...)
		}
	case strings.Contains(key, "*"):
		fields := kube.AsFields(value)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if matches(key, name) {
				found = append(found, selectAll(fields[name], path[1:])...)
			}
		}
	case isList:
		items, _ := kube.AsFields(value)[key].([]any)
		for _, item := range items {
			found = append(found, selectAll(item, path[1:])...)
		}
	default:
		found = selectAll(kube.AsFields(value)[key], path[1:])
	}
	return found
}

func children(value any) []any {
	if items, ok := value.([]any); ok {
		return items
	}
	return selectAll(value, []string{"*"})
}

// expand fills in the {a.b|c} of a text. It gives "" if one of them has no value.
func expand(text string, root kube.Fields, at any) string {
	var out strings.Builder
	for {
		before, rest, more := strings.Cut(text, "{")
		out.WriteString(before)
		if !more {
			return out.String()
		}
		var choices string
		choices, text, _ = strings.Cut(rest, "}")
		value, ok := firstSet(choices, root, at)
		if !ok {
			return ""
		}
		out.WriteString(value)
	}
}

func firstSet(choices string, root kube.Fields, at any) (string, bool) {
	for choice := range strings.SplitSeq(choices, "|") {
		value := at // an empty path is the selected value itself
		switch {
		case strings.HasPrefix(choice, "'"):
			return strings.Trim(choice, "'"), true
		case strings.HasPrefix(choice, "."):
			value = root.Get(strings.Split(choice[1:], ".")...)
		case choice != "":
			value = kube.AsFields(at).Get(strings.Split(choice, ".")...)
		}
		if value != nil && value != "" {
			return fmt.Sprint(value), true
		}
	}
	return "", false
}

func isTrue(text string) bool { return text != "" && text != "false" }
