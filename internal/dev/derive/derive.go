package derive

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// DefaultBudget is the number of renders after which combinations of a chart's values are no longer tried.
const DefaultBudget = 1000

// Options say what to measure.
type Options struct {
	// Inputs are one chart, as a folder or an archive, or any number of manifests and folders of manifests.
	Inputs  []string
	Version string
	Source  facts.Source
	Hints   facts.Hints
	// DefaultsOnly renders a chart's defaults, and leaves what values do to a neighbouring sample.
	DefaultsOnly bool
	Budget       int
}

// Measure derives one sample.
func Measure(options Options) (facts.Sample, error) {
	sample := facts.Sample{Version: options.Version, Source: options.Source, Sizes: map[string]int{}}
	e := &explorer{
		sample:    &sample,
		budget:    options.Budget,
		templates: map[string]string{},
		refused:   map[string]bool{},
		broad:     map[string]bool{},
	}
	if len(options.Inputs) == 1 && isChart(options.Inputs[0]) {
		err := e.measureChart(options)
		return sample, err
	}
	var all []skeleton
	for _, input := range options.Inputs {
		skeletons, err := readPlain(input)
		if err != nil {
			return facts.Sample{}, err
		}
		all = append(all, skeletons...)
	}
	if len(all) == 0 {
		return facts.Sample{}, errors.New("the input holds no Kubernetes object")
	}
	e.start(choose(all))
	return sample, nil
}

func isChart(input string) bool {
	return strings.HasSuffix(input, ".tgz") || exists(filepath.Join(input, "Chart.yaml"))
}

// start makes the skeletons the sample's own objects.
func (e *explorer) start(skeletons []skeleton) {
	for _, p := range pair(nil, nil, skeletons) {
		e.register(p)
		e.sample.Objects = append(e.sample.Objects, p.Object)
	}
}

func (e *explorer) measureChart(options Options) error {
	var err error
	if e.chart, err = loadChart(options.Inputs[0], options.Version, options.Hints); err != nil {
		return err
	}
	scopes := scope{chart: e.chart.chart}.withDescendants()
	e.sample.Names = e.chart.findNames(scopes)
	skeletons, err := e.chart.render(probeRelease, nil)
	if err != nil {
		return fmt.Errorf("rendering %s with its defaults: %w", options.Inputs[0], err)
	}
	e.start(skeletons)
	if len(e.chart.missing) > 0 {
		e.note("without the subcharts " + strings.Join(e.chart.missing, ", "))
	}
	if options.DefaultsOnly {
		e.sample.BorrowsRules = true
		return nil
	}
	e.settings = findSettings(scopes, options.Hints, e.sample.Names)
	e.mentions = mentionsOf(scopes)
	if complete := e.run(); !complete {
		e.note("not all combinations of values were tried")
	}
	return nil
}

func (e *explorer) note(text string) {
	e.sample.Source.Note = strings.TrimPrefix(e.sample.Source.Note+"; "+text, "; ")
}
