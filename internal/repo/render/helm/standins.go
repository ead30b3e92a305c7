package helm

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// complete adds the release, and the values that the probe printed, to a chart's address.
func (r *run) complete(remote model.Remote, printed string) (model.Remote, error) {
	remote.Release = r.release.Name
	remote.Namespace = r.release.Namespace
	remote.SkipCRDs = r.release.SkipCRDs
	if json.Unmarshal([]byte(printed), &remote.Values) != nil {
		return remote, fmt.Errorf("the values of %s have no JSON form", job.Describe(remote))
	}
	return remote, nil
}

// addAbsent puts a gap and stand-ins in the place of a chart that wasn't fetched.
func (r *run) addAbsent(site chartPath, printed string) {
	absent := site.chart().absent
	remote, err := r.complete(absent.remote, printed)
	if err != nil {
		r.out.Fail(absent.at, err)
		return
	}
	if isArgoApps(remote) {
		r.out.Add(r.argoApps(site, remote))
		return
	}
	missing := r.session.Missing(remote, absent.at, absent.cause)
	layers := site.layers(r.release.Values)
	isDropped := func(object *model.Object) bool { return !r.release.keeps(object) }
	missing.Objects = slices.DeleteFunc(missing.Objects, isDropped)
	for _, object := range missing.Objects {
		object.Origin.Layers = layers
	}
	r.out.Add(missing)
}

func (r *run) standInsOf(published model.Remote, printed string) []*model.Object {
	remote, err := r.complete(published, printed)
	if err != nil || r.session.StandIns == nil {
		return nil
	}
	standIns, _ := r.session.StandIns(remote)
	return standIns
}

// markKnown gives real objects what the catalog knows of the values that reach them, so that a chart that was
// rendered can be patched as well as one that wasn't.
func (r *run) markKnown(standIns []*model.Object) {
	for _, standIn := range standIns {
		if standIn.StandIn.Switch == nil && standIn.StandIn.AnnotationsValue == nil {
			continue
		}
		for _, object := range r.out.Objects {
			if object.StandIn == nil && object.GroupKind() == standIn.GroupKind() && object.Name == standIn.Name {
				object.Known = standIn.StandIn
			}
		}
	}
}
