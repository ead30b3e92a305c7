package job

import (
	"errors"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/text"
	"github.com/syncmend/syncmend/internal/text/redact"
)

const maxReasonLength = 400

// AnyAPI is among the AskedAPIs of a template that doesn't spell out what it asks for.
const AnyAPI = "*"

// Output is what a render yields. A gap with no location is put at the Application later.
type Output struct {
	Objects  []*model.Object       `json:"-"`
	Gaps     []model.Gap           `json:",omitempty"`
	Refusals []model.RenderRefusal `json:",omitempty"`
	Remarks  []string              `json:",omitempty"`
	// AskedAPIs are the APIs of which a template asks whether the cluster serves them.
	AskedAPIs []string `json:",omitempty"`
}

// Add appends another render's output.
func (o *Output) Add(other Output) {
	o.Objects = append(o.Objects, other.Objects...)
	o.Gaps = append(o.Gaps, other.Gaps...)
	o.Refusals = append(o.Refusals, other.Refusals...)
	o.AskedAPIs = append(o.AskedAPIs, other.AskedAPIs...)
	for _, remark := range other.Remarks {
		o.Remark(remark)
	}
}

// Remark adds a remark, once.
func (o *Output) Remark(text string) {
	if !slices.Contains(o.Remarks, text) {
		o.Remarks = append(o.Remarks, text)
	}
}

// Fail records an error as a gap, at the error's own place if it has one. The input is at fault unless the error is an
// *Unseen.
func (o *Output) Fail(at model.Location, err error) {
	reason := err.Error()
	if placed, ok := errors.AsType[*manifest.Error](err); ok && placed.Location.File != "" {
		at, reason = placed.Location, placed.Cause
	} else if ok {
		reason = strings.Replace(reason, placed.Error(), placed.Cause, 1)
	}
	o.Gaps = append(o.Gaps, model.Gap{Reason: Brief(reason), Location: at, Broken: !IsUnseen(err)})
}

// Refuse records a check of Helm's or Kustomize's own that the source fails, unless Argo CD passes a build option.
func (o *Output) Refuse(at model.Location, reason, unless string) {
	gap := model.Gap{Reason: Brief(reason), Location: at, Broken: true}
	o.Refusals = append(o.Refusals, model.RenderRefusal{Gap: gap, Unless: unless})
}

// Failed is the output of a render that yields nothing but an error.
func Failed(at model.Location, err error) Output {
	var out Output
	out.Fail(at, err)
	return out
}

// Unseen is an error that Argo CD would not have: the input may be fine, but is out of our reach.
type Unseen struct{ Reason string }

func (u *Unseen) Error() string { return u.Reason }

// IsUnseen reports whether an error is an *Unseen, or wraps one.
func IsUnseen(err error) bool {
	_, unseen := errors.AsType[*Unseen](err)
	return unseen
}

// Brief makes a library's message fit for a report: one short line with no credentials.
func Brief(message string) string {
	oneLine := strings.Join(strings.Fields(message), " ")
	return text.Shorten(redact.Text(oneLine), maxReasonLength)
}

// Describe names a remote source for a reader.
func Describe(remote model.Remote) string {
	if remote.Chart != "" {
		return strings.TrimSpace("chart " + remote.Chart + " " + remote.Version)
	}
	name := redact.Text(remote.URL)
	if remote.Path != "" && remote.Path != "." {
		name += " " + remote.Path
	}
	if remote.Version != "" {
		name += " at " + remote.Version
	}
	return name
}

// IsURL reports whether Helm or Kustomize would download a file of this name.
func IsURL(name string) bool {
	scheme, _, found := strings.Cut(name, ":")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http"))
}

// IsEncrypted reports whether a document is a SOPS file.
func IsEncrypted(body kube.Fields) bool { return body.String("sops", "mac") != "" }
