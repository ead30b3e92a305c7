package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// What the names of files and folders say about their use.
var (
	environmentWord = regexp.MustCompile(`(?i)(?:^|[-_.])` +
		`(dev|development|stage|staging|stg|prod|production|prd|preprod|qa|uat|test|testing|integration|local|sandbox)` +
		`\d*(?:$|[-_.])`)
	productionWord  = regexp.MustCompile(`(?i)(?:^|[-_.])(prod|production|prd|live)\d*(?:$|[-_.])`)
	environmentsDir = regexp.MustCompile(`(?i)^(overlays?|clusters?|envs?|environments?)$`)
	sharedName      = regexp.MustCompile(`(?i)^_?(bases?|common|shared|global|defaults?|components|all)$`)
	retiredWord     = regexp.MustCompile(`(?i)(?:^|[-_.])(disabled?|archived?|archives|deprecated|retired|` +
		`unused|inactive|obsolete|graveyard|attic|decommissioned|bak)(?:$|[-_.])`)
	sampleName = regexp.MustCompile(`(?i)^[-_.]*(examples?|samples?|docs?|tests?|` +
		`testdata|e2e|fixtures?|old|trash|skeletons?|starters?|scaffolds?|boilerplates?|\.github)_*$`)
	starterWord = regexp.MustCompile(`(?i)(?:^|[-_./])(template|skeleton|example|sample|starter|changeme)(?:$|[-_./])`)
	sampleFile  = regexp.MustCompile(`(?i)[._](example|sample|template|tmpl|disabled|bak|old)$|` +
		`^(example|sample|template)$`)
)

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// folderEnvironment returns the environment that a folder belongs to by its path, such as prod for clusters/prod/apps.
func folderEnvironment(dir string) string {
	parent := ""
	for segment := range strings.SplitSeq(dir, "/") {
		isGeneric := sharedName.MatchString(segment) || environmentsDir.MatchString(segment)
		amongEnvironments := environmentsDir.MatchString(parent) && !isGeneric
		if environmentWord.MatchString(segment) || amongEnvironments {
			return segment
		}
		parent = segment
	}
	return ""
}

// fileEnvironment also reads the file's own name, as in root-prod.yaml.
func fileEnvironment(name string) string {
	if environment := folderEnvironment(path.Dir(name)); environment != "" {
		return environment
	}
	if word := environmentWord.FindStringSubmatch(stem(name)); word != nil {
		return word[1]
	}
	return ""
}

// nameHint is what one part of a path says of its use.
type nameHint struct{ sampleFile, sampleFolder, retired bool }

func hintOf(base string) nameHint {
	return nameHint{
		sampleFile:   sampleFile.MatchString(stem(base)),
		sampleFolder: sampleName.MatchString(base),
		retired:      retiredWord.MatchString(base),
	}
}

// unusedPath returns the part of a path that marks it as something that nobody deploys, or "".
// What the user gave as a root is never such a part.
func (ld *load) unusedPath(name string) string {
	from := "."
	for _, root := range ld.roots {
		if within(name, root) && root != "." && (from == "." || len(root) > len(from)) {
			from = root
		}
	}
	unusedPath := ""
	for part := name; part != from && part != "."; part = path.Dir(part) {
		says := ld.nameHints.Value(path.Base(part), func() nameHint { return hintOf(path.Base(part)) })
		if ld.index.byName[part] != nil {
			if says.sampleFile {
				unusedPath = part
			}
			continue
		}
		isSample := says.sampleFolder && !ld.isEnvironment(part)
		if says.retired || isSample {
			unusedPath = part
		}
	}
	return unusedPath
}

// isStarter reports whether an app is a pattern to copy: it is named as one, and its folder is yet to be made.
func (ld *load) isStarter(app *model.Object) bool {
	if !isApplication(app) || !starterWord.MatchString(app.Origin.File+"/"+app.Name) {
		return false
	}
	return slices.ContainsFunc(argo.SourcesOf(app.Body), func(source argo.Source) bool {
		return source.Path != "" && ld.repo.isLocal(source.RepoURL) && !ld.tree.IsDir(path.Clean(source.Path))
	})
}

// isEnvironment tells clusters/test from a folder of tests.
func (ld *load) isEnvironment(dir string) bool {
	parent := path.Dir(dir)
	return environmentWord.MatchString(path.Base(dir)) && (environmentsDir.MatchString(path.Base(parent)) ||
		slices.ContainsFunc([]string{"prod", "production", "prd", "staging", "stage", "dev"}, func(sibling string) bool {
			return ld.tree.IsDir(path.Join(parent, sibling))
		}))
}
