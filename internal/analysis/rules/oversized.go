package rules

import (
	"fmt"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/model"
)

func oversized(p pass) string {
	if p.Mechanism != model.TooLarge {
		return ""
	}
	node := p.Chain[0].Waiter
	if node.OversizedAnnotations == 0 {
		return fmt.Sprintf("%s is too large for client-side apply, which copies it into an annotation", node.Ref)
	}
	return fmt.Sprintf("%s needs %d bytes of annotations under client-side apply, and the limit is %d", node.Ref, node.OversizedAnnotations, needs.AnnotationLimit)
}
