package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

func appOptionGoal(app *model.Object, option string) *goal {
	keys := []string{"spec", "syncPolicy", "syncOptions"}
	fd := field{verb: splice.Insert, path: pathOf(keys), value: splice.String(option), index: splice.End}
	what := fmt.Sprintf("add %s to the sync options of %s", option, app.Name)
	touches := []leaf{leafAt(keys...).child(option)}
	for _, old := range app.Body.Strings(keys...) {
		if !fd.had && strings.EqualFold(optionName(old), optionName(option)) {
			fd.old, fd.had = old, true
			what = fmt.Sprintf("replace %s with %s in %s", old, option, app.Name)
			touches = append(touches, leafAt(keys...).child(old))
		}
	}
	met := func(after subject) bool { return slices.Contains(after.obj.Body.Strings(keys...), option) }
	return &goal{what: what, ways: []way{{fields: []field{fd}, touches: touches, met: met}}}
}

// retrySetting is one value of a retry block.
type retrySetting struct {
	keys  []string
	value *splice.Value
	// byDefault is what Argo CD takes if the block is silent.
	byDefault string
}

func retrySettings(retry argo.Retry) []retrySetting {
	settings := []retrySetting{{[]string{"limit"}, splice.Int(retry.Limit), "0"}}
	if retry.Refresh {
		settings = append(settings, retrySetting{[]string{"refresh"}, splice.Bool(true), "false"})
	}
	if retry.Duration > 0 {
		settings = append(settings, retrySetting{[]string{"backoff", "duration"}, splice.String(shortDuration(retry.Duration)), "5s"})
	}
	if retry.Factor > 0 {
		settings = append(settings, retrySetting{[]string{"backoff", "factor"}, splice.Int(retry.Factor), "2"})
	}
	if retry.MaxDuration > 0 {
		settings = append(settings, retrySetting{[]string{"backoff", "maxDuration"}, splice.String(shortDuration(retry.MaxDuration)), "3m"})
	}
	return settings
}

// retryGoals writes a new block whole, and changes in an existing one only the values that differ.
func retryGoals(app *model.Object, retry argo.Retry) []*goal {
	keys := []string{"spec", "syncPolicy", "retry"}
	block := splice.Map()
	var parts []way
	var goals []*goal
	for _, s := range retrySettings(retry) {
		block = withValue(block, pathOf(s.keys), s.value)
		w := setting(app, s.value, slices.Concat(keys, s.keys)...)
		parts = append(parts, w)
		now := s.byDefault
		if w.fields[0].had {
			now = w.fields[0].old
		}
		if !sameAmount(now, s.value.Text()) {
			goals = append(goals, &goal{what: fmt.Sprintf("set retry.%s of %s to %s", dotted(s.keys), app.Name, s.value.Text()), ways: []way{w}})
		}
	}
	if len(app.Body.Map(keys...)) > 0 {
		return goals
	}
	whole := way{fields: []field{{path: pathOf(keys), value: block}}, touches: []leaf{leafAt(keys...)}}
	whole.met = func(after subject) bool {
		return !slices.ContainsFunc(parts, func(w way) bool { return !w.met(after) })
	}
	return []*goal{{what: fmt.Sprintf("give %s a retry with a limit of %d", app.Name, retry.Limit), ways: []way{whole}}}
}

// withValue sets a path in a tree that is being built, where no other type can be in the way.
func withValue(tree *splice.Value, path splice.Path, value *splice.Value) *splice.Value {
	if changed, err := tree.Changed(splice.Op{Path: path, Value: value}); err == nil {
		return changed
	}
	return tree
}

// sameAmount compares two spellings of a value. Argo CD reads a bare number as seconds.
func sameAmount(a, b string) bool {
	read := func(text string) string {
		if _, err := strconv.Atoi(text); err == nil {
			text += "s"
		}
		if d, err := time.ParseDuration(text); err == nil {
			return d.String()
		}
		return text
	}
	return read(a) == read(b)
}

func shortDuration(d time.Duration) string {
	switch {
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d%time.Second == 0:
		return fmt.Sprintf("%ds", d/time.Second)
	}
	return d.String()
}

func dotted(keys []string) string { return strings.Join(keys, ".") }
