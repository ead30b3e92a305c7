package rules

// waveDeadlock comes last, and takes every order that no other rule names.
func waveDeadlock(p pass) string { return p.story() + p.lateness() }
