package helm

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// maxDroppedTemplates bounds the renders that one chart may take.
const maxDroppedTemplates = 100

var (
	templatePosition = regexp.MustCompile(`([^\s("]+/templates/[^:"\n]+):(\d+)(?::\d+)?\)?:?`)
	callFrame        = regexp.MustCompile(`(?s)^.*(executing "[^"]*" |error calling (?:include|tpl): )`)
)

// executeWhatCan renders the chart. Where something is unseen, a template that fails may only lack it: a library
// chart's helper or a subchart's default. That costs the template and not the chart.
func (r *run) executeWhatCan() (texts, error) {
	for dropped := 0; ; dropped++ {
		out, err := r.execute(firstResults)
		if err == nil {
			return out, nil
		}
		positions := templatePosition.FindAllStringSubmatch(err.Error(), -1)
		if positions == nil {
			return texts{}, r.explainLoadFailure(err)
		}
		at, cause := r.explain(err, positions)
		failed := r.root.locate(innermostTemplate(positions))
		isSyntax := strings.HasPrefix(err.Error(), "parse error")
		if isSyntax || !r.hasUnseenParts() {
			return texts{}, placeAt(at, cause)
		}
		if dropped == maxDroppedTemplates || !failed.chart().disableTemplate(failed.name) {
			return texts{}, r.attribute(cause)
		}
		if !strings.HasSuffix(failed.name, "NOTES.txt") {
			r.out.Fail(at, r.attribute(fmt.Errorf("%s can't be rendered without what is unseen: %w", failed.name, cause)))
		}
	}
}

// innermostTemplate passes over helpers, which other templates need. One template may include another, for a checksum.
func innermostTemplate(positions [][]string) string {
	for _, position := range slices.Backward(positions) {
		if !strings.HasPrefix(path.Base(position[1]), "_") {
			return position[1]
		}
	}
	return positions[0][1]
}

func (r *run) hasUnseenParts() bool {
	for chart := range r.root.all() {
		if chart.absent != nil {
			return true
		}
	}
	return r.release.ValuesUnseen
}

// attribute marks a failure as unseen if a part that is unseen may have caused it.
func (r *run) attribute(err error) error {
	if r.hasUnseenParts() {
		return &job.Unseen{Reason: err.Error()}
	}
	return err
}

// disableTemplate keeps a template from being run, but keeps what it defines, and its name for those that include it.
func (c *chart) disableTemplate(name string) bool {
	f := c.file(name)
	if f == nil || len(f.data) == 0 {
		return false
	}
	helper := *f
	helper.name = path.Join(path.Dir(name), "_silenced_"+path.Base(name))
	c.files = append(c.files, &helper)
	f.data = nil
	return true
}

// explain reduces a chain of template calls to the innermost place that is in the repo, and the cause.
func (r *run) explain(err error, positions [][]string) (model.Location, error) {
	var at model.Location
	for _, position := range positions {
		site := r.root.locate(position[1])
		if local := site.chart().localFile(site.name); local != "" {
			line, _ := strconv.Atoi(position[2])
			at = model.Location{File: local, Line: line}
		}
	}
	last := positions[len(positions)-1]
	cause := err.Error()
	cause = cause[strings.LastIndex(cause, last[0])+len(last[0]):]
	cause = strings.TrimSpace(callFrame.ReplaceAllString(cause, ""))
	if at.File == "" {
		return at, fmt.Errorf("%s:%s: %s", last[1], last[2], cause)
	}
	return at, errors.New(cause)
}

// explainLoadFailure looks for the values file at fault, which Helm names without its folder or the true line.
func (r *run) explainLoadFailure(err error) error {
	if _, placed := errors.AsType[*manifest.Error](err); placed {
		return err
	}
	for chart := range r.root.all() {
		if f := chart.file(valuesFile); f != nil {
			if _, valuesErr := (Values{Name: f.name, File: f.local, Data: f.data}).Decode(r.release.Helm4); valuesErr != nil {
				return valuesErr
			}
		}
	}
	return err
}
