package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
)

// hashSuffix matches what Kustomize and charts append to a name when its content changes.
var hashSuffix = regexp.MustCompile(`-([2456789bcdfghkmt]{10}|[0-9a-f]*[0-9][0-9a-f]*|v?[0-9][0-9.-]*)$`)

// ID hashes the parts that name a root cause. Pull requests and baselines store the result, so it must not change.
func ID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

// orderID leaves out lines, waves, the verdict and the world. A fault inside one app is named by its files, so that
// all apps made from those files share it.
func orderID(fault *model.BrokenOrder, name naming) string {
	first, last := fault.Chain[0], fault.Last()
	switch {
	case fault.Mechanism == model.NoStage && fault.Graph.World.Argo.ProgressiveSyncs == model.Off:
		return ID("no-rollout", fault.App.Set.Name)
	case fault.Mechanism == model.NoStage:
		return ID("no-stage", appKey(fault.App))
	case fault.Mechanism == model.OnlyHooks:
		return ID("only-hooks", appKey(last.Provider.App))
	case fault.Mechanism == model.TooLarge:
		return ID("size", nodeKey(first.Waiter, name))
	case last.Provider == nil:
		return ID("outside", appKey(fault.App), last.Need.Target.Group, outsideName(last.Need))
	case fault.Mechanism == model.LateStep && fault.Misordered != fault.App:
		return ID("gate", appKey(fault.Misordered), fault.AppliedTooLate.Ref.String()) // however many children wait for it
	case fault.Mechanism == model.LateStage:
		return ID("stage", appKey(last.Provider.App))
	case last.Provider.App != fault.App && fault.Mechanism != model.Validation:
		return ID("across", appKey(fault.App), appKey(last.Provider.App))
	}
	return ID("within", nodeKey(first.Waiter, name), objectKey(last.Provider, name))
}

func outsideName(need *model.Need) string {
	if need.Kind == model.NeedCRD {
		return "" // error texts often name only the group
	}
	return need.Target.String()
}

// appKey is the same for the apps that one ApplicationSet makes from one source for several clusters.
func appKey(app *model.App) string {
	if app.Set == nil {
		return app.Object.Origin.File + ":" + app.Name
	}
	key := app.Object.Origin.File + ":" + app.Set.Name
	for _, source := range app.Sources {
		key += ":" + source.Path + source.Chart
	}
	for _, layer := range app.Object.Origin.Layers {
		if layer.Kind == model.LayerParameters {
			key += ":" + layer.File
		}
	}
	return key
}

// nodeKey adds the app to an object whose text is outside the repo.
func nodeKey(node *model.Node, name naming) string {
	switch {
	case node == nil:
		return ""
	case node.Object.Origin.File == "" || node.Implied:
		return appKey(node.App) + objectKey(node, name)
	}
	return objectKey(node, name)
}

func objectKey(node *model.Node, name naming) string {
	origin := node.Object.Origin
	key := cmp.Or(origin.Name, name(node))
	if origin.Kind == model.FromTemplate && origin.File != "" {
		key = strconv.Itoa(origin.Index) // the name is the release's
	}
	return origin.File + ":" + node.Ref.Kind + ":" + key
}

// naming says how much of an object's name goes into an id.
type naming func(*model.Node) string

func stableName(node *model.Node) string { return hashSuffix.ReplaceAllString(node.Ref.Name, "") }

func wholeName(node *model.Node) string {
	if node.Object.Volatile {
		return stableName(node) // the end of the name may be random
	}
	return node.Ref.Name
}

// separateIDs parts the faults of one app whose names differ only in the end that ids leave out, as api-v1 and api-v2
// do. The first keeps the id, which a baseline may hold. Each later one takes the id that its whole names give.
func separateIDs(faults []*model.Fault) {
	type inApp struct {
		app *model.App
		id  string
	}
	first := map[inApp]string{}
	for _, fault := range faults {
		key := inApp{fault.App, fault.ID}
		first[key] = cmp.Or(first[key], fault.ExactID)
		if first[key] != fault.ExactID {
			// The whole names may have no such end, and so give the very id that is taken.
			fault.ID = ID(fault.ID, fault.ExactID)
		}
	}
}
