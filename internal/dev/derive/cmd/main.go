// Command cmd adds one version of a chart, manifest or folder to the catalog. See docs/catalog.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/syncmend/syncmend/internal/dev/derive"
	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

func main() {
	// Helm logs a warning for each probe that has the wrong type.
	log.SetOutput(io.Discard)
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "derive:", err)
		os.Exit(2)
	}
}

type request struct {
	derive.Options
	match facts.Match
	store string
	list  bool
}

func run(arguments []string, out io.Writer) error {
	r, err := parse(arguments, out)
	if err != nil {
		return err
	}
	store := derive.Store(r.store)
	if r.list {
		table, err := store.Table()
		if err == nil {
			_, err = io.WriteString(out, table)
		}
		return err
	}
	kept, _, err := store.Load(r.match.Entry)
	if err != nil {
		return err
	}
	r.Hints = derive.Combine(kept, r.Hints)
	sample, err := derive.Measure(r.Options)
	if err != nil {
		return err
	}
	if err := store.Save(r.match, r.Hints, sample); err != nil {
		return err
	}
	oversized := 0
	for _, size := range sample.Sizes {
		if size > facts.SizeLimit {
			oversized++
		}
	}
	_, err = fmt.Fprintf(out, "%s %s: objects %d, rules %d, over the size limit %d\n",
		r.match.Entry, sample.Version, len(sample.Objects), len(sample.Rules), oversized)
	return err
}

var entryName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

func parse(arguments []string, out io.Writer) (request, error) {
	var r request
	flags := flag.NewFlagSet("derive [flags] CHART | MANIFEST_OR_FOLDER...", flag.ContinueOnError)
	flags.SetOutput(out)
	repeatable := func(list *[]string, name, usage string) {
		flags.Func(name, usage+" (repeatable)", func(value string) error { *list = append(*list, value); return nil })
	}
	flags.StringVar(&r.store, "data", "internal/repo/catalog/data", "the catalog's `folder`")
	flags.StringVar(&r.match.Entry, "entry", "", "the entry's `name`")
	flags.StringVar(&r.Version, "version", "", "the `version` that is measured")
	flags.StringVar(&r.Source.Repo, "repo", "", "the `repository` that the input came from")
	flags.StringVar(&r.Source.Ref, "ref", "", "the `tag` or commit that the input came from")
	flags.StringVar(&r.Source.Path, "path", "", "the input's `path` in that repository")
	flags.StringVar(&r.Source.Note, "note", "", "how the input differs from what is published")
	repeatable(&r.match.Charts, "match-chart", "match the chart `repository/name`")
	repeatable(&r.match.URLs, "match-url", "match the file `host/path`, with {version} in it")
	repeatable(&r.match.Paths, "match-path", "match the folder or file `host/owner/repo/path` of a git repo")
	repeatable(&r.Hints.Probes, "probe", "also try the value `path`, or path=value")
	repeatable(&r.Hints.Switches, "switch", "the `path=value` with which the chart's makers say to turn a hook off")
	repeatable(&r.Hints.Skip, "skip", "leave out the templates that match the `glob`")
	flags.Func("values", "a `file` of the values without which the chart doesn't render", func(file string) error {
		values, err := common.ReadValuesFile(file)
		r.Hints.Values = values.AsMap()
		return err
	})
	flags.BoolVar(&r.list, "list", false, "print the table of entries, and derive nothing")
	flags.BoolVar(&r.DefaultsOnly, "defaults-only", false,
		"render only the defaults, and borrow the nearest version's rules")
	flags.IntVar(&r.Budget, "budget", derive.DefaultBudget, "stop combining values after this many `renders`")
	if err := flags.Parse(arguments); err != nil {
		return r, err
	}
	r.Inputs = flags.Args()
	r.Version = strings.TrimPrefix(r.Version, "v")
	switch {
	case r.list:
	case !entryName.MatchString(r.match.Entry) || r.match.Entry+".json" == facts.IndexFile:
		return r, errors.New("-entry needs a name of lower-case letters, digits and dashes, other than index")
	case r.Version == "" || r.Source.Repo == "" || r.Source.Ref == "" || r.Source.Path == "":
		return r, errors.New("-version, -repo, -ref and -path are required: every fact has a source")
	case len(r.Inputs) == 0:
		return r, errors.New("name a chart, or manifests and folders, after the flags")
	}
	return r, nil
}
