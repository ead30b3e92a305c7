package incident

import (
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/report"
)

// diff shows a fix's diff, and says so if it is masked.
func (p *page) diff(fix *model.Fix) {
	p.fence("diff", fix.Diff)
	p.field("Note", report.MaskedDiffNote(fix))
}
