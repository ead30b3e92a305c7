package action

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/syncmend/syncmend/internal/model"
)

// inputs are those of action.yml.
type inputs struct {
	token, path, base, label string
	app, evidence            string
	level                    model.Verdict
	maxOpenPRs               int
	allowedBots              []string
	dryRun, offline, explain bool
	// renderCache is a folder, "off", or empty.
	renderCache string
	rehearse    bool
	tools       string

	argoServer, argoToken, argoCA string
	stuckAfter                    time.Duration
}

// inputReader collects what is wrong with the inputs that it reads.
type inputReader struct {
	getenv func(string) string
	errs   []error
}

func readInputs(getenv func(string) string) (inputs, error) {
	r := &inputReader{getenv: getenv}
	in := inputs{
		token: r.text("token"), path: r.text("path"), base: r.text("base"), label: r.text("label"),
		app: r.text("app"), evidence: r.text("evidence"),
		allowedBots: strings.FieldsFunc(r.text("allowed-bots"), func(c rune) bool { return c == ',' || unicode.IsSpace(c) }),
		dryRun:      r.flag("dry-run"), offline: r.flag("offline"), explain: r.flag("explain"),
		argoServer: r.text("argocd-server"), argoToken: r.text("argocd-token"), argoCA: r.text("argocd-ca"),
	}
	in.renderCache = r.text("render-cache")
	in.rehearse = r.flag("rehearse")
	in.tools = r.text("tools")
	in.level = parsed(r, "level", "blocks, latches or heals", func(text string) (model.Verdict, bool) {
		return model.Verdict(text), model.Verdict(text).Strength() > 0
	})
	in.maxOpenPRs = parsed(r, "max-open-prs", "a number above 0", func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number > 0
	})
	in.stuckAfter = parsed(r, "stuck-after", "a duration, such as 15m", func(text string) (time.Duration, bool) {
		duration, err := time.ParseDuration(text)
		return duration, err == nil && duration > 0
	})
	return in, errors.Join(r.errs...)
}

// text takes both spellings: the runner keeps a name's hyphens, but a shell would drop such a variable.
func (r *inputReader) text(name string) string {
	key := "INPUT_" + strings.ToUpper(name)
	if value := r.getenv(strings.ReplaceAll(key, "-", "_")); value != "" {
		return strings.TrimSpace(value)
	}
	return strings.TrimSpace(r.getenv(key))
}

func (r *inputReader) flag(name string) bool {
	return parsed(r, name, "true or false", func(text string) (bool, bool) {
		value, err := strconv.ParseBool(text)
		return value, err == nil
	})
}

func parsed[T any](r *inputReader, name, wanted string, parse func(string) (T, bool)) (value T) {
	text := r.text(name)
	if text == "" {
		return value
	}
	value, ok := parse(text)
	if !ok {
		r.errs = append(r.errs, fmt.Errorf("the input %s must be %s, not %q", name, wanted, text))
	}
	return value
}
