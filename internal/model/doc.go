// Package model holds the plain data that the other packages hand to each other. It does no work of its own.
//
// A scan makes these types in this order:
//
//	Repo, World, App, Object   what the checkout renders to
//	Evidence, Snapshot         what an alert says, and what the cluster holds
//	Graph, Node, Need          what each object needs, and what provides it
//	BrokenOrder                a need that a sync can't meet in time
//	Fault                      what is wrong, in a rule's words
//	Diagnosis                  how well a fault explains the Evidence
//	Finding, Report            what is printed
//
// A repair then turns a rule's Changes into Edits, and describes them in a Fix.
package model
