package engine

import (
	"slices"

	"github.com/syncmend/syncmend/internal/model"
)

// mergeFamilies makes one ruling of the faults that one change cures. Faults with different decisions stay apart, so
// a baseline hides no new fault, and an alert's patch takes in no other app.
func mergeFamilies(rulings []*Ruling) []*Ruling {
	type family struct {
		name     string
		verdict  model.Verdict
		decision Decision
	}
	first := map[family]*Ruling{}
	var merged []*Ruling
	for _, ruling := range rulings {
		var families []family
		into := patchedAlong(merged, ruling)
		for _, fault := range ruling.Faults() {
			// A guess is offered by itself, with the other suspects in its advice.
			if key := (family{fault.Family, fault.Verdict, ruling.Decision}); key.name != "" && key.decision != Advise {
				families = append(families, key)
				if into == nil {
					into = first[key]
				}
			}
		}
		if into == nil {
			into = ruling
			merged = append(merged, ruling)
		} else {
			into.Twins = append(into.Twins, ruling.Faults()...)
		}
		for _, key := range families {
			if first[key] == nil && into.Decision == key.decision {
				first[key] = into
			}
		}
	}
	for _, ruling := range merged {
		if !ruling.IsCause {
			leadWithCommonestProvider(ruling)
		}
	}
	return merged
}

// patchedAlong finds the cause whose patch cures a listed fault of the same app anyway. The causes come first.
func patchedAlong(earlier []*Ruling, listed *Ruling) *Ruling {
	if listed.Decision != List || listed.Fault.Family == "" {
		return nil
	}
	isKin := func(fault *model.Fault) bool {
		return fault.App == listed.Fault.App && fault.Family == listed.Fault.Family && fault.Verdict == listed.Fault.Verdict
	}
	for _, cause := range earlier {
		if !cause.IsCause {
			break
		}
		if cause.Decision == Patch && slices.ContainsFunc(cause.Faults(), isKin) {
			return cause
		}
	}
	return nil
}

// leadWithCommonestProvider tells a group of races by the provider that most of them wait for.
func leadWithCommonestProvider(ruling *Ruling) {
	faults := ruling.Faults()
	waiting := map[string]int{}
	providerOf := func(fault *model.Fault) string {
		if provider := fault.RacesWith(); provider != nil {
			return provider.Name
		}
		return ""
	}
	for _, fault := range faults {
		if name := providerOf(fault); name != "" {
			waiting[name]++
		}
	}
	lead := 0
	for i, fault := range faults {
		if waiting[providerOf(fault)] > waiting[providerOf(faults[lead])] {
			lead = i
		}
	}
	ruling.Fault = faults[lead]
	ruling.Twins = slices.Delete(faults, lead, lead+1)
}
