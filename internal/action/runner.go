package action

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/escape"
)

const maxMessage = 2000

// runner speaks to the Actions runner, through the log and through its files.
type runner struct {
	getenv func(string) string
	log    io.Writer
}

func (r runner) warn(message string) { r.annotate("warning", model.Location{}, "", message) }

func (r runner) annotate(level string, at model.Location, title, message string) {
	data := func(text string) string {
		return strings.ReplaceAll(escape.Terminal(fmt.Sprintf("%.*s", maxMessage, text)), "%", "%25")
	}
	property := func(text string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(text)) }
	properties := "title=" + property(cmp.Or(title, "syncmend"))
	if at.File != "" {
		properties += fmt.Sprintf(",file=%s,line=%d", property(at.File), max(at.Line, 1))
	}
	fmt.Fprintf(r.log, "::%s %s::%s\n", level, properties, data(message))
}

// quote logs text in which the runner must obey nothing.
func (r runner) quote(write func(io.Writer) error) error {
	token := rand.Text()
	fmt.Fprintf(r.log, "::stop-commands::%s\n", token)
	defer fmt.Fprintf(r.log, "\n::%s::\n", token)
	return write(r.log)
}

// file writes a file for later steps, outside the checkout.
func (r runner) file(pattern string, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(r.getenv("RUNNER_TEMP"), pattern)
	if err != nil {
		return "", err
	}
	return file.Name(), cmp.Or(write(file), file.Close())
}

// finish sets outputs, each of one line, and adds Markdown to the step's summary.
func (r runner) finish(outputs map[string]string, markdown string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		fmt.Fprintf(&lines, "%s=%s\n", name, escape.Terminal(outputs[name]))
	}
	return cmp.Or(r.appendTo("GITHUB_OUTPUT", lines.String()), r.appendTo("GITHUB_STEP_SUMMARY", markdown+"\n"))
}

func (r runner) appendTo(variable, text string) error {
	if r.getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(r.getenv(variable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("can't write to %s: %w", variable, err)
	}
	return nil
}

func plain(text string) string { return escape.Markdown(fmt.Sprintf("%.*s", maxMessage, text)) + "\n" }
