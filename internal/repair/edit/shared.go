package edit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

const (
	// minPeers is how many objects must need one shareable change before it is written once for all.
	minPeers = 3
	// maxSharedTries is the most sites that are rendered for one such change.
	maxSharedTries = 8
)

// sharedGroup is the goals that one edit may meet, and the sites for that edit.
type sharedGroup struct {
	peers []*goal
	sites []site
}

func (g sharedGroup) change() model.Change {
	change := g.peers[0].change
	change.What += ", and the same for the others that this place reaches"
	return change
}

// sharedGroups finds the goals that one edit may meet for many objects at once: a default in the template that makes
// them, or one patch in the kustomization that lists them.
func (s *search) sharedGroups() []sharedGroup {
	var groups []sharedGroup
	taken := map[*goal]bool{}
	for _, g := range s.all {
		if !g.change.Shareable || taken[g] {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(s.all), func(other *goal) bool {
			return taken[other] || !other.isLike(g) || !reflect.DeepEqual(other.change.Value, g.change.Value)
		})
		if peers, sites := s.finder.sharedSites(g, alike); len(peers) >= minPeers {
			groups = append(groups, sharedGroup{peers, sites})
			for _, peer := range peers {
				taken[peer] = true
			}
		}
	}
	return groups
}

// allAtOnce tries the likeliest site of each group, and of each goal outside them, in one render. It gives nil unless
// that meets every goal.
func (s *search) allAtOnce(ctx context.Context, d *draft, groups []sharedGroup) (*outcome, error) {
	if len(groups) == 0 {
		return nil, nil
	}
	others := slices.Clone(s.all)
	for _, group := range groups {
		others = slices.DeleteFunc(others, func(g *goal) bool { return slices.Contains(group.peers, g) })
		d = d.withFirstOf(group.sites, group.change())
	}
	for _, g := range others {
		d = d.withFirstOf(g.sites(), g.change)
	}
	tried, err := s.try(ctx, d)
	if err != nil || tried.problem != "" || len(tried.met) < len(s.all) {
		return nil, err
	}
	return tried, nil
}

// writeSharedChanges adds the best edit for each group in turn.
func (s *search) writeSharedChanges(ctx context.Context, current *outcome, groups []sharedGroup) (*outcome, error) {
	for _, group := range groups {
		next, err := s.widestSite(ctx, current, group)
		if err != nil {
			return nil, err
		}
		current = next
	}
	return current, nil
}

// widestSite takes the site that meets the most peers, or none if each serves only a few.
func (s *search) widestSite(ctx context.Context, current *outcome, group sharedGroup) (*outcome, error) {
	peers, sites := group.peers, group.sites
	best, most := current, minPeers-1
	for _, site := range sites[:min(len(sites), maxSharedTries)] {
		d, err := current.draft.with(site, group.change())
		if err != nil {
			continue
		}
		next, err := s.try(ctx, d)
		if err != nil {
			return nil, err
		}
		met := len(slices.DeleteFunc(slices.Clone(peers), func(peer *goal) bool { return !next.met[peer] }))
		if met > most && next.shortfall(peers[0], current) == "" {
			best, most = next, met
		}
		if most == len(peers) {
			break
		}
	}
	return best, nil
}

// sharedSites finds the goals whose objects are made in the same place as that of g, and the sites in that place.
// The goal g comes first among them.
func (f *finder) sharedSites(g *goal, alike []*goal) (peers []*goal, sites []site) {
	f.goal = g
	s, want := g.subject, g.alternatives[0].fields[0]
	among := func(isPeer func(subject) bool) []*goal {
		isNoPeer := func(other *goal) bool { return other == g || !isPeer(other.subject) }
		return append([]*goal{g}, slices.DeleteFunc(slices.Clone(alike), isNoPeer)...)
	}
	if s.isGenerated() {
		// The set's own template comes last among the sites of one app.
		sites = slices.Clone(g.sites())
		slices.Reverse(sites)
		return among(func(other subject) bool {
			return other.isGenerated() && other.sharesTextWith(s) && other.defines.Set.Name == s.defines.Set.Name
		}), sites
	}
	if s.obj.Origin.Kind == model.FromTemplate {
		if peers = among(s.sharesTextWith); len(peers) >= minPeers {
			return peers, append(f.elseBranch(s, want), g.sites()...)
		}
	}
	if takesValues(s.obj) {
		// Several templates may read one value, and several values may be one anchor.
		return among(func(other subject) bool { return other.app == s.app && takesValues(other.obj) }), g.sites()
	}
	// Of the kustomizations that include the most of them, the innermost also serves the other overlays.
	for _, k := range slices.Backward(f.kustomizations(s)) {
		included := among(func(other subject) bool { return isIncludedBy(other.obj, k) })
		if len(included) > len(peers) && f.mayEdit(s, k.file) {
			// Where a patch already gives them all the value, that is the one to change.
			peers, sites = included, append(f.patchSites(s, want).existing, f.patchForAll(k, included, want))
		}
	}
	return peers, sites
}

func isIncludedBy(obj *model.Object, k kustomization) bool {
	return slices.ContainsFunc(obj.Origin.Layers, func(layer model.Layer) bool { return layer.File == k.file })
}

// patchForAll is one Kustomize patch for a whole kind, which then covers the next object too. It names its objects
// only where it would otherwise overwrite a value that another one has.
func (f *finder) patchForAll(k kustomization, peers []*goal, want field) site {
	first := peers[0]
	wanting := map[*model.Object]bool{}
	var names []string
	for _, peer := range peers {
		obj := peer.subject.obj
		wanting[obj] = true
		names = append(names, regexp.QuoteMeta(cmp.Or(obj.Origin.Name, obj.Name)))
	}
	// A change to one value of a block must not start a block in an object that has none.
	wouldHarm := func(other *model.Object) bool {
		isSelected := other.GroupKind() == first.subject.obj.GroupKind() && isIncludedBy(other, k)
		_, setsWholeBlock := first.change.Value.(model.Map)
		return isSelected && !wanting[other] && (!setsWholeBlock || other.Body.At(first.change.Path) != nil)
	}
	target := splice.Map().With("group", splice.String(first.subject.obj.Group)).
		With("kind", splice.String(first.subject.obj.Kind))
	if slices.ContainsFunc(objectsBeside(peers), wouldHarm) {
		slices.Sort(names)
		target = target.With("name", splice.Quoted("("+strings.Join(slices.Compact(names), "|")+")"))
	}
	// Kustomize wants a name in the patch, and goes by the target.
	body := withValue(identity(first.subject.obj, "any"), want.path, want.value)
	entry := splice.Map().With("target", target).With("patch", splice.Block(splice.Format(body)))
	return site{apply: func(d *draft) error {
		op := splice.Op{Verb: splice.Insert, Path: k.root.Path.With("patches"), Value: entry, Index: splice.End}
		return d.splice(k.file, splice.YAML, op)
	}}
}

// objectsBeside lists the Applications of the peers' worlds, and all objects of the apps that apply the peers.
func objectsBeside(peers []*goal) []*model.Object {
	var objects []*model.Object
	seen := map[any]bool{}
	for _, peer := range peers {
		if world := peer.subject.world; !seen[world] {
			seen[world] = true
			for _, app := range world.Apps {
				objects = append(objects, app.Object)
			}
		}
		if app := peer.subject.app; app != nil && !seen[app] {
			seen[app] = true
			objects = append(objects, app.Objects...)
		}
	}
	return objects
}

var (
	opensCondition = regexp.MustCompile(`^\s*\{\{-?\s*(if|with)\b[^{}]*\}\}\s*$`)
	endsCondition  = regexp.MustCompile(`^\s*\{\{-?\s*end\s*-?\}\}\s*$`)
)

// elseBranch gives a default to a key that a template writes only for the objects that set it. They keep their own.
func (f *finder) elseBranch(s subject, want field) []site {
	file, key := s.obj.Origin.File, []byte(want.lastKey()+":")
	if file == "" || want.hasOld || !f.mayEdit(s, file) {
		return nil
	}
	return []site{{apply: func(d *draft) error {
		before, err := d.read(file)
		if err != nil {
			return err
		}
		lines := bytes.SplitAfter(before, []byte("\n"))
		for i := 1; i < len(lines); i++ {
			if !bytes.HasPrefix(bytes.TrimSpace(lines[i]), key) || !opensCondition.Match(lines[i-1]) {
				continue
			}
			end := closingLine(lines, i)
			if end < 0 {
				break
			}
			indent := string(lines[i][:bytes.Index(lines[i], key)])
			added := strings.Replace(string(lines[end]), "end", "else", 1)
			for line := range strings.Lines(splice.Format(splice.Map().With(want.lastKey(), want.value))) {
				if bytes.HasSuffix(lines[end], []byte("\r\n")) {
					line = strings.TrimSuffix(line, "\n") + "\r\n"
				}
				added += indent + line
			}
			d.put(file, before, bytes.Join(slices.Insert(lines, end, []byte(added)), nil))
			return nil
		}
		return errors.New("the template has no condition around " + want.lastKey())
	}}}
}

// closingLine finds the end of the condition that a line stands in, or gives -1.
func closingLine(lines [][]byte, from int) int {
	depth := 1
	for i := from; i < len(lines); i++ {
		switch {
		case opensCondition.Match(lines[i]):
			depth++
		case endsCondition.Match(lines[i]) && depth == 1:
			return i
		case endsCondition.Match(lines[i]):
			depth--
		}
	}
	return -1
}
