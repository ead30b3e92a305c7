package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

var (
	// namings are the phrases that can only be followed by an app's name.
	namings = anyOf(
		`https?://[^/\s]+(?:/[\w-]+)?/applications/((?:[a-z0-9-]+/)?`+nameChars+`)`,
		`(?:sync operation of|Failed to sync) application {name}`,
		`Application {name} (?:has degraded|sync is 'Unknown')`,
		`"app(?:lication)?" *: *"([\w./-]+)"`,
	)
	saysOutOfSync = lazy(`(?i)\bout[ -]?of[ -]?sync\b`)
	saysHealth    = lazy(`\b(?:Missing|Degraded|Progressing)\b`)
	saysFailed    = anyOf(`sync operation of application \S+ has failed`, `Failed to sync application`)
	saysWaiting   = anyOf(`waiting for (?:completion of hook|healthy state of)`, `Retrying (?:attempt #|operation)`)
	// eventRow finds the object in a row of `kubectl get events`, and podRow in one of `kubectl get pods`.
	eventRow = lazy(`^(?:([a-z][a-z0-9-]*) )?\S+(?: \(x\d+ over \S+\))? (?:Warning|Normal) \w+ ([A-Za-z]+)/([\w.-]+) `)
	podRow   = lazy(`^(?:([a-z0-9-]+) )?([a-z0-9][a-z0-9.-]*) \d+/\d+ [A-Z]`)
)

// fromText reads free text: pasted logs, and the output of argocd and kubectl.
// named counts the apps that are known already.
func fromText(text string, named int) []model.Evidence {
	statuses, rest := cutCommandOutput(text)
	var all []model.Evidence
	for _, s := range statuses {
		all = append(all, s.evidence())
	}
	rest = clean(rest)
	loose := looseEvidence(rest)
	names := namedApps(rest)
	if named+len(all) > 0 || len(names) == 0 {
		return combine(append(all, loose))
	}
	for _, name := range names {
		var s status
		s.setName(name, nil)
		all = append(all, s.Evidence)
	}
	return combine(append(all, loose))
}

func namedApps(text string) []string {
	var names []string
	text += "\n"
	for _, naming := range namings() {
		for _, match := range naming.findAll(text) {
			if name := text[match[2]:match[3]]; !cutOff(text[match[3]:]) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	// The stock notification names its app twice: bare, and in a link with its namespace.
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.HasSuffix(other, "/"+name) })
	})
}

// looseEvidence reads cleaned text that has no structure.
func looseEvidence(text string) model.Evidence {
	e := model.Evidence{Text: strings.TrimSpace(text), Health: argo.Health(saysHealth().FindString(text))}
	if saysOutOfSync().MatchString(text) {
		e.Sync = argo.OutOfSync
	}
	switch e.RetriesSpent = gaveUp().in(text); {
	case e.RetriesSpent || saysFailed().in(text):
		e.Phase = argo.Failed
	case saysWaiting().in(text):
		e.Phase = argo.Running
	}
	lines := unwrap(text)
	carriers := carriersOf(lines)
	var warnings []model.Symptom
	for i, l := range lines {
		columns := eventRow().FindString(l.text)
		e.SawEvents = e.SawEvents || l.text == "Events:" || columns != ""
		lines[i].text = strings.TrimPrefix(l.text, columns)
		if _, rest, isWarning := strings.Cut(columns, " Warning "); isWarning && len(warnings) < maxSymptoms {
			warnings = append(warnings, unknownWarning(carriers[i], strings.Fields(rest)[0], lines[i].text)...)
		}
	}
	e.Symptoms = Merge(classify(lines, func(i int) kube.Ref { return carriers[i] }), warnings)
	differsAfterSync := e.Sync == argo.OutOfSync && strings.Contains(text, "successfully synced")
	if e.Symptoms == nil && differsAfterSync && e.Health != argo.Missing {
		e.Symptoms = []model.Symptom{perpetualDiff(kube.Ref{})}
	}
	if e.Symptoms == nil {
		e.Symptoms = withoutReason(text)
	}
	return e
}

// unknownWarning keeps the text of an event that no pattern knows, as its object's own reason.
func unknownWarning(about kube.Ref, reason, message string) []model.Symptom {
	if about.Kind == "" || about.Kind == argo.ApplicationKind || Recognise(message, about) != nil {
		return nil
	}
	return []model.Symptom{unready(about, "reports "+reason+": "+message)}
}

var describeCommand = lazy(`\bdescribe ([A-Za-z]+)[ /]`)

// carriersOf gives the object that each line is about: the one in its row, or the one that
// `kubectl describe` is printing.
func carriersOf(lines []line) []kube.Ref {
	carriers := make([]kube.Ref, len(lines))
	var described, kind kube.Ref
	for i, l := range lines {
		key, value, _ := strings.Cut(l.text, ": ")
		switch {
		case key == "Name" && i+1 < len(lines) && strings.HasPrefix(lines[i+1].text, "Namespace:"):
			described = kind
			described.Name = text.Shorten(value, maxName)
			described.Namespace = word(strings.TrimPrefix(lines[i+1].text, "Namespace:"))
		case described.Kind == "" && key == "Node":
			described.Kind = "Pod"
		case described.Kind == "" && key == "Kind":
			named := kindNamed(value)
			described.Group = named.Group
			described.Kind = named.Kind
		case strings.Contains(l.text, "describe "):
			if match := describeCommand().FindStringSubmatch(l.text); match != nil {
				described, kind = kube.Ref{}, kindNamed(match[1])
			}
		}
		if described.Kind != "" && described.Kind != argo.ApplicationKind {
			carriers[i] = described
		}
		if ref := rowObject(l.text); ref.Kind != "" {
			carriers[i] = ref
		}
	}
	return carriers
}

func rowObject(row string) kube.Ref {
	if !strings.Contains(row, "/") {
		return kube.Ref{}
	}
	if match := eventRow().FindStringSubmatch(row); match != nil {
		ref := kindNamed(match[2])
		ref.Namespace = match[1]
		ref.Name = match[3]
		return ref
	}
	if match := podRow().FindStringSubmatch(row); match != nil {
		return kube.Ref{Kind: "Pod", Namespace: match[1], Name: match[2]}
	}
	return kube.Ref{}
}

func submatch(re *regexp.Regexp, text string) string {
	if match := re.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
