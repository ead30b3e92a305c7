package kustomize

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/helm"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// Options is what a build is given besides its files.
type Options struct {
	Overrides Overrides
	Cluster   helm.Cluster
	// Before58 asks for Kustomize as it was before 5.8: a namespace overrides that of a chart's objects, and images
	// aren't looked for in volumes.
	Before58 bool `json:",omitempty"`
}

// build is one kustomization with all that it includes.
type build struct {
	session *job.Session
	options Options
	units   []*unit
	// inputs are the objects that go in. Each carries its index through the build.
	inputs []*input
	// out has the gaps and remarks so far.
	out job.Output
}

// Render builds the kustomization in a folder.
func Render(session *job.Session, files *job.Files, dir string, options Options) job.Output {
	b := &build{session: session, options: options}
	top, err := b.open(nil, files, dir)
	if err != nil {
		return job.Failed(model.Location{}, err)
	}
	return b.finish(top)
}

// RenderUnseen applies an Application's overrides to the stand-ins of a folder that couldn't be fetched.
func RenderUnseen(session *job.Session, remote model.Remote, cause error, options Options) job.Output {
	options.Overrides.Components = nil
	b := &build{session: session, options: options}
	top := b.newUnit(nil, nil, ".")
	top.kustomization.Namespace = options.Overrides.Namespace
	top.addMissing(remote, model.Location{}, cause)
	return b.finish(top)
}

func (b *build) finish(top *unit) job.Output {
	b.options.Overrides.applyTo(top)
	top.expand()
	if len(b.units) > MaxKustomizations {
		return job.Failed(top.location(), errTooMany)
	}
	if b.session.Waiting() {
		return job.Output{}
	}
	built, err := b.runLeniently(top)
	if err != nil {
		b.fail(top, err)
		return b.out
	}
	b.collect(top, built)
	return b.out
}

// schemaInUse guards the library's one schema for the whole process, which an openapi field replaces and leaves
// replaced.
var schemaInUse sync.RWMutex

func (b *build) run(top *unit) (resmap.ResMap, error) {
	if b.replacesSchema() {
		schemaInUse.Lock()
		defer schemaInUse.Unlock()
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	} else {
		schemaInUse.RLock()
		defer schemaInUse.RUnlock()
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	// checkRestrictor stands in for this restriction. The file system keeps reads in the repo.
	options.LoadRestrictions = types.LoadRestrictionsNone
	kustomizer := krusty.MakeKustomizer(options)
	built, err := kustomizer.Run(&fileSystem{build: b}, top.mount())
	if err != nil && b.options.Before58 && strings.Contains(err.Error(), "volumes[]/image/reference") {
		for _, u := range b.units {
			u.keepImagesOutOfVolumes()
		}
		return kustomizer.Run(&fileSystem{build: b}, top.mount())
	}
	return built, err
}

func (b *build) replacesSchema() bool {
	for _, u := range b.units {
		if len(u.kustomization.OpenAPI) > 0 {
			return true
		}
	}
	return false
}

var (
	// The library tries each entry as a file and then as a folder, and reports both failures at every level.
	accumulationNoise = regexp.MustCompile(
		`(?s)^.*(?:(?:accumulation of|merging from|target for) path|merging resources from) '[^']*': ` +
			`|accumulating (?:resources|components)(?: from '[^']*')?: |accumulation err='` +
			`|file does not exist': |': must build at directory.*`)
	// quotedInput is where the library repeats a patch or a generator, which may hold a Secret's values.
	quotedInput = regexp.MustCompile("(?s)\\[patch: .*\\]|with config: `.*`|merging from generator &?\\{.*\\}:" +
		"|loading KV pairs.*| in\n.*|map\\[.*\\]")
	failedUnit = regexp.MustCompile(`(?:accumulation of|target for) path '([^']*)'`)
)

// fail reports the library's error at the innermost kustomization that it names.
func (b *build) fail(top *unit, err error) {
	at := top
	for _, match := range failedUnit.FindAllStringSubmatch(err.Error(), -1) {
		if u, _ := b.unitAt(match[1]); u != nil {
			at = u
		}
	}
	if b.explainInputs() {
		return
	}
	err = errors.New(libraryCause(err))
	if top.incomplete {
		err = &job.Unseen{Reason: "the rest can't be built without what is unseen: " + err.Error()}
	}
	b.out.Fail(at.location(), err)
}

func libraryCause(err error) string {
	text := quotedInput.ReplaceAllString(accumulationNoise.ReplaceAllString(err.Error(), ""), "")
	return "Kustomize: " + strings.Trim(mountPrefix.ReplaceAllString(text, ""), `" `)
}
