package evidence

import (
	"fmt"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// maxWord bounds a value that should be short, such as a name or a URL.
const maxWord = 2048

// word reads a short value, and redacts it. A template that found nothing writes a placeholder, which is no value.
func word(value any) string {
	var written string
	switch v := value.(type) {
	case string:
		written = v
	case int, int64, uint64, float64:
		written = fmt.Sprint(v)
	}
	// Most values are plain names, and redacting is slow.
	notInName := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' }
	if strings.ContainsFunc(written, notInName) {
		written = oneLine(redact.Text(written))
	}
	switch written {
	case "<no value>", "&lt;no value&gt;", "<nil>", "<none>", "null":
		return ""
	}
	return text.Shorten(written, maxWord)
}

// words applies word to each value, and leaves out those that are none.
func words[T any](values []T) []string {
	var all []string
	for _, value := range values {
		if w := word(value); w != "" {
			all = append(all, w)
		}
	}
	return all
}

// revisions reads the revisions, or else the revision, of a payload or a table's row.
func revisions(doc kube.Fields) []string {
	for _, key := range []string{"revisions", "revision"} {
		values, isList := doc[key].([]any)
		if !isList {
			values = []any{doc[key]}
		}
		if all := words(values); all != nil {
			return all
		}
	}
	return nil
}

func refOf(r kube.Fields) kube.Ref {
	return kube.Ref{
		Group: word(r["group"]), Kind: word(r["kind"]), Namespace: word(r["namespace"]), Name: word(r["name"]),
	}
}

func redactedRef(r kube.Ref) kube.Ref {
	return kube.Ref{Group: word(r.Group), Kind: word(r.Kind), Namespace: word(r.Namespace), Name: word(r.Name)}
}

func syncState(value any) argo.SyncStatus {
	return oneOf(value, argo.Synced, argo.OutOfSync, argo.SyncUnknown)
}

func phaseState(value any) argo.OperationPhase {
	return oneOf(value, argo.Running, argo.Succeeded, argo.Failed, argo.Errored, argo.Terminating)
}

func healthState(value any) argo.Health {
	return oneOf(value, argo.Healthy, argo.Progressing, argo.Degraded, argo.Missing, argo.Suspended, argo.HealthUnknown)
}

var decoration = strings.NewReplacer(" ", "", "-", "", "_", "", "`", "", "*", "")

// oneOf returns the state with which a value starts, in Argo CD's spelling.
func oneOf[State ~string](value any, states ...State) State {
	written, _ := value.(string)
	written = strings.ToLower(decoration.Replace(text.Shorten(written, maxName)))
	for _, state := range states {
		if strings.HasPrefix(written, strings.ToLower(string(state))) {
			return state
		}
	}
	return ""
}

func timeOf(value any) time.Time {
	if t, ok := value.(time.Time); ok {
		return t
	}
	written, _ := value.(string)
	t, _ := time.Parse(time.RFC3339, written)
	return t
}
