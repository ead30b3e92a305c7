package locate

import (
	"strings"
	"unicode"
)

// noMatch is the fit of a text that can't render to the wanted one.
const noMatch = -1

// fit says how well a text, which may hold template actions, explains want: the number of literal bytes that agree.
func fit(text, want string) int {
	if text == want {
		return len(want) + 1
	}
	head, rest, templated := strings.Cut(text, "{{")
	want, ok := strings.CutPrefix(want, head)
	if !templated || !ok {
		return noMatch
	}
	literal := len(head)
	for {
		_, rest, _ = strings.Cut(rest, "}}")
		part, more, hasMore := strings.Cut(rest, "{{")
		literal += len(part)
		if !hasMore {
			if !strings.HasSuffix(want, part) {
				return noMatch
			}
			return literal
		}
		if _, want, ok = strings.Cut(want, part); !ok {
			return noMatch
		}
		rest = more
	}
}

// manifest finds the document that best explains an object. Among equals it takes the nth of that kind.
func (o *outline) manifest(kind, name, namespace string, nth int) (span, bool) {
	var best span
	bestScore, seen := noMatch, 0
	for _, index := range o.kinds {
		kindFit := fit(o.lines[index].value, kind)
		if kindFit == noMatch {
			continue
		}
		doc := o.mapAround(index)
		metadata, hasMetadata := doc.child("metadata")
		if !hasMetadata && o.lines[index].indent > 0 {
			continue // a reference, such as a roleRef
		}
		score := min(kindFit, 1)
		if hasMetadata {
			score += metadata.score(name, namespace)
		}
		if seen == nth {
			score++
		}
		seen++
		if score > bestScore {
			best, bestScore = doc, score
		}
	}
	return best, bestScore != noMatch
}

// score ranks a metadata block: the name counts most, and anything here outweighs the position in the file.
func (s span) score(name, namespace string) int {
	written := s.field("name")
	if written == "" {
		written = s.field("generateName")
	}
	score := 6 * (fit(written, name) + 1)
	if namespace != "" && s.field("namespace") == namespace {
		score += 3
	}
	return score
}

// generator finds the entry of a kustomization that makes a ConfigMap or Secret.
// The name may have gained a prefix and a hash.
func (o *outline) generator(kind, name string) span {
	section := "configMapGenerator"
	if kind == "Secret" {
		section = "secretGenerator"
	}
	best, longest, inSection := o.whole(), 0, false
	for i, l := range o.lines {
		if l.key != "" && l.indent == 0 {
			inSection = l.key == section
		}
		if inSection && l.key == "name" && len(l.value) > longest && strings.Contains(name, l.value) {
			best, longest = o.mapAround(i), len(l.value)
		}
	}
	return best
}

// entryNamed finds an entry of a list, by its name, or of a map, by its key.
func (o *outline) entryNamed(name string) span {
	for i, l := range o.lines {
		switch {
		case l.key == name:
			entry, _ := span{o, i, len(o.lines)}.child(name)
			return entry
		case l.key == "name" && l.value == name:
			return o.mapAround(i)
		}
	}
	return o.whole()
}

// mention returns the line that best names text.
// The metadata comes last, as a workload often shares its name with what it needs.
func (s span) mention(text string) int {
	if s.start >= s.end {
		return s.start
	}
	metadata, _ := s.child("metadata")
	best, bestScore := s.start, 0
	for i := s.start; i < s.end; i++ {
		l := s.file.lines[i]
		score := 2 * max(fit(l.value, text), fit(l.key, text))
		if score <= 0 && hasWord(l.text, text) {
			score = 2
		}
		if score > 0 && (i < metadata.start || i >= metadata.end) {
			score += 2*len(text) + 3
			if isReference(l) {
				score += 2*len(text) + 3
			}
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// isReference tells the usual form of a reference from a label, or a container, of the same name.
func isReference(l line) bool {
	isNameInMap := l.key == "name" && !l.item
	return isNameInMap || strings.HasSuffix(l.key, "Name")
}

func hasWord(text, word string) bool {
	for field := range strings.FieldsFuncSeq(text, endsWord) {
		if field == word {
			return true
		}
	}
	return false
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',:[]{}()=`, r) }
