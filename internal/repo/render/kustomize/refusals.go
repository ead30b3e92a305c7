package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

// requireOption records the first use of something that kustomize build refuses without an option. Argo CD's options
// are learnt from the renders, so the build goes on as if it had them all.
func (b *build) requireOption(option string, at model.Location, what string) {
	isKnown := slices.ContainsFunc(b.out.Refusals, func(old model.RenderRefusal) bool { return old.Unless == option })
	if !isKnown {
		b.out.Refuse(at, what+", which Kustomize refuses unless Argo CD's kustomize.buildOptions has "+option, option)
	}
}

// checkRestrictor follows RestrictionRootOnly in Kustomize's api/internal/loader, which looks at where a link leads.
func (u *unit) checkRestrictor(entry, file string) {
	if u.dir != "." && !strings.HasPrefix(path.Clean(file), u.dir+"/") {
		what := "the kustomization reads " + entry + ", a file outside its own folder"
		u.build.requireOption(argo.NoLoadRestrictor, u.mention(entry), what)
	}
}
