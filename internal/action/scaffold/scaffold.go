package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

//go:embed *.tmpl
var templates embed.FS

var (
	release = regexp.MustCompile(`^\d+\.\d+\.\d+(-(alpha|beta|rc)[.\d]*)?$`)
	// plainName has nothing that YAML, a workflow's expression or a branch filter would act on.
	plainName = regexp.MustCompile(`^[\pL\pN_.][\pL\pN_ ./:-]*$`)
)

// DefaultStuckAfter is how long a state must last before the alerting reports it.
const DefaultStuckAfter = 15 * time.Minute

// Part is one of the texts.
type Part string

// The parts.
const (
	Workflow      Part = "workflow"
	Settings      Part = "settings"
	Notifications Part = "notifications"
	Prometheus    Part = "prometheus"
)

// Options describes the repo. Every field has a default.
type Options struct {
	// Repository is owner/name, and APIURL the address of its GitHub's API.
	Repository, APIURL string
	Branch, Label      string
	// Folder is the slash-separated path of the scanned folder within the repo.
	Folder string
	// Version is syncmend's own, at which the workflow uses the Action.
	Version string
	// Server is the address of `syncmend serve`, if alerts go there and not to a workflow.
	Server string
	// StuckAfter is how long a state must last before it is reported.
	StuckAfter time.Duration
}

// Render returns one part.
func Render(part Part, opts Options) (string, error) {
	opts.Repository = cmp.Or(opts.Repository, "OWNER/REPO")
	opts.APIURL = cmp.Or(opts.APIURL, "https://api.github.com")
	opts.Branch = cmp.Or(opts.Branch, "main")
	opts.Label = cmp.Or(opts.Label, incident.DefaultLabel)
	opts.Folder = cmp.Or(opts.Folder, ".")
	opts.StuckAfter = cmp.Or(opts.StuckAfter, DefaultStuckAfter)
	opts.Server = strings.TrimRight(opts.Server, "/")
	if err := opts.check(); err != nil {
		return "", err
	}
	ref := "main"
	if release.MatchString(opts.Version) {
		ref = "v" + opts.Version
	}
	// The texts are full of other programs' {{ }}.
	functions := template.FuncMap{"quote": quote, "indent": indent, "lasted": opts.lasted, "period": period}
	parsed, err := template.New("").Delims("<<", ">>").Funcs(functions).ParseFS(templates, "*.tmpl")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.ExecuteTemplate(&text, string(part)+".yaml.tmpl", struct {
		Options
		Ref, Body, RecoveryAlert string
		MaxOpenPRs               int
	}{opts, ref, evidence.NotificationBody, evidence.RecoveryAlert, incident.DefaultMaxOpenPRs})
	return text.String(), err
}

func (o Options) check() error {
	for _, name := range [][2]string{
		{"repository", o.Repository},
		{"branch", o.Branch},
		{"label", o.Label},
		{"folder", o.Folder},
	} {
		if !plainName.MatchString(name[1]) {
			return fmt.Errorf("the %s %q may hold only letters, digits, spaces and _ . / : -", name[0], name[1])
		}
	}
	if o.StuckAfter < time.Second {
		return errors.New("--stuck-after must be a second or more, such as 15m")
	}
	server, err := url.Parse(o.Server)
	isURL := err == nil && server.Host != "" && strings.HasPrefix(server.Scheme, "http")
	if o.Server != "" && !isURL {
		return fmt.Errorf("the server %q must be a URL, such as https://syncmend.example.com", o.Server)
	}
	return nil
}

// lasted is a condition of Argo CD Notifications: the time that an expression gives is StuckAfter ago, or is unknown.
func (o Options) lasted(since string) string {
	return fmt.Sprintf("time.Now().Sub(time.Parse(%s ?? '2000-01-01T00:00:00Z')).Seconds() >= %.0f",
		since, o.StuckAfter.Seconds())
}

// period writes a duration as Prometheus does.
func period(duration time.Duration) string {
	if duration%time.Minute == 0 {
		return fmt.Sprintf("%dm", duration/time.Minute)
	}
	return fmt.Sprintf("%ds", duration/time.Second)
}

// quote suits both YAML and a workflow's expressions.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func indent(width int, text string) string {
	margin := strings.Repeat(" ", width)
	return margin + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+margin)
}
