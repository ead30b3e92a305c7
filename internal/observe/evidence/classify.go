package evidence

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

const (
	maxName        = 253
	maxSymptomText = 1000
	// maxSymptoms bounds one app's symptoms. Those past it repeat the same fault for more objects.
	maxSymptoms = 200
)

// failures classifies a message that is known to be an error. carrier is the object that reported it, if known.
func failures(text string, carrier kube.Ref) []model.Symptom {
	lines := unwrap(oneLine(clean(text)))
	for i := range lines {
		lines[i].failure = true
	}
	return classify(lines, func(int) kube.Ref { return carrier })
}

// Recognise classifies a message that may be no error at all, such as an event. Unknown text gives nothing.
// carrier is the object that reported it, if known.
func Recognise(text string, carrier kube.Ref) []model.Symptom {
	if text == "" {
		return nil
	}
	return classify(unwrap(oneLine(clean(text))), func(int) kube.Ref { return carrier })
}

// A hit is a symptom with the offset at which it was read.
type hit struct {
	start   int
	symptom model.Symptom
}

// classify finds the symptoms in lines, in their order. carrier gives the object that a line is about.
func classify(lines []line, carrier func(line int) kube.Ref) []model.Symptom {
	text, starts := join(lines)
	lineAt := func(offset int) int { return sort.SearchInts(starts, offset+1) - 1 }

	var hits []hit
	claimed := make([]bool, len(text))
	taken := func(start, end int) bool { return slices.Contains(claimed[start:end], true) }
	for _, vague := range []bool{false, true} {
		for _, p := range patterns() {
			if p.vague != vague {
				continue
			}
			for _, match := range p.findAll(text) {
				first, last := lineAt(match[0]), lineAt(match[1]-1)
				from, to := starts[first], starts[last+1]
				lineIsExplained := vague && taken(from, to)
				if taken(match[0], match[1]) || lineIsExplained {
					continue
				}
				for i := match[0]; i < match[1]; i++ {
					claimed[i] = true
				}
				s := refine(p.symptom(text, match), p, text, match)
				s.Text = excerpt(text[from:to], match[1]-from)
				hits = append(hits, hit{match[0], withCarrier(s, carrier(first))})
			}
		}
	}
	for i, l := range lines {
		isError := l.failure && strings.ContainsFunc(l.text, unicode.IsLetter)
		if isError && len(hits) < maxSymptoms && !taken(starts[i], starts[i+1]) {
			hits = append(hits, hit{starts[i], unrecognised(l.text, carrier(i))})
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.start, b.start) })
	var symptoms []model.Symptom
	for _, h := range hits {
		symptoms = Merge(symptoms, onePerName(h.symptom))
	}
	return symptoms
}

// join returns the lines as one text, with the offset of each and of the end. A tab before each reason stops {any}.
func join(lines []line) (text string, starts []int) {
	var out strings.Builder
	for _, l := range lines {
		starts = append(starts, out.Len())
		if l.failure {
			out.WriteByte('\t')
		}
		out.WriteString(l.text + "\n")
	}
	return out.String(), append(starts, out.Len())
}

// templateDump is the API server's print of a whole pod template, which says nothing and may hold a variable's value.
var templateDump = lazy(`spec\.template: Invalid value: (.*): field is immutable`)

// excerpt shortens a long message from the middle, so that both its subject and the match that ends at end survive.
func excerpt(quote string, end int) string {
	if dump := templateDump().FindStringSubmatchIndex(quote); dump != nil {
		return text.Shorten(oneLine(quote[:dump[2]]+"…"+quote[dump[3]:]), maxSymptomText)
	}
	if end > maxSymptomText {
		tail := strings.ToValidUTF8(quote[end-maxSymptomText/2:min(len(quote), end+maxSymptomText)], "")
		quote = text.Shorten(quote, maxSymptomText/4) + " " + tail
	}
	return text.Shorten(oneLine(text.Shorten(quote, 2*maxSymptomText)), maxSymptomText)
}

func unrecognised(reason string, subject kube.Ref) model.Symptom {
	return model.Symptom{
		Sign: model.SignUnrecognised, Topic: "unrecognised", Subject: subject,
		Text:   text.Shorten(reason, maxSymptomText),
		Advice: "This error is not one that syncmend knows.",
	}
}

// refine settles what a wording alone can't.
func refine(s model.Symptom, p pattern, text string, match []int) model.Symptom {
	switch {
	case s.Sign == model.SignUnknownKind || s.Sign == model.SignUnservedApply:
		s.Subject.Group = s.Missing.Group
		s.Subject.Kind = s.Missing.Kind
		if s.Subject.Kind == "" {
			s.Subject.Group = ""
		}
		// A kind of the same name in another group is no version of this one.
		i := p.re.SubexpIndex("installed")
		otherVersion := i >= 0 && text[match[2*i]:match[2*i+1]] == s.Missing.Group
		// An empty group is one that the message doesn't name.
		inBuiltInGroup := s.Missing.Group != "" && kube.IsBuiltInGroup(s.Missing.Group)
		if otherVersion || inBuiltInGroup {
			s.Sign = model.SignNotOrdering
			s.Topic = topicWrongVersion
			s.Advice = adviceWrongVersion
		}
	case s.Sign == model.SignWebhookDown && match[2*p.re.SubexpIndex("timeout")] >= 0:
		s = model.Symptom{Sign: model.SignNotOrdering, Topic: "webhook-timeout", Advice: adviceWebhookTimeout}
	case s.Topic == "scale-target":
		s.Missing.Kind = kindNamed(s.Missing.Kind).Kind
	case s.Topic == "project-denied":
		s.Advice += " " + projectLine(text[match[0]:match[1]], s.Subject)
	}
	return s
}

// projectLine says which entry an AppProject lacks.
func projectLine(denial string, subject kube.Ref) string {
	switch words := strings.Fields(denial); {
	case subject.Kind != "":
		return "That takes `{group: \"" + subject.Group + "\", kind: " + subject.Kind + "}` " +
			"under clusterResourceWhitelist or namespaceResourceWhitelist, and on neither blacklist."
	case subject.Namespace != "":
		return "That takes an entry with `namespace: " + subject.Namespace + "` under destinations."
	case words[1] == "repo":
		return "That takes the repository's URL under sourceRepos."
	}
	return "That takes the app's server and namespace under destinations."
}

// withCarrier fills in what the object that reported a message tells about it.
func withCarrier(s model.Symptom, carrier kube.Ref) model.Symptom {
	// The subject of a missing key is what lacks it, which is never the pod that reports it.
	mayBeSubject := carrier.Name != "" && s.Topic != topicMissingKey
	if mayBeSubject && within(kube.Ref{Kind: s.Subject.Kind, Name: s.Subject.Name}, carrier) {
		carrier.Namespace = cmp.Or(carrier.Namespace, s.Subject.Namespace)
		carrier.Group = cmp.Or(carrier.Group, s.Subject.Group)
		carrier.Name = withoutHookSuffix(carrier.Name)
		s.Subject = carrier
	}
	if s.Topic == topicMissingKey {
		s.Reader = carrier
	}
	if s.Sign == model.SignUnknownKind && s.Missing.Kind == "" && s.Subject.Kind != "" && within(s.Missing, s.Subject) {
		s.Missing = kube.Ref{Group: s.Subject.Group, Kind: s.Subject.Kind}
	}
	if kube.IsClusterScoped(s.Subject.Kind) {
		s.Subject.Namespace = ""
	}
	besideSubject := s.Sign == model.SignNoObject || s.Sign == model.SignPullSecret || s.Sign == model.SignNoController
	lacksNamespace := s.Missing.Name != "" && s.Missing.Namespace == "" && !kube.IsClusterScoped(s.Missing.Kind)
	if besideSubject && lacksNamespace {
		s.Missing.Namespace = s.Subject.Namespace
	}
	return s
}

// onePerName splits a symptom whose message lists several missing objects.
func onePerName(s model.Symptom) []model.Symptom {
	var symptoms []model.Symptom
	for name := range strings.SplitSeq(s.Missing.Name, ",") {
		s.Missing.Name = strings.TrimSpace(name)
		symptoms = append(symptoms, s)
	}
	return symptoms
}
