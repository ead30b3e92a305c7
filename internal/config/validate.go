package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text/suggest"
)

// The values of ArgoCD.ApplicationHealthCheck.
const (
	CheckNone   = "none"
	CheckHealth = "health"
	CheckSynced = "synced"
)

const (
	defaultRetryBudget = 15 * time.Minute
	maxRetryBudget     = 24 * time.Hour
)

var (
	versionPattern   = regexp.MustCompile(`^v?([1-9]\d{0,2})\.(\d{1,3})(\.\d+)?([-+_][\w.+-]*)?$`)
	objectPattern    = regexp.MustCompile(`^[A-Z]\w*(/[^/\s]+){1,2}$`)
	outsidePattern   = regexp.MustCompile(`^~|^[A-Za-z]:|\\`)
	reviewerPattern  = regexp.MustCompile(`^@?[\w-]+(/[\w.-]+)?$`)
	prefixPattern    = regexp.MustCompile(`^\PC{0,60}$`)
	credentialsInURL = regexp.MustCompile(`://[^/@]*:[^/@]*@`)
)

// Budget is how long a provider may take: RetryBudget, or 15 minutes.
func (c Config) Budget() time.Duration {
	if budget, err := time.ParseDuration(c.RetryBudget); err == nil {
		return budget
	}
	return defaultRetryBudget
}

// ParseVersion reads a version such as 3.1 or v2.14.2.
func ParseVersion(text string) (argo.Version, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return argo.Version{}, fmt.Errorf("%q is not a version such as 3.1 or v2.14.2", text)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return argo.Version{Major: major, Minor: minor}, nil
}

func levels() []string {
	return []string{string(model.Blocks), string(model.Latches), string(model.Heals)}
}

func healthChecks() []string { return []string{CheckNone, CheckHealth, CheckSynced} }

// validator keeps the first fault that it is told of.
type validator struct {
	lines   map[string]int
	ruleIDs []string
	err     error
}

// validate checks the values, and cleans the paths.
func validate(c *Config, lines map[string]int, ruleIDs []string) error {
	v := &validator{lines: lines, ruleIDs: ruleIDs}
	_, versioned := lines["version"]
	v.require(!versioned || c.Version == FormatVersion, "version", "must be %d", FormatVersion)
	v.version("argocd.version", c.ArgoCD.Version)
	v.version("kubeVersion", c.KubeVersion)
	v.oneOf("argocd.applicationHealthCheck", c.ArgoCD.ApplicationHealthCheck, healthChecks())
	v.oneOf("level", string(c.Level), levels())
	v.require(c.Bot.MaxOpenPRs >= 0, "bot.maxOpenPRs", "must not be negative")
	if c.RetryBudget != "" {
		budget, err := time.ParseDuration(c.RetryBudget)
		v.require(err == nil && budget > 0 && budget <= maxRetryBudget, "retryBudget",
			"must be a duration such as 15m, of at most 24h")
	}
	for i, alias := range c.RepoAliases {
		v.require(alias != "", item("repoAliases", i), "is empty")
		v.require(!credentialsInURL.MatchString(alias), item("repoAliases", i), "holds a password; give the URL without it")
	}
	v.pullRequests(c.Bot.PullRequests)
	v.paths(c)
	v.clusters(c.Clusters)
	v.external(c.External)
	v.controllers(c.Controllers)
	v.ignores(c.Ignore)
	for i, rule := range c.NoPatches {
		v.require(rule != "", item("noPatches", i), "is empty")
		if len(ruleIDs) > 0 {
			v.oneOf(item("noPatches", i), rule, ruleIDs)
		}
	}
	return v.err
}

func item(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

func (v *validator) require(ok bool, at, format string, args ...any) {
	if ok || v.err != nil {
		return
	}
	parent := at[:max(0, strings.LastIndex(at, "."))]
	v.err = errorAt(cmp.Or(v.lines[at], v.lines[parent]), "%s %s", at, fmt.Sprintf(format, args...))
}

func (v *validator) version(at, text string) {
	v.require(text == "" || versionPattern.MatchString(text), at, "must be a version such as 1.2 or v1.2.3, not %q", text)
}

func (v *validator) oneOf(at, value string, known []string) {
	if value == "" || slices.Contains(known, value) {
		return
	}
	if nearest := suggest.Nearest(value, known); len(nearest) > 0 {
		v.require(false, at, "can't be %q; did you mean %q?", value, nearest[0])
	}
	v.require(false, at, "can't be %q; the values are %s", value, strings.Join(known, ", "))
}

func (v *validator) pullRequests(settings PullRequests) {
	const at = "bot.pullRequests."
	for i, reviewer := range settings.Reviewers {
		v.require(reviewerPattern.MatchString(reviewer), item(at+"reviewers", i),
			"must be a login or ORG/TEAM, not %q", reviewer)
	}
	for i, label := range settings.Labels {
		v.require(strings.TrimSpace(label) != "", item(at+"labels", i), "is empty")
	}
	v.require(prefixPattern.MatchString(settings.Prefix), at+"prefix", "must be one line of at most 60 characters")
}

func (v *validator) paths(c *Config) {
	for i, root := range c.Roots {
		c.Roots[i] = v.inside(item("roots", i), root)
	}
	for _, app := range slices.Sorted(maps.Keys(c.Rendered)) {
		c.Rendered[app] = v.inside(fmt.Sprintf("rendered[%q]", app), c.Rendered[app])
	}
	if c.Baseline != "" {
		c.Baseline = v.inside("baseline", c.Baseline)
	}
}

func (v *validator) inside(at, name string) string {
	clean := path.Clean(name)
	v.require(name != "" && fs.ValidPath(clean) && !outsidePattern.MatchString(clean), at,
		"must be a path inside the checkout, relative to it and written with /, not %q", name)
	return clean
}

func (v *validator) clusters(clusters []Cluster) {
	seen := map[string]bool{}
	for i, cluster := range clusters {
		at := item("clusters", i)
		v.require(cluster.Name != "", at+".name", "is required")
		v.require(!seen[cluster.Name], at+".name", "repeats the cluster %q", cluster.Name)
		v.require(!credentialsInURL.MatchString(cluster.Server), at+".server", "holds a password; give the URL without it")
		seen[cluster.Name] = true
	}
}

func (v *validator) external(entries []model.External) {
	for i, external := range entries {
		at := item("external", i)
		v.require(external.Name != "", at+".name", "is required")
		for j, object := range external.Objects {
			v.require(objectPattern.MatchString(object), item(at+".objects", j),
				"must be Kind/name or Kind/namespace/name, not %q", object)
		}
	}
}

func (v *validator) controllers(controllers []model.Controller) {
	for i, controller := range controllers {
		at := item("controllers", i)
		v.require(controller.Name != "", at+".name", "is required")
		v.require(len(controller.Groups) > 0, at+".groups", "is required")
		v.globs(at+".groups", controller.Groups)
		v.globs(at+".images", controller.Images)
		for j, kind := range controller.Kinds {
			kindAt := item(at+".kinds", j)
			v.require(kind.Kind != "", kindAt+".kind", "is required")
			v.glob(kindAt+".kind", kind.Kind)
			v.references(kindAt+".needs", kind.Needs)
			v.references(kindAt+".yields", kind.Yields)
		}
	}
}

func (v *validator) references(at string, references []model.Reference) {
	for i, reference := range references {
		v.require(reference.Kind != "", item(at, i)+".kind", "is required")
	}
}

func (v *validator) ignores(ignores []Ignore) {
	for i, ignore := range ignores {
		at := item("ignore", i)
		v.require(ignore.App+ignore.Rule+ignore.Path != "", at,
			"needs an app, a rule or a path; without one it would hide every finding")
		v.glob(at+".app", ignore.App)
		v.glob(at+".rule", ignore.Rule)
		v.glob(at+".path", ignore.Path)
		if len(v.ruleIDs) > 0 && !strings.ContainsAny(ignore.Rule, "*?[{") {
			v.oneOf(at+".rule", ignore.Rule, v.ruleIDs)
		}
		if ignore.Path != "" {
			ignores[i].Path = v.inside(at+".path", ignore.Path)
		}
	}
}

func (v *validator) globs(at string, patterns []string) {
	for i, pattern := range patterns {
		v.glob(item(at, i), pattern)
	}
}

func (v *validator) glob(at, pattern string) {
	_, err := path.Match(pattern, "")
	v.require(err == nil, at, "is not a valid glob: %q", pattern)
}
