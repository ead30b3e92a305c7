package incident

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/syncmend/syncmend/internal/model"
)

// Query says what to diagnose. Pull requests store it, so that it can be asked again of a later commit.
type Query struct {
	Evidence []model.Evidence `json:"evidence,omitempty"`
	Snapshot *model.Snapshot  `json:"snapshot,omitempty"`
	Apps     []string         `json:"apps,omitempty"`
	Level    model.Verdict    `json:"level,omitempty"`
	Roots    []string         `json:"roots,omitempty"`
	// LayoutOnly asks for nothing but the Layout. OneBranch reads the apps that track other branches from this one.
	// Neither is stored.
	LayoutOnly bool `json:"layoutOnly,omitempty"`
	OneBranch  bool `json:"oneBranch,omitempty"`
	// AsBase asks for Diagnosis.Immutable, and Base holds a later commit against that. Neither is stored.
	AsBase bool                   `json:"asBase,omitempty"`
	Base   []model.ImmutableValue `json:"base,omitempty"`
}

// Diagnosis is the answer to a Query. Unlike a bare report, it keeps its edits through encoding/json.
type Diagnosis struct {
	// Report has a fix for each finding.
	Report *model.Report
	// Unknown, in place of Report, says that the repo defines none of the apps that were asked about.
	Unknown string
	Layout  Layout
	// Immutable is filled for Query.AsBase.
	Immutable []model.ImmutableValue
}

// Layout says how a repo's apps are spread over its branches. The default branch may be named HEAD.
type Layout struct {
	// Tracks lists, for each app, the revisions of this repo that it reads.
	Tracks map[string][]string
	// Reads lists those of the apps that were asked about, and of their parents.
	Reads []string
	// Branches are those of Reads that were rendered from their own files, apart from the scanned one.
	Branches []string
	// RootFiles hold the Applications and ApplicationSets that a person applies.
	RootFiles []string
}

type wireDiagnosis struct {
	Report    *model.Report
	Unknown   string
	Layout    Layout
	Immutable []model.ImmutableValue `json:",omitempty"`
	// Edits has an entry for each finding.
	Edits [][]model.Edit
}

// MarshalJSON adds the edits, which a report's own JSON leaves out.
func (d Diagnosis) MarshalJSON() ([]byte, error) {
	wire := wireDiagnosis{Report: d.Report, Unknown: d.Unknown, Layout: d.Layout, Immutable: d.Immutable}
	for _, finding := range d.findings() {
		var edits []model.Edit
		if finding.Fix != nil {
			edits = finding.Fix.Edits
		}
		wire.Edits = append(wire.Edits, edits)
	}
	return json.Marshal(wire)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Diagnosis) UnmarshalJSON(data []byte) error {
	var wire wireDiagnosis
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	d.Report = wire.Report
	d.Unknown = wire.Unknown
	d.Layout = wire.Layout
	d.Immutable = wire.Immutable
	for i, finding := range d.findings() {
		if finding.Fix != nil && i < len(wire.Edits) {
			finding.Fix.Edits = wire.Edits[i]
		}
	}
	return nil
}

func (d Diagnosis) findings() []*model.Finding {
	if d.Report == nil {
		return nil
	}
	return d.Report.Findings
}

func (r *run) diagnose(ctx context.Context, query Query) (*Diagnosis, error) {
	key, err := json.Marshal(query)
	if err != nil {
		return nil, err
	}
	if r.diagnoses[string(key)] == nil {
		if r.diagnoses[string(key)], err = r.Diagnose(ctx, query); err != nil {
			return nil, err
		}
	}
	return r.diagnoses[string(key)], nil
}

// observed brings a query's evidence up to date, if there is a live source.
func (r *run) observed(ctx context.Context, query Query) Query {
	if r.Observe != nil && len(query.Evidence) > 0 {
		now := r.Observe(ctx, query.Evidence)
		query.Evidence = now.Evidence
		query.Snapshot = cmp.Or(now.Snapshot, query.Snapshot)
	}
	return query
}

func hasPatch(finding *model.Finding) bool {
	return finding.Fix != nil && finding.Fix.State == model.Patch && len(finding.Fix.Edits) > 0
}
