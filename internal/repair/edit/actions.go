package edit

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/repair/splice"
)

var (
	errWouldFreeze = errors.New("a template works the field out, and an edit there would take that setting away")
	valueName      = regexp.MustCompile(`(?:\$\w*)?(?:\.\w+)+`)
)

func holdsAction(node splice.Node) bool {
	// A key whose value an action prints on the next line reads as empty.
	found := node.Text() == "" && len(node.Children()) == 0 && actionText.MatchString(node.Source())
	walk(node, func(inner splice.Node, _ []splice.Node) {
		found = found || inner.IsTemplated() || actionText.MatchString(inner.Text())
	})
	return found
}

// aroundAction changes what an entry of a template renders to, and leaves the setting that it prints in force.
// A value is changed in the action's default. An entry that must go is printed only while its setting isn't empty.
func (d *draft) aroundAction(file string, entry splice.Node, want field) error {
	before, err := d.read(file)
	if err != nil {
		return err
	}
	lines := strings.SplitAfter(string(before), "\n")
	start, end := linesOfEntry(lines, entry)
	if start < 0 {
		return errWouldFreeze
	}
	text := strings.Join(lines[start:end], "")
	actions := actionText.FindAllString(text, -1)
	if len(actions) != 1 {
		return errWouldFreeze
	}
	if want.verb == splice.Set {
		asDefault := func(value string) string { return "default " + strconv.Quote(value) }
		text = strings.Replace(text, asDefault(want.old), asDefault(want.value.Text()), 1)
		if !strings.Contains(text, asDefault(want.value.Text())) {
			return errWouldFreeze
		}
	} else {
		names := valueName.FindAllString(actions[0], -1)
		if len(names) != 1 {
			return errWouldFreeze
		}
		indent, lineEnd := marginOf(lines[start]), text[len(strings.TrimRight(text, "\r\n")):]
		condition := indent + "{{- if " + names[0] + " }}" + lineEnd
		if lineEnd == "" {
			return errWouldFreeze
		}
		if start > 0 && lines[start-1] == condition {
			return nil // another object of the same template has had its turn
		}
		text = condition + text + indent + "{{- end }}" + lineEnd
	}
	d.put(file, before, []byte(strings.Join(slices.Replace(lines, start, end, text), "")))
	return nil
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// linesOfEntry finds the line of a key and those that are indented under it. start is -1 unless the key leads its line.
func linesOfEntry(lines []string, entry splice.Node) (start, end int) {
	first, _ := entry.Lines()
	leadsLine := func(at int) bool {
		return at >= 0 && at < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[at]), entry.Key()+":")
	}
	if start = first - 1; !leadsLine(start) {
		start-- // a block starts on the line after its key
	}
	if !leadsLine(start) {
		return -1, -1
	}
	end = start + 1
	for end < len(lines) && len(marginOf(lines[end])) > len(marginOf(lines[start])) {
		end++
	}
	return start, end
}
