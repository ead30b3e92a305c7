package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// mayBeShared reports whether a render may go into a cache that others read. It errs on the side of no.
func mayBeShared(planned *task, made rendered) bool {
	// What is outside the work tree may have taken credentials to get.
	seen, err := decodeSeen(made.encoded)
	readsElsewhere := len(made.fetched) > 0 || slices.ContainsFunc(seen, func(s job.Seen) bool { return s.Dir != "" })
	mayQuoteValues := len(made.Gaps) > 0 || len(made.Refusals) > 0
	if err != nil || readsElsewhere || !planned.Repo.WorkTree || mayQuoteValues {
		return false
	}
	return !slices.ContainsFunc(made.Objects, mayHoldSecret)
}

// secretKind finds a Secret's manifest inside a text, as YAML or as JSON.
var secretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?\w*Secret\b`)

func mayHoldSecret(object *model.Object) bool {
	// An Application's values and patches can make a Secret under any name.
	isApp := object.Is(argo.Group, argo.ApplicationKind) || object.Is(argo.Group, argo.ApplicationSetKind)
	return isApp || holdsSecret("", map[string]any(object.Body))
}

func holdsSecret(key string, value any) bool {
	switch v := value.(type) {
	case string:
		line := key + ": " + v
		return secretKind.MatchString(v) || redact.Text(line) != line
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holdsSecret(key, item) })
	case map[string]any:
		kind, _ := v["kind"].(string)
		name, _ := v["name"].(string)
		hasData := v["data"] != nil || v["stringData"] != nil
		if kind == "SopsSecret" || (strings.HasSuffix(kind, "Secret") && hasData) || holdsSecret(name, v["value"]) {
			return true
		}
		for field, item := range v {
			// The value was checked under its name.
			if field != "value" && holdsSecret(field, item) {
				return true
			}
		}
	}
	return false
}
