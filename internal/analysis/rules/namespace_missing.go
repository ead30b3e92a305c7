package rules

import (
	"github.com/syncmend/syncmend/internal/model"
)

func namespaceMissing(p pass) string {
	if !p.late(model.NeedNamespace) {
		return ""
	}
	return p.story() + p.lateness()
}
