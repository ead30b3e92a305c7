package discover

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

var (
	// placeholder matches what envsubst, make, Terraform, Jinja, sed or a person replaces before applying a file.
	placeholder = regexp.MustCompile(strings.Join([]string{
		`\$?\{\{.*?\}\}`, `\$\{[^}]*\}`, `\$\([^)]*\)`, `\$\w+`, `#\{[^}]*\}#?`, `<+[^<>]+>+`,
		`__\w+?__`, `%+\w+%+`, `@+\w+@+`, `\b[A-Z][A-Z0-9_]{2,}\b`,
	}, "|"))
	nameWord = regexp.MustCompile(`[a-z0-9]+`)
)

// maxStandInWord keeps a stand-in short, as Helm refuses a release name of more than 53 characters.
const maxStandInWord = 12

func hasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// isFilledInLater reports whether an app's name has a placeholder that is replaced before Argo CD sees it.
// Nothing replaces one in what an ordinary app renders, nor a tag that an ApplicationSet has left as it was.
func isFilledInLater(l appManifest) bool {
	isUnfilledTag := l.Object.Origin.Kind == model.FromSet && strings.Contains(l.Object.Name, "{{")
	return l.Guessed && hasPlaceholder(l.Object.Name) && !isUnfilledTag
}

// assumeAnyName lets an app named ${TEAM}-cart answer to *-cart, and says so. The app keeps the name that is written.
// It returns the Application to render, whose name is valid for a Helm release: unknown-team-cart.
func assumeAnyName(app *model.App) *model.Object {
	pattern := placeholder.ReplaceAllString(app.Name, "*")
	if app.Pattern != "" {
		pattern = placeholder.ReplaceAllString(app.Pattern, "*")
	}
	// A name that is all placeholder would take every alert for its own.
	if nameWord.MatchString(pattern) {
		app.Pattern = pattern
	}
	renamed := *app.Object
	renamed.Name = placeholder.ReplaceAllStringFunc(app.Name, func(written string) string {
		word := nameWord.FindString(strings.ToLower(written) + " value")
		return appset.UnknownPrefix + word[:min(len(word), maxStandInWord)]
	})
	app.Remarks = append(app.Remarks, fmt.Sprintf(
		"its name has a placeholder, which is assumed to be filled in before it is applied; "+
			"it stands for any value, and is rendered as %s", renamed.Name))
	return &renamed
}
