package evidence

import (
	"encoding/json"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// withoutFence gives the objects of a text that is one fenced block of them. Any other text stays as it is.
func withoutFence(text string) string {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "```") && !strings.HasPrefix(start, "~~~") {
		return text
	}
	prose, fences := splitMarkdown(text)
	if len(fences) != 1 || strings.TrimSpace(prose) != "" || objectsIn(fences[0].text) == nil {
		return text
	}
	return fences[0].text
}

// objectsIn decodes a text. It gives nil unless there is a Kubernetes object in it.
func objectsIn(text string) []any {
	if documents, _ := decodeDocuments(text); listsIn(documents, 0) != nil {
		return documents
	}
	return nil
}

// takeObjects moves the objects of an issue into a snapshot, and leaves only what tells of apps. Read as text, the
// error of one app's pod would count for any app.
func takeObjects(prose string, fences []fence, depth int) (string, []fence, *model.Snapshot) {
	var all []any
	take := func(text string) string {
		documents := objectsIn(text)
		if documents == nil {
			return text
		}
		all = append(all, documents...)
		others := withoutPlainObjects(documents, nil)
		if apps, _ := fromValues(others, depth+1); len(apps) == 0 {
			return ""
		}
		encoded, _ := json.Marshal(map[string]any{"items": asJSON(others)}) // what JSON can't hold is no evidence
		return string(encoded)
	}
	restOfProse := take(prose)
	var rest []fence
	for _, f := range fences {
		if left := take(f.text); left != "" || f.text == "" {
			rest = append(rest, fence{f.language, left})
		}
	}
	snapshot, _ := snapshotIn(all) // the rest of an issue counts without a damaged snapshot
	return restOfProse, rest, snapshot
}
