package incident

import (
	"context"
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
	// Partial is set when not all of the evidence could be kept, so that the query may not raise the finding again.
	Partial bool `json:"partial,omitempty"`
	// Withdrawn is set when we closed the pull request, so the fix may be offered again.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Indirect is set when App doesn't read the base branch, so its status never shows the merge commit.
	Indirect bool `json:"indirect,omitempty"`
	// Frees are the other reported apps that the fault holds up, or that the patch cures too.
	Frees []string `json:"frees,omitempty"`
	history
}

// history is the part of a marker that a new diagnosis leaves as it is.
type history struct {
	// Tracked is set when a run on the default branch opened the pull request into a branch that an app tracks.
	Tracked bool `json:"tracked,omitempty"`
	// For is the number of the person's pull request that this one goes into.
	For int `json:"for,omitempty"`
	// Unassigned is set until the reviewers and labels have been set.
	Unassigned bool `json:"unassigned,omitempty"`
	// Waiting are the fixes that the limit on open pull requests holds back.
	Waiting []waitingFix `json:"waiting,omitempty"`
	// Healthy are the apps that were seen Synced and Healthy after the merge, and Settled the issues that we then closed.
	Healthy []string `json:"healthy,omitempty"`
	Settled []int    `json:"settled,omitempty"`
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

// remember changes a pull request's marker as it is now, since other runs and people write to the body too.
func (r *run) remember(ctx context.Context, number int, change func(*marker)) error {
	if r.DryRun {
		return nil
	}
	pull, err := r.Forge.Pull(ctx, number)
	m, ok := readMarker(pull.Body)
	if err != nil || !ok {
		return err
	}
	change(&m)
	if body := withIssues(m.into(pull.Body), m.Issues); body != pull.Body {
		return r.Forge.EditPull(ctx, number, "", body)
	}
	return nil
}

func (m marker) withIssue(issue int) marker {
	if issue != 0 && !slices.Contains(m.Issues, issue) && len(m.Issues) < maxRows {
		m.Issues = append(slices.Clone(m.Issues), issue)
	}
	return m
}

// joinedBy adds the issues of another incident that the same patch cures, and the apps that those issues wait for.
func (m marker) joinedBy(other marker) marker {
	if len(other.Issues) == 0 {
		return m
	}
	for _, issue := range other.Issues {
		m = m.withIssue(issue)
	}
	for _, app := range append([]string{other.App}, other.Frees...) {
		if app != m.App && !slices.Contains(m.Frees, app) && len(m.Frees) < maxRows {
			m.Frees = append(slices.Clone(m.Frees), app)
		}
	}
	return m
}

// join lets a pull request close another incident's issues too, once their apps have recovered.
func (r *run) join(ctx context.Context, number int, other marker) error {
	if len(other.Issues) == 0 {
		return nil
	}
	return r.remember(ctx, number, func(m *marker) { *m = m.joinedBy(other) })
}

func (r *run) newMarker(p *patch, query Query, diagnosis *Diagnosis) marker {
	finding, report := p.finding, diagnosis.Report
	cured := slices.Concat(finding.Fix.Cures, finding.Also)
	m := marker{
		ID: finding.ID, App: finding.App, Seen: map[string]model.Coverage{}, Folder: r.Folder,
		Verdict: finding.Verdict,
		Basis:   finding.Basis,
		Patch:   p.digest,
		Cures:   cured[:min(len(cured), maxStoredCures)],
		Query:   Query{Level: query.Level, Roots: query.Roots},
	}
	m.Tracked = r.tracked
	if tracks, known := diagnosis.Layout.Tracks[finding.App]; known {
		m.Indirect = !slices.ContainsFunc(tracks, func(revision string) bool { return r.branchOf(revision) == r.Base })
	}
	m.Query.Evidence, m.Partial = evidenceToStore(query.Evidence, finding)
	snapshot, lacksObjects := snapshotToStore(query, m.Query.Evidence, finding)
	m.Query.Snapshot = snapshot
	m.Partial = m.Partial || lacksObjects
	for _, e := range m.Query.Evidence {
		if e.App != finding.App && slices.Contains(finding.Affects, e.App) && !slices.Contains(m.Frees, e.App) {
			m.Frees = append(m.Frees, e.App)
		}
	}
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
