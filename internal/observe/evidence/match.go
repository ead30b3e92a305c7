package evidence

import (
	"slices"
	"strings"
)

var nameToken = lazy(`[A-Za-z0-9](?:[A-Za-z0-9-]|\.[A-Za-z0-9])*`)

// MatchApps returns the known apps that text names in full, in the order in which it first does.
// A name inside a longer one, a host name or a cut-off word is no match.
func MatchApps(text string, known []string) []string {
	if found := matchApps(text, known); found != nil {
		return found
	}
	// A sentence may start with the name. "ArgoCD", though, is the product.
	return matchApps(strings.ToLower(strings.NewReplacer("ArgoCD", "", "Argocd", "", "Argo-CD", "").Replace(text)), known)
}

func matchApps(text string, known []string) []string {
	isKnown := make(map[string]bool, len(known))
	for _, name := range known {
		isKnown[name] = true
	}
	var found []string
	tokens := nameToken().FindAllStringIndex(text, -1)
	for i, token := range tokens {
		name, after := text[token[0]:token[1]], text[token[1]:]
		if !isKnown[name] || slices.Contains(found, name) {
			continue
		}
		qualifiesNext := i+1 < len(tokens) && tokens[i+1][0] == token[1]+1 && strings.ContainsAny(after[:1], "/_") &&
			isKnown[text[tokens[i+1][0]:tokens[i+1][1]]]
		isNamespace := qualifiesNext || strings.HasSuffix(text[:token[0]], " -n ")
		mayBeLonger := cutOff(after) && slices.ContainsFunc(known, func(other string) bool {
			return other != name && strings.HasPrefix(other, name)
		})
		isCommand := name == "argocd" && strings.HasPrefix(after, " app ")
		if !isNamespace && !mayBeLonger && !isCommand {
			found = append(found, name)
		}
	}
	// Argo CD often manages itself, and its name is in nearly every report about another app.
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(name string) bool { return name == "argocd" })
	}
	return found
}
