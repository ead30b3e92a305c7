package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/repo/worker"
)

const expandJob = "appset"

// Jobs holds the job that runs a set's templates, which are untrusted.
func Jobs() worker.Jobs { return worker.Jobs{expandJob: serve} }

type request struct {
	Spec     kube.Fields
	Clusters Clusters
	Listings []listing
}

type reply struct {
	// Queries are the listings that the request lacked. With any, the rest of the reply is incomplete.
	Queries  []query
	Drafts   []draft
	Problems []problem
	Unknowns []string
}

// row is one set of parameters, with where they came from.
type row struct {
	Params kube.Fields
	// File is the repo's file that a git files generator read.
	File    string   `json:",omitempty"`
	Cluster *Cluster `json:",omitempty"`
	Guess   guess    `json:",omitempty"`
	// Fallback marks the placeholder that stands behind the clusters taken from merge keys.
	Fallback bool `json:",omitempty"`
	// Live names the generator whose parameters only a running Argo CD has.
	Live string `json:",omitempty"`
}

// open reports whether the row may have parameters that we don't know.
func (r row) open() bool { return r.Guess != notGuessed || r.Live != "" }

func (r row) remarks() []string {
	var remarks []string
	if r.Guess != notGuessed {
		remarks = append(remarks, r.Guess.remark(r.Cluster.Name))
	}
	if r.Live != "" {
		remarks = append(remarks,
			"stands for every app of the "+r.Live+" generator, whose parameters only a running Argo CD has")
	}
	return remarks
}

// draft is the template filled with one row.
type draft struct {
	row
	Body kube.Fields
}

func (d draft) name() string { return d.Body.String("metadata", "name") }

// problem is a gap before it has a location. As an error it says whether the set itself is at fault.
type problem struct {
	Reason string
	Broken bool
	File   string
}

func (p problem) Error() string { return p.Reason }

func tooManyApps() error {
	return problem{Reason: fmt.Sprintf("generates more than the limit of %d Applications", MaxApps)}
}

// generator holds the state of one run of the job.
type generator struct {
	*templater
	clusters Clusters
	listings map[query]listing
	reply    reply
}

func serve(ctx context.Context, encoded []byte) ([]byte, error) {
	var req request
	if err := json.Unmarshal(encoded, &req); err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	g := generator{clusters: req.Clusters, listings: map[query]listing{}}
	for _, l := range req.Listings {
		g.listings[l.Query] = l
	}
	var err error
	if g.templater, err = newTemplater(ctx, req.Spec); err != nil {
		return json.Marshal(reply{Problems: []problem{{Reason: err.Error(), Broken: true}}})
	}
	for _, spec := range req.Spec.List("generators") {
		if err := g.run(spec, req.Spec); err != nil {
			g.report(err, true)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	g.reply.Unknowns = slices.Sorted(maps.Keys(g.unknowns))
	return json.Marshal(g.reply)
}

func (g *generator) report(err error, broken bool) {
	p, ok := errors.AsType[problem](err)
	if !ok {
		p = problem{Reason: err.Error(), Broken: broken}
	}
	if !slices.Contains(g.reply.Problems, p) {
		g.reply.Problems = append(g.reply.Problems, p)
	}
}

func (g *generator) run(spec, set kube.Fields) error {
	rows, err := g.rows(spec, scope{})
	if err != nil || len(g.reply.Queries) > 0 {
		return err
	}
	if len(g.reply.Drafts)+len(rows) > MaxApps {
		return tooManyApps()
	}
	template := merged(set.Map("template"), withoutEmpty(spec.Map(kindOf(spec), "template")))
	for _, r := range rows {
		body, err := g.application(template, set.String("templatePatch"), r)
		if err != nil {
			g.report(err, !r.open())
			continue
		}
		g.reply.Drafts = append(g.reply.Drafts, draft{r, body})
	}
	return nil
}

func (g *generator) application(template kube.Fields, patch string, r row) (kube.Fields, error) {
	filled, err := mapStrings(template, func(text string) (string, error) { return g.fill(text, r) })
	if err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	app := kube.AsFields(filled)
	if patch == "" {
		return app, nil
	}
	if patch, err = g.fill(patch, r); err != nil {
		return nil, fmt.Errorf("templatePatch: %w", err)
	}
	var changes map[string]any
	if err := yaml.Unmarshal([]byte(patch), &changes); err != nil {
		return nil, fmt.Errorf("templatePatch doesn't yield a YAML map: %w", err)
	}
	// A patch can't move an app to another project.
	delete(kube.Fields(changes).Map("spec"), "project")
	app = merged(app, changes)
	removeNulled(app, changes)
	return app, nil
}
