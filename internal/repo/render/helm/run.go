package helm

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// run is one release on its way from files to objects.
type run struct {
	session     *job.Session
	root        *chart
	release     Release
	out         job.Output
	quickCopies bool
	breaches    []breach
}

func (r *run) all() error {
	usesRandom := r.root.findRandomCalls()
	r.quickCopies = r.root.copiesContext()
	first, err := r.executeWhatCan()
	if err != nil {
		return err
	}
	second := first
	if usesRandom {
		if second, err = r.execute(otherResults); err != nil {
			second = texts{}
		}
	}
	if !r.release.SkipCRDs {
		for _, name := range slices.Sorted(maps.Keys(first.crds)) {
			r.addCRDs(r.root.locate(name), first.crds[name])
		}
	}
	var known []*model.Object
	for _, name := range slices.Sorted(maps.Keys(first.templates)) {
		site, text := r.root.locate(name), first.templates[name]
		switch {
		case site.chart().absent != nil:
			r.addAbsent(site, text)
		case site.name == probeFile && site.chart().published != nil:
			known = append(known, r.standInsOf(*site.chart().published, text)...)
		case !strings.HasSuffix(name, "NOTES.txt"):
			r.addTemplate(site, text, second.templates[name])
		}
	}
	r.markKnown(known)
	r.remarkDuplicateValues()
	return nil
}

func (r *run) execute(fixed fixedResults) (texts, error) {
	out, err := r.executeFiles(r.root.flatten("", fixed, r.quickCopies))
	// An error quotes the action that failed, and must quote it as it is written.
	if err != nil && r.quickCopies && strings.Contains(err.Error(), "$syncmend") {
		r.quickCopies = false
		return r.execute(fixed)
	}
	return out, err
}

func (r *run) executeFiles(files []file) (texts, error) {
	values, err := r.release.mergedValues()
	if err != nil {
		return texts{}, err
	}
	render := renderWith3
	if r.release.Helm4 {
		render = renderWith4
	}
	out, err := render(files, values, r.release)
	r.breaches = append(r.breaches, out.breaches...)
	r.release.SkipSchema = true // each further render has the same values
	return out, err
}

func (r *run) addCRDs(site chartPath, text string) {
	origin := site.origin(model.FromManifest, r.release.Values)
	parsed, err := manifest.ReadStream(origin.File, []byte(text))
	if err != nil {
		r.out.Fail(model.Location{}, fmt.Errorf("%s, %s: %w", site.chart().describe(), site.name, err))
	}
	for _, object := range parsed.Objects {
		if origin.File != "" {
			origin.Line = object.Origin.Line
		}
		object.Origin = origin
	}
	r.out.Objects = append(r.out.Objects, parsed.Objects...)
}

// addTemplate takes a template's output, and its output when the random functions give other results.
func (r *run) addTemplate(site chartPath, text, otherText string) {
	origin := site.origin(model.FromTemplate, r.release.Values)
	var others []string
	if text != otherText {
		others = r.release.split(otherText)
	}
	counts := map[string]int{}
	for i, document := range r.release.split(text) {
		parsed, err := manifest.ReadStream("", []byte(document))
		if placed, ok := errors.AsType[*manifest.Error](err); ok {
			cause := fmt.Errorf("in what %s renders, at line %d of document %d: %s",
				site.name, placed.Location.Line, i+1, placed.Cause)
			r.out.Fail(model.Location{File: origin.File}, r.attribute(cause))
		}
		for _, duplicate := range parsed.Duplicates {
			if origin.File != "" {
				r.out.Remark(origin.File + ": " + duplicate.Cause)
			}
		}
		for _, object := range parsed.Objects {
			origin.Index = counts[object.Kind]
			counts[object.Kind]++
			object.Origin = origin
			object.Volatile = text != otherText && (i >= len(others) || others[i] != document)
			if object.Volatile && i < len(others) {
				object.RandomPaths = randomPaths(object, others[i])
			}
			if r.release.keeps(object) {
				r.out.Objects = append(r.out.Objects, object)
			}
		}
	}
}

// split cuts as Helm does, which unlike YAML allows text right after the --- and trims each document.
// Helm 4 leaves the end of the last one as it is.
func (r Release) split(text string) []string {
	var documents []string
	pieces := strings.Split("\n"+strings.TrimLeftFunc(text, unicode.IsSpace), "\n---")
	for i, piece := range pieces {
		document := strings.TrimSpace(piece)
		if r.Helm4 && i == len(pieces)-1 {
			document = strings.TrimLeftFunc(piece, unicode.IsSpace)
		}
		if document != "" {
			documents = append(documents, document+"\n")
		}
	}
	return documents
}

// keeps says whether helm template prints an object. It drops one that names a hook that Helm doesn't have.
func (r Release) keeps(object *model.Object) bool {
	hooks, isHook := object.Body.Map("metadata", "annotations")[argo.HelmHookAnnotation]
	if !isHook {
		return true
	}
	names, _ := hooks.(string)
	for hook := range strings.SplitSeq(names, ",") {
		switch strings.ToLower(strings.TrimSpace(hook)) {
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade",
			"pre-delete", "post-delete", "pre-rollback", "post-rollback":
		case "test", "test-success":
			if r.SkipTests {
				return false
			}
		default:
			return false
		}
	}
	return !r.SkipHooks
}

func (r *run) remarkDuplicateValues() {
	layers := slices.Clone(r.release.Values)
	if own := r.root.file(valuesFile); own != nil {
		layers = append(layers, Values{File: own.local, Data: own.data})
	}
	for _, layer := range layers {
		if layer.File == "" {
			continue
		}
		documents, _ := manifest.Documents(layer.File, layer.Data)
		for _, document := range documents {
			for _, duplicate := range document.Duplicates {
				r.out.Remark(duplicate.Error())
			}
		}
	}
}
