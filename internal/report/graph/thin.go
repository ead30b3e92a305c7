package graph

import (
	"cmp"
	"slices"
)

// A step of up to fewBoxes shows them all. A larger one shows at most maxBoxes, and besides them every marked one.
const (
	fewBoxes = 3
	maxBoxes = 6
)

// interest says how much a box tells about the order.
type interest int

const (
	unlinked interest = iota
	linkedInStep
	linkedAcrossSteps
	hook
	marked
)

// thinOut hides the least telling boxes of each crowded step.
func (b *builder) thinOut() {
	interests := b.interests()
	mostInterestingFirst := func(x, y int) int { return cmp.Compare(interests[y], interests[x]) }
	for _, l := range b.Lanes {
		for _, s := range l.Steps {
			if len(s.Boxes) <= fewBoxes {
				continue
			}
			ranked := slices.SortedStableFunc(slices.Values(s.Boxes), mostInterestingFirst)
			// Boxes that only need each other are shown all or none, since some of them would be an arbitrary few.
			least := linkedInStep
			if len(ranked) > maxBoxes && interests[ranked[maxBoxes]] > unlinked {
				least = linkedAcrossSteps
			}
			for rank, id := range ranked {
				isOverLimit := rank >= maxBoxes && interests[id] < marked
				b.Boxes[id].Hidden = interests[id] < least || isOverLimit
			}
		}
	}
}

func (b *builder) interests() []interest {
	interests := make([]interest, len(b.Boxes))
	for id, box := range b.Boxes {
		if box.Verdict != "" {
			interests[id] = marked
		} else if b.nodes[id].Hook {
			interests[id] = hook
		}
	}
	for _, a := range b.Arrows {
		link := linkedAcrossSteps
		if from, to := b.Boxes[a.From], b.Boxes[a.To]; from.Lane == to.Lane && from.Step == to.Step {
			link = linkedInStep
		}
		interests[a.From] = max(interests[a.From], link)
		interests[a.To] = max(interests[a.To], link)
	}
	return interests
}
