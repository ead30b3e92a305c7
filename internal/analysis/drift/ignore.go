package drift

import (
	"context"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/itchyny/gojq"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// ignoreRules returns the rules of the app and of argocd-cm that apply to an object.
func (a *App) ignoreRules(ref kube.Ref) []argo.IgnoreDifference {
	matches := func(glob, text string) bool {
		ok, _ := path.Match(glob, text)
		return ok
	}
	rules := slices.Concat(a.spec.IgnoreDifferences, a.settings.IgnoreDifferences)
	return slices.DeleteFunc(rules, func(rule argo.IgnoreDifference) bool {
		isOfKind := matches(rule.Group, ref.Group) && matches(rule.Kind, ref.Kind)
		hasName := rule.Name == "" || rule.Name == ref.Name
		inNamespace := rule.Namespace == "" || rule.Namespace == ref.Namespace
		return !isOfKind || !hasName || !inNamespace
	})
}

func (a *App) ignoresManager(ref kube.Ref, manager string) bool {
	return slices.ContainsFunc(a.ignoreRules(ref), func(rule argo.IgnoreDifference) bool {
		return slices.Contains(rule.ManagedFieldsManagers, manager)
	})
}

// Ignores reports whether a rule in force hides a field of an object, or what a manager writes to it.
func (a *App) Ignores(node *model.Node, field kube.Path, manager string) bool {
	c := &comparison{App: a, node: node}
	return a.ignoresManager(node.Ref, manager) || c.withoutIgnored(node.Object.Body).At(field) == nil
}

// withoutIgnored returns a copy of an object without the fields that the rules name. As in Argo CD, a pointer or an
// expression that fails removes nothing.
func (c *comparison) withoutIgnored(object kube.Fields) kube.Fields {
	data := encode(object)
	for _, rule := range c.ignoreRules(c.node.Ref) {
		for _, pointer := range rule.JSONPointers {
			data = withoutPointer(data, pointer)
		}
		for _, expression := range rule.JQPathExpressions {
			data = withoutExpression(data, expression)
		}
	}
	fields := decode(data)
	if c.settings.IgnoreAggregatedRoles && fields["aggregationRule"] != nil {
		delete(fields, "rules")
	}
	return fields
}

func withoutPointer(data []byte, pointer string) []byte {
	patch, err := jsonpatch.DecodePatch(encode([]any{map[string]any{"op": "remove", "path": pointer}}))
	if err != nil {
		return data
	}
	if patched, err := patch.Apply(data); err == nil {
		return patched
	}
	return data
}

// expressionTimeout is Argo CD's own limit.
const expressionTimeout = time.Second

var (
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\[^(])*"`)
	// buildsValues matches what no path needs, and what could fill the memory within the time limit.
	buildsValues = regexp.MustCompile(`[*+\\@]|(?:^|[^.\w])(?:def|range|repeat|while|until|reduce|foreach|add|join|` +
		`tojson|tostring|implode|setpath|combinations|g?sub)\b|[^=!<>]=[^=]`)
)

func withoutExpression(data []byte, expression string) []byte {
	query, err := gojq.Parse("del(" + expression + ")")
	if err != nil || buildsValues.MatchString(quotedText.ReplaceAllString(expression, `""`)) {
		return data
	}
	ctx, cancel := context.WithTimeout(context.Background(), expressionTimeout)
	defer cancel()
	result, _ := query.RunWithContext(ctx, map[string]any(decode(data))).Next()
	if fields, isObject := result.(map[string]any); isObject {
		return encode(fields)
	}
	return data
}
