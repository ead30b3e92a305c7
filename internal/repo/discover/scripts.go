package discover

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// command is a part of a script, a README or a template that applies a folder: through a new Application, or with
// kubectl.
type command struct {
	at  model.Location
	dir string
	// app is the name of the Application that it creates. It is empty for kubectl.
	app string
	// repoURL is empty where the command leaves it to a variable.
	repoURL   string
	namespace string
	recurse   bool
	automated bool
}

func isScript(name string) bool {
	base := strings.ToLower(path.Base(name))
	switch path.Ext(base) {
	case ".sh", ".bash", ".mk", ".tf":
		return true
	case ".md":
		return slices.Contains([]string{"readme", "bootstrap", "install", "setup"}, stem(base))
	case ".yaml", ".yml":
		return stem(base) == "taskfile" || strings.HasPrefix(name, ".github/workflows/")
	}
	return base == "makefile" || base == "justfile"
}

var (
	createsApp   = regexp.MustCompile(`\bargocd\s+app\s+create\s+["']?([a-z0-9][a-z0-9.-]*)`)
	pathFlag     = regexp.MustCompile(`--path[= ]\s*["']?([\w./-]+)["']?(?:\s|$)`)
	repoFlag     = regexp.MustCompile(`--repo[= ]\s*["']?([^\s"']+)`)
	destFlag     = regexp.MustCompile(`--dest-namespace[= ]\s*["']?([a-z0-9-]+)`)
	automatedArg = regexp.MustCompile(`--sync-policy[= ]\s*["']?auto`)
	appliesDir   = regexp.MustCompile(`\b(?:(?:kubectl|oc)\s.*(?:apply|create).*\s-[kf]\s*|kustomize\s+build\s.*?)` +
		`["']?(?:\$[({]?\w+[)}]?["']?/)?([\w./][\w./-]*)["']?\s*(?:$|\||-|` + "`)")
	changesDir  = regexp.MustCompile(`(?:^|[\s(;&])cd\s+["']?([\w./-]+)`)
	assignment  = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*[?:]?=\s*["']?(?:\$\{\w+:-)?([\w./:@-]+)\}?["']?$`)
	variableUse = regexp.MustCompile(`\$[({]?(\w+)[)}]?`)
)

// readCommands reads a script as text. Nothing of it is run.
func readCommands(name string, text []byte) []command {
	commands := readEmbeddedApps(name, text)
	variables := map[string]string{}
	fill := func(use string) string { return cmp.Or(variables[variableUse.FindStringSubmatch(use)[1]], use) }
	joined, start, workDir := "", 1, "."
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		if joined == "" {
			start = i + 1
		}
		if joined += " " + strings.TrimSuffix(line, `\`); strings.HasSuffix(line, `\`) {
			continue
		}
		line, joined = strings.TrimSpace(joined), ""
		if strings.HasPrefix(line, "#") {
			continue
		}
		if set := matchIfHolds(assignment, line, "="); set != nil {
			variables[set[1]] = set[2]
		}
		if dir := matchIfHolds(changesDir, line, "cd "); dir != nil {
			workDir = dir[1]
		}
		if !strings.Contains(line, "create") && !strings.Contains(line, "apply") {
			continue
		}
		if c, ok := parseCommand(variableUse.ReplaceAllStringFunc(line, fill), workDir); ok {
			c.at = model.Location{File: name, Line: start}
			commands = append(commands, c)
		}
	}
	return commands
}

// matchIfHolds spares most lines the pattern.
func matchIfHolds(pattern *regexp.Regexp, line, part string) []string {
	if !strings.Contains(line, part) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

func parseCommand(line, workDir string) (command, bool) {
	if app, dir := firstGroup(createsApp, line), firstGroup(pathFlag, line); app != "" && dir != "" {
		return command{
			app: app, dir: path.Clean(dir), repoURL: literalURL(firstGroup(repoFlag, line)),
			namespace: firstGroup(destFlag, line),
			recurse:   strings.Contains(line, "--directory-recurse"), automated: automatedArg.MatchString(line),
		}, true
	}
	dir := firstGroup(appliesDir, line)
	if dir == "" {
		return command{}, false
	}
	if path.Clean(dir) == "." {
		dir = workDir
	}
	return command{dir: path.Clean(dir)}, true
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if groups := pattern.FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}

// literalURL is empty for a URL that a variable has a part in.
func literalURL(url string) string {
	if strings.ContainsAny(url, "${<") || !strings.Contains(url, "/") {
		return ""
	}
	return url
}

// The fields of an Application, as YAML or Terraform spell them.
var (
	startsApp = regexp.MustCompile(`\bkind"?\s*[:=]\s*["']?Application["']?,?\s*\n|` +
		`resource\s+"argocd_application"`)
	endsApp        = regexp.MustCompile(`(?m)^\s*(---|EO[A-Z]+|YAML|resource\s.*)\s*$|\bkind"?\s*[:=]`)
	nameField      = regexp.MustCompile(`(?m)^\s*"?name"?\s*[:=]\s*["']?([a-z0-9][a-z0-9.-]*)["']?,?\s*$`)
	pathField      = regexp.MustCompile(`(?m)^\s*"?path"?\s*[:=]\s*["']?([\w./-]+)["']?,?\s*$`)
	urlField       = regexp.MustCompile(`(?m)^\s*"?repo(?:URL|_url)"?\s*[:=]\s*["']?([^\s"']+)`)
	recurseField   = regexp.MustCompile(`(?m)^\s*"?recurse"?\s*[:=]\s*true`)
	automatedField = regexp.MustCompile(`(?m)^\s*"?automated\b`)
	// With these the folder's files alone don't say what the app applies.
	buildOptions = regexp.MustCompile(`(?m)^\s*"?(helm|kustomize|plugin|include|exclude)\b`)
)

// readEmbeddedApps finds the Applications in a text that is no manifest: a here-document, a playbook, a template or
// Terraform. Their variables keep a parser from reading them.
func readEmbeddedApps(name string, text []byte) []command {
	if !bytes.Contains(text, []byte("repoURL")) && !bytes.Contains(text, []byte("repo_url")) {
		return nil
	}
	var commands []command
	for _, start := range startsApp.FindAllIndex(text, -1) {
		body := string(text[start[1]:])
		if end := endsApp.FindStringIndex(body); end != nil {
			body = body[:end[0]]
		}
		app, dir := firstGroup(nameField, body), firstGroup(pathField, body)
		if app == "" || dir == "" || buildOptions.MatchString(body) {
			continue
		}
		commands = append(commands, command{
			at:  model.Location{File: name, Line: 1 + bytes.Count(text[:start[0]], []byte("\n"))},
			app: app, dir: path.Clean(dir), repoURL: literalURL(firstGroup(urlField, body)),
			recurse: recurseField.MatchString(body), automated: automatedField.MatchString(body),
		})
	}
	return commands
}
