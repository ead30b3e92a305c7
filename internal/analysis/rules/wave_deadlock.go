package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/wave-deadlock.md
var waveDeadlockDoc string

func waveDeadlock() Rule {
	return Rule{ID: "wave-deadlock", Doc: waveDeadlockDoc, Describe: describeWaveDeadlock, Cure: orderCure(nil)}
}

func describeWaveDeadlock(o Order) string {
	switch o.Mechanism {
	case model.LateStep, model.Circular, model.Hang:
		return o.sentence()
	default:
		return ""
	}
}
