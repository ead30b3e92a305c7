package appset

import (
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
)

// selector is a label selector. The Kubernetes one refuses values such as URLs and paths, which Argo CD allows.
type selector []requirement

type requirement struct {
	key, operator string
	values        []string
}

func parseSelector(spec kube.Fields) (selector, error) {
	var s selector
	for key, value := range spec.Map("matchLabels") {
		s = append(s, requirement{key, "In", []string{fmt.Sprint(value)}})
	}
	for _, expression := range spec.List("matchExpressions") {
		r := requirement{expression.String("key"), expression.String("operator"), expression.Strings("values")}
		if !slices.Contains([]string{"In", "NotIn", "Exists", "DoesNotExist"}, r.operator) {
			return nil, fmt.Errorf(
				"a selector has the operator %q; the operators are In, NotIn, Exists and DoesNotExist", r.operator)
		}
		s = append(s, r)
	}
	return s, nil
}

// matches gives open labels the benefit of the doubt on a key that they lack.
func (s selector) matches(labels kube.Fields, open bool) bool {
	return !slices.ContainsFunc(s, func(r requirement) bool {
		value, present := labels[r.key].(string)
		return (present || !open) && !r.allows(value, present)
	})
}

func (r requirement) allows(value string, present bool) bool {
	switch r.operator {
	case "In":
		return present && slices.Contains(r.values, value)
	case "NotIn":
		return !present || !slices.Contains(r.values, value)
	}
	return present == (r.operator == "Exists")
}

// implied are labels that a selected cluster can have.
func (s selector) implied() map[string]string {
	labels := map[string]string{}
	for _, r := range s {
		if _, fixed := labels[r.key]; !fixed && r.operator == "In" && len(r.values) > 0 {
			labels[r.key] = r.values[0]
		}
	}
	return labels
}
