package edit

import (
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

// guardImmutable fails a draft that changes an immutable field of an object that no goal names. That object may be
// live as it renders now, and the API server would then refuse its next sync.
func (c *comparison) guardImmutable(was, now subject, l leaf, made difference) {
	kind := was.obj.GroupKind()
	for _, field := range kube.ImmutableFields(kind, was.obj.Body) {
		if at := leafOf(field.Path); !l.isUnder(at) && !at.isUnder(l) {
			continue
		}
		isSame := func(after kube.ImmutableField) bool { return reflect.DeepEqual(after, field) }
		if slices.ContainsFunc(kube.ImmutableFields(kind, now.obj.Body), isSame) {
			continue
		}
		// A value that lacked its quotes was refused, so it isn't the live one.
		if !addsQuotes(made) && !c.isNamed(was) && !isMadeAnew(was) {
			c.fail("would also change %s of %s, which is immutable", field.Path, withApp(was))
		}
	}
}

// isNamed also holds for the objects that a moved path brings back.
func (c *comparison) isNamed(s subject) bool {
	isAbout := func(g *goal) bool { return g.subject.isSame(s) }
	return slices.ContainsFunc(c.goals, isAbout) || c.judgeRestored(s) != unasked
}

// isMadeAnew reports whether a sync deletes the object before it applies it.
func isMadeAnew(s subject) bool {
	isForced := s.obj.HasOption(argo.Force) || (s.app != nil && s.app.HasOption(argo.Force))
	return isForced || s.obj.Annotations().IsHook()
}

func withApp(s subject) string {
	if s.app == nil {
		return s.obj.String()
	}
	return s.obj.String() + " in " + s.app.Name
}
