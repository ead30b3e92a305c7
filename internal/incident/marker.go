package incident

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/model"
)

// The markers are a stored format: see docs/pull-requests.md. A field may be added; any other change needs a new
// version.
const (
	markerVersion = "1"
	// maxStoredEvidence keeps the marker to a quarter of the largest body.
	maxStoredEvidence = 12 << 10
)

var pullMarker = regexp.MustCompile(`(?m)^<!-- syncmend:id=(\w+) v=(\w+) state=([\w-]+) -->`)

// marker is what a pull request's body remembers.
type marker struct {
	ID  string `json:"-"`
	App string `json:"app"`
	// Seen is how much was rendered of App and of the apps in its chain. A later run that sees less can't call the
	// fault gone.
	Seen    map[string]model.Coverage `json:"seen,omitempty"`
	Folder  string                    `json:"folder,omitempty"`
	Verdict model.Verdict             `json:"verdict"`
	Basis   model.Basis               `json:"basis"`
	// Patch is the digest of the patch that the body describes.
	Patch  string   `json:"patch"`
	Cures  []string `json:"cures,omitempty"`
	Issues []int    `json:"issues,omitempty"`
	Query  Query    `json:"query,omitzero"`
	// Partial is set when the evidence was too large to keep, so that the query may not raise the finding again.
	Partial bool `json:"partial,omitempty"`
	// Withdrawn is set when we closed the pull request, so the fix may be offered again.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// String encodes the state, so that nothing in it can end the comment, mention a user or close an issue.
func (m marker) String() string {
	state, _ := json.Marshal(m)
	encoded := base64.RawURLEncoding.EncodeToString(state)
	return fmt.Sprintf("<!-- syncmend:id=%s v=%s state=%s -->", m.ID, markerVersion, encoded)
}

// readMarker reads a body's first marker. One of another version is not understood.
func readMarker(body string) (marker, bool) {
	match := pullMarker.FindStringSubmatch(body)
	if match == nil || match[2] != markerVersion {
		return marker{}, false
	}
	m := marker{ID: match[1]}
	state, err := base64.RawURLEncoding.DecodeString(match[3])
	return m, err == nil && json.Unmarshal(state, &m) == nil
}

// into replaces the marker of a body, and keeps all the rest.
func (m marker) into(body string) string {
	return strings.Replace(body, pullMarker.FindString(body), m.String(), 1)
}

func (m marker) withIssue(issue int) marker {
	if issue != 0 && !slices.Contains(m.Issues, issue) && len(m.Issues) < maxRows {
		m.Issues = append(slices.Clone(m.Issues), issue)
	}
	return m
}

func (r *run) newMarker(p *patch, query Query, report *model.Report) marker {
	finding := p.finding
	m := marker{
		ID: finding.ID, App: finding.App, Seen: map[string]model.Coverage{}, Folder: r.Folder,
		Verdict: finding.Verdict,
		Basis:   finding.Basis,
		Patch:   p.digest,
		Cures:   finding.Fix.Cures[:min(len(finding.Fix.Cures), maxStoredCures)],
		Query:   Query{Level: query.Level, Roots: query.Roots},
	}
	m.Query.Evidence, m.Partial = evidenceToStore(query.Evidence, finding)
	snapshot, lacksObjects := snapshotToStore(query, m.Query.Evidence, finding)
	m.Query.Snapshot = snapshot
	m.Partial = m.Partial || lacksObjects
	m.Seen[finding.App], _ = coverage(report, finding.App)
	for _, link := range finding.Chain {
		if seen, ok := coverage(report, link.App); ok {
			m.Seen[link.App] = seen
		}
	}
	return m
}

const maxStoredCures = 200

// evidenceToStore keeps what bears on the finding, and drops detail until it fits.
func evidenceToStore(all []model.Evidence, finding *model.Finding) (kept []model.Evidence, partial bool) {
	fits := func() bool {
		data, _ := json.Marshal(kept)
		return len(data) <= maxStoredEvidence
	}
	// That an app is healthy is true only for now, and a cluster may have thousands.
	kept = slices.DeleteFunc(slices.Clone(all), func(e model.Evidence) bool { return e.Recovered })
	for i := range kept {
		// These say where and when, which a later diagnosis doesn't ask.
		kept[i].TargetRevision = ""
		kept[i].Compared = nil
		kept[i].Attempted = nil
		kept[i].Since = time.Time{}
	}
	if fits() {
		return kept, false
	}
	kept = slices.DeleteFunc(kept, func(e model.Evidence) bool {
		return e.App != "" && e.App != finding.App && !slices.Contains(finding.Affects, e.App)
	})
	if len(kept) > 0 && fits() {
		return kept, false
	}
	for i := range kept {
		kept[i].Live = nil
		kept[i].OutOfSync = nil
		kept[i].Detailed = false
	}
	if fits() {
		return kept, true
	}
	return nil, true
}

func commentMarker(kind string) string {
	return fmt.Sprintf("<!-- syncmend:comment=%s v=%s ", kind, markerVersion)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
