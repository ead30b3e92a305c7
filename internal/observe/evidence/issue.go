package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

var (
	alertTitle = lazy("(?i)Argo ?CD unhealthy: +`?([\\w./-]+)`?(?: +\\((\\w*)/(\\w*)\\))?")
	bullet     = lazy("(?im)^ *[-*+] +[*_]*(app|application|sync|health|repo|revision|phase)[*_]*:[*_]* *`?([^`\n]*)")
	hidden     = lazy(`(?s)<!--.*?-->|!\[[^\]\n]*\]\([^)\n]*\)|<img [^>]*>`)
	guideStart = lazy(`(?i)(?:common|possible|typical|usual|likely) (?:root )?(?:causes|reasons)` +
		`|^\W*(?:runbook|troubleshooting)`)
)

// FromIssue is ReadIssue for a caller that needs only the apps.
func FromIssue(title, body string) []model.Evidence { return ReadIssue(title, body).Apps }

// ReadIssue reads an issue or a comment. It passes over HTML comments, and so over our own markers.
func ReadIssue(title, body string) Observed {
	title = redact.Printable(text.Shorten(title, maxWord))
	body = redact.Printable(text.Shorten(body, MaxTextSize))
	found := observeIssue(title, body, 0)
	found.Apps = withEvents(found.Apps, found.Snapshot)
	return found
}

func fromIssue(title, body string, depth int) []model.Evidence {
	found := observeIssue(title, body, depth)
	return withEvents(found.Apps, found.Snapshot)
}

func observeIssue(title, body string, depth int) Observed {
	prose, fences := splitMarkdown(body)
	prose, fences, snapshot := takeObjects(hidden().ReplaceAllString(prose, ""), fences, depth)
	return Observed{Apps: appsOfIssue(title, prose, fences, depth), Snapshot: snapshot}
}

func appsOfIssue(title, prose string, fences []fence, depth int) []model.Evidence {
	if all := fromAlertIssue(title, prose, fences, depth); all != nil {
		return all
	}
	var all []model.Evidence
	if pasted, known, _ := fromDocument(prose, depth+1); known {
		all, prose = pasted, ""
	}
	texts := []string{title, withoutGuidance(prose)}
	for _, f := range fences {
		if pasted, known, _ := fromDocument(f.text, depth+1); known {
			all = append(all, pasted...)
		} else {
			texts = append(texts, f.text)
		}
	}
	return combine(append(all, fromText(strings.Join(texts, "\n\n"), len(all))...))
}

// fromAlertIssue reads the issue that an alert workflow opens. Its prose lists what the fault might be, so only the
// title, the bullets and the JSON fence count.
func fromAlertIssue(title, prose string, fences []fence, depth int) []model.Evidence {
	fields := kube.Fields{}
	for _, match := range slices.Backward(bullet().FindAllStringSubmatch(prose, -1)) {
		fields[strings.ToLower(match[1])] = strings.Trim(match[2], "* ")
	}
	jsonFence := slices.IndexFunc(fences, func(f fence) bool { return f.language == "json" })
	var intro string
	if match := alertTitle().FindStringSubmatch(title); match != nil {
		fields["app"] = match[1]
		fields["health"] = cmp.Or(match[2], fields.String("health"))
		fields["sync"] = cmp.Or(match[3], fields.String("sync"))
	} else if fields["sync"] != nil && fields["health"] != nil && jsonFence >= 0 {
		intro = title + "\n" + prose[:bullet().FindStringIndex(prose)[0]]
	} else {
		return nil
	}
	s := payloadStatus(fields)
	if s.App == "" {
		s.Text = strings.TrimSpace(clean(intro))
	}
	var pasted []model.Evidence
	if jsonFence >= 0 {
		var known bool
		if pasted, known, _ = fromDocument(fences[jsonFence].text, depth+1); !known {
			s.remarks = strings.Split(fences[jsonFence].text, "\n")
		}
	}
	e := s.evidence()
	for _, more := range pasted {
		if !e.Recovered && (more.App == "" || more.App == e.App) {
			absorb(&e, more)
		}
	}
	return []model.Evidence{e}
}

type fence struct{ language, text string }

// splitMarkdown separates fenced blocks from prose, and drops quoted replies.
func splitMarkdown(body string) (prose string, fences []fence) {
	var outside, inside strings.Builder
	var open, language string
	for row := range strings.Lines(body) {
		trimmed := strings.TrimSpace(row)
		info := strings.TrimLeft(trimmed, "`~")
		marks := trimmed[:len(trimmed)-len(info)]
		switch {
		case open != "" && info == "" && strings.HasPrefix(marks, open):
			fences = append(fences, fence{language, inside.String()})
			inside.Reset()
			open = ""
		case open != "":
			inside.WriteString(row)
		case len(marks) >= 3 && !strings.Contains(info, "`"):
			open, language = marks, strings.ToLower(strings.TrimSpace(info))
		case !strings.HasPrefix(trimmed, ">"):
			outside.WriteString(row)
		}
	}
	if open != "" {
		fences = append(fences, fence{language, inside.String()})
	}
	return outside.String(), fences
}

const maxHeading = 80

// withoutGuidance drops a template's list of what the fault might be, from its heading to the end of the list.
func withoutGuidance(prose string) string {
	var kept strings.Builder
	skipping, afterBlank := false, false
	for row := range strings.Lines(prose) {
		trimmed := strings.TrimSpace(row)
		listItem := strings.IndexAny(trimmed, "-*+|0123456789") == 0
		if skipping && afterBlank && trimmed != "" && !listItem {
			skipping = false
		}
		afterBlank = trimmed == ""
		if at := guideStart().FindStringIndex(row[:min(len(row), maxHeading)]); at != nil && !skipping {
			kept.WriteString(row[:at[0]] + "\n")
			skipping = true
		}
		if !skipping {
			kept.WriteString(row)
		}
	}
	return kept.String()
}
