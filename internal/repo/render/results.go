package render

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

type taskKey struct {
	dir  string
	task [sha256.Size]byte
}

// outcome is an output with the APIs that it was rendered for.
type outcome struct {
	out         job.Output
	apiVersions []string
}

// result returns a task's output, rendering only if no earlier output still holds.
func (r *Renderer) result(ctx context.Context, tree *source.Tree, planned *task) job.Output {
	// Few charts read the APIs, so they are no part of the key.
	cluster := planned.cluster()
	apiVersions := cluster.APIVersions
	cluster.APIVersions = nil
	encoded, err := json.Marshal(planned)
	if err != nil {
		return job.Failed(model.Location{}, err)
	}
	cluster.APIVersions = apiVersions

	key := taskKey{dir: tree.Dir(), task: sha256.Sum256(encoded)}
	fits := func(earlier outcome) bool { return earlier.holdsFor(apiVersions) }
	// The only error is the context's, which App returns.
	made, _ := r.results.GetIf(tree, key, fits, func(tree *source.Tree, earlier []outcome) (outcome, error) {
		answer := r.keptOrRendered(ctx, tree, planned, storeKey(key, apiVersions))
		tree.Note(answer.Reads)
		if planned.readsOtherRevision() {
			pointAtWorkTree(tree, &answer.Output)
		}
		reuseObjects(answer.Objects, earlier)
		return outcome{out: answer.Output, apiVersions: apiVersions}, ctx.Err()
	})
	return made.out
}

func (o outcome) holdsFor(apiVersions []string) bool {
	for _, api := range o.out.AskedAPIs {
		mayNoticeAny := api == job.AnyAPI && !slices.Equal(o.apiVersions, apiVersions)
		answerChanged := slices.Contains(o.apiVersions, api) != slices.Contains(apiVersions, api)
		if mayNoticeAny || answerChanged {
			return false
		}
	}
	return true
}

// reuseObjects replaces each object by its equal in an earlier output, so what an edit left alone is the very same.
func reuseObjects(objects []*model.Object, earlier []outcome) {
	known := map[kube.Ref][]*model.Object{}
	for _, other := range earlier {
		for _, object := range other.out.Objects {
			known[object.Ref] = append(known[object.Ref], object)
		}
	}
	for i, object := range objects {
		equals := known[object.Ref]
		if at := slices.IndexFunc(equals, func(other *model.Object) bool { return areAlike(object, other) }); at >= 0 {
			objects[i] = equals[at]
			// One object must not stand in a list twice.
			known[object.Ref] = slices.DeleteFunc(equals, func(other *model.Object) bool { return other == objects[i] })
		}
	}
}

func areAlike(a, b *model.Object) bool {
	withoutText := func(object model.Object) model.Object {
		object.JSON = nil
		object.Body = nil
		return object
	}
	return bytes.Equal(a.JSON, b.JSON) && reflect.DeepEqual(withoutText(*a), withoutText(*b))
}
