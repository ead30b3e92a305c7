package rules

// All lists the rules by precedence. A broken order or an error text goes to the first rule that takes it, so the
// mechanism that the author relied on comes before the kind of object that is late.
func All() []Rule {
	return []Rule{
		oversized(),
		onlyHooks(),
		stageOrder(),
		projectMissing(),
		inertWave(),
		retryGap(),
		hookDeadlock(),
		namespaceMissing(),
		webhookOrder(),
		secretOrder(),
		crdOrder(),
		waveDeadlock(),
		suspendedWave(),
		failingHealthCheck(),
		pathMoved(),
		projectForbids(),
		removedAPI(),
		wrongType(),
		plainJob(),
		immutableField(),
		keyNotDefined(),
		twoOwners(),
		perpetualDiff(),
		other(),
	}
}
