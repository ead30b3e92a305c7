package rules

import (
	"github.com/syncmend/syncmend/internal/model"
)

func projectMissing(p pass) string {
	if !p.late(model.NeedProject) {
		return ""
	}
	return p.story() + p.lateness()
}
