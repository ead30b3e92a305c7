package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// A message is one kind of error text, in all its wordings.
type message struct {
	sign  model.Sign
	topic string
	// subject and missing hold what the kind of message implies; a wording's placeholders add to them.
	subject, missing kube.Ref
	// wordings are regular expressions in which a space also matches a line break. One that ends in .* keeps
	// later messages from matching the rest of its line.
	wordings []string
	// vague messages count only on a line that says nothing more exact.
	vague  bool
	advice string
}

type pattern struct {
	*message
	phrase
}

const (
	nameChars  = `\w(?:[\w.:-]*\w)?`
	groupChars = `[a-z0-9][a-z0-9.-]*`
	kindChars  = `\b[A-Z][A-Za-z0-9]*`
)

// compile expands a wording. Lower-case placeholders name the subject, and upper-case ones what is missing.
func compile(wording string) *regexp.Regexp {
	return regexp.MustCompile(strings.NewReplacer(
		" ", `\s`,
		"{object}", `(?P<kind>`+kindChars+`)(?:\.(?P<group>`+groupChars+`))?\s"(?P<name>[^"\s]+)"`,
		"{task}", `(?P<group>`+groupChars+`)?/(?P<kind>`+kindChars+`)/(?P<name>`+nameChars+`-?)`,
		"{kind}", `(?P<kind>`+kindChars+`)`,
		"{group}", `(?P<group>`+groupChars+`)`,
		"{ns}", `(?P<ns>[a-z0-9-]*)`,
		"{name}", `(?P<name>`+nameChars+`)`,
		"{KIND}", `(?P<KIND>`+kindChars+`)`,
		"{GROUP}", `(?P<GROUP>`+groupChars+`)`,
		"{NS}", `(?P<NS>[a-z0-9-]+)`,
		"{NAME}", `(?P<NAME>`+nameChars+`)`,
		"{any}", `[^\t]{0,600}?`,
	).Replace(wording))
}

// patterns are tried in order, and the first to match a stretch of text has it.
var patterns = sync.OnceValue(func() []pattern {
	var all []pattern
	inOrder := slices.Concat(outages(), lookalikes(), orderingMessages(), podMessages(), applyRefusals(), otherMessages())
	for _, m := range inOrder {
		for _, wording := range m.wordings {
			all = append(all, pattern{&m, newPhrase(wording)})
		}
	}
	return all
})

// symptom reads the placeholders of one match.
func (p pattern) symptom(text string, match []int) model.Symptom {
	s := model.Symptom{Sign: p.sign, Topic: p.topic, Subject: p.subject, Missing: p.missing, Advice: p.advice}
	fields := map[string]*string{
		"group": &s.Subject.Group, "kind": &s.Subject.Kind, "ns": &s.Subject.Namespace, "name": &s.Subject.Name,
		"GROUP": &s.Missing.Group, "KIND": &s.Missing.Kind, "NS": &s.Missing.Namespace, "NAME": &s.Missing.Name,
	}
	for i, placeholder := range p.re.SubexpNames() {
		start, end := match[2*i], match[2*i+1]
		if field := fields[placeholder]; field != nil && start >= 0 && end-start <= maxName && !cutOff(text[end:]) {
			*field = text[start:end]
		}
	}
	return s
}

// cutOff reports whether the text after a name shows that the name lost its end.
func cutOff(after string) bool {
	after = strings.TrimPrefix(after, "-")
	return strings.HasPrefix(after, "…") || strings.HasPrefix(after, "...")
}
