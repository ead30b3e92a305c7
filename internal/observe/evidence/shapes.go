package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// maxNesting bounds envelopes within envelopes, such as an issue in an event whose body holds a list.
const maxNesting = 8

// fromValue reads decoded JSON or YAML. known is false when the value has none of the shapes of evidence.
func fromValue(value any, depth int) (alerts []Alert, known bool) {
	if depth > maxNesting {
		return nil, false
	}
	if list, ok := value.([]any); ok {
		known = len(list) == 0
		for _, item := range list {
			more, ok := fromValue(item, depth+1)
			alerts, known = append(alerts, more...), known || ok
		}
		return alerts, known
	}
	doc := kube.AsFields(value)
	if len(doc) == 0 {
		return nil, false
	}
	if statuses := statusesIn(doc); statuses != nil {
		for _, s := range statuses {
			alerts = append(alerts, s.alert())
		}
		return alerts, true
	}
	switch {
	case doc["alerts"] != nil:
		return fromAlertmanager(doc), true
	case doc.Map("labels") != nil && doc["startsAt"] != nil:
		return fromAlertmanager(kube.Fields{"alerts": []any{value}}), true
	case doc.Map("involvedObject") != nil || doc.Map("regarding") != nil:
		return plainAlerts(fromEventDocument(doc)), true
	case doc.String("title") != "" && doc["body"] != nil:
		return plainAlerts(fromIssue(doc.String("title"), doc.String("body"), depth+1)), true
	}
	for _, envelope := range []string{"client_payload", "items", "app", "application", "issue", "inputs", "result"} {
		if alerts, known = fromValue(doc[envelope], depth+1); known {
			return alerts, true
		}
	}
	_, emptyList := doc["items"]
	return nil, emptyList
}

// statusesIn reads the shapes that hold an Application's status, or a piece of it.
func statusesIn(doc kube.Fields) []status {
	kind := doc.String("kind")
	isLogLine := doc["msg"] != nil && doc["level"] != nil
	// The Argo CD API leaves the kind out.
	looksLikeApplication := doc.Map("spec", "destination") != nil || isStatus(doc.Map("status"))
	switch {
	case isLogLine:
		return nil
	case kind == argo.ApplicationSetKind:
		return applicationSet(doc)
	case kind == "" && payloadName(doc) != "":
		return []status{payloadStatus(doc)}
	case kind == argo.ApplicationKind, kind == "" && looksLikeApplication:
		return []status{applicationStatus(doc)}
	case isStatus(doc):
		return []status{applicationStatus(kube.Fields{"status": doc})}
	case doc.String("phase") != "" && (doc["syncResult"] != nil || doc["startedAt"] != nil):
		return []status{applicationStatus(kube.Fields{"status": kube.Fields{"operationState": doc}})}
	}
	condition := argo.Condition{Type: doc.String("type"), Message: doc.String("message")}
	if condition.Message != "" && (condition.IsError() || strings.HasSuffix(condition.Type, "ResourceWarning")) {
		return []status{{conditions: []argo.Condition{condition}}}
	}
	return nil
}

func isStatus(doc kube.Fields) bool {
	return doc.Map("sync") != nil || doc.Map("operationState") != nil
}

// field returns the first of several spellings that a payload has. Users write these templates themselves.
func field(doc kube.Fields, keys ...string) any {
	for _, key := range keys {
		if doc[key] != nil {
			return doc[key]
		}
	}
	return nil
}

// state reads "sync": "OutOfSync" and "sync": {"status": "OutOfSync"} alike.
func state(doc kube.Fields, keys ...string) any {
	value := field(doc, keys...)
	if nested := kube.AsFields(value); nested != nil {
		return nested["status"]
	}
	return value
}

func payloadSync(doc kube.Fields) argo.SyncStatus {
	return syncState(state(doc, "sync", "syncStatus", "sync_status"))
}

func payloadHealth(doc kube.Fields) argo.Health {
	return healthState(state(doc, "health", "healthStatus", "health_status"))
}

func payloadName(doc kube.Fields) string {
	name := word(field(doc, "app", "application", "appName", "app_name"))
	if name == "" && (payloadSync(doc) != "" || payloadHealth(doc) != "" || doc["operationState"] != nil) {
		return word(doc["name"])
	}
	return name
}

// guidance matches the keys whose text was written before the fault, and so says nothing about it.
var guidance = lazy(`(?i)runbook|hint|help|doc|cause|advice|url|link`)

// payloadStatus reads a repository_dispatch payload or a Notifications body. Only the app's name is required.
func payloadStatus(doc kube.Fields) status {
	var s status
	s.setName(payloadName(doc), field(doc, "appNamespace", "app_namespace"))
	s.readSpec(argo.DecodeApplication(kube.Fields{"spec": doc["spec"]}).Spec)
	_, knowsPolicy := doc.Map("spec")["syncPolicy"]
	s.manual = s.manual && knowsPolicy
	s.generated = doc.String("owner") == argo.ApplicationSetKind
	s.Cluster = cmp.Or(s.Cluster, word(field(doc, "cluster", "dest_server")))
	s.Namespace = cmp.Or(s.Namespace, word(doc["dest_namespace"]))
	s.Repo = cmp.Or(word(field(doc, "repo", "repoURL", "repo_url")), s.Repo)
	s.TargetRevision = cmp.Or(s.TargetRevision, word(field(doc, "targetRevision", "target_revision")))
	s.lastHydration = hydrationOf(doc.Map("operationState", "sourceHydrator"))
	s.Sync = payloadSync(doc)
	s.Health = payloadHealth(doc)
	s.compared = revisions(doc)
	_, s.Detailed = doc["operationState"]
	pieces := decodeStatus(doc)
	s.conditions = pieces.Conditions
	// A dispatch takes only ten keys, so our Notifications body has the hydrator's status beside the operation's.
	s.hydration = cmp.Or(pieces.Hydration, decodeStatus(doc.Map("operationState")).Hydration)
	s.readOperation(pieces.Operation)
	failedResults := kube.Fields{"syncResult": kube.Fields{"resources": doc["failed_resources"]}}
	s.readResults(decodeStatus(kube.Fields{"operationState": failedResults}).Operation.Results)
	s.Phase = cmp.Or(s.Phase, phaseState(field(doc, "phase", "operationPhase")))
	s.message = cmp.Or(s.message, doc.String("message"))
	if text := doc.String("error"); word(text) != "" {
		s.conditions = append(s.conditions, argo.Condition{Type: "Error", Message: text})
	}
	if word(s.message) == "" {
		s.message = ""
	}
	for _, key := range slices.Sorted(maps.Keys(doc)) {
		readAlready := key == "message" || key == "error"
		if text := doc.String(key); strings.Contains(text, " ") && !readAlready && !guidance().MatchString(key) {
			s.remarks = append(s.remarks, text)
		}
	}
	s.remarks = append(s.remarks, doc.Strings("conditions")...)
	return s
}

func fromEventDocument(event kube.Fields) []model.Evidence {
	e := model.Evidence{Symptoms: Recognise(cmp.Or(event.String("message"), event.String("note")), EventObject(event))}
	if e.Symptoms == nil {
		return nil
	}
	if object := EventObject(event); object.Is(argo.Group, argo.ApplicationKind) {
		e.App = object.Name
		e.AppNamespace = object.Namespace
	} else {
		e.Text = object.Namespace + " " + object.Name
	}
	return []model.Evidence{e}
}

// proseIn gathers the strings of a document of no known shape, such as a chat message or a log line.
func proseIn(value any, depth int) []string {
	var all []string
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, proseIn(item, depth+1)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if depth < maxNesting && !strings.Contains(key, "runbook") {
				all = append(all, proseIn(v[key], depth+1)...)
			}
		}
	}
	return all
}
