// Package checkout answers an incident's queries from a folder on disk.
//
// In go a folder and an incident.Query. Out comes an incident.Diagnosis, with a fix for each finding. [Bot] makes a
// whole incident.Bot from a folder and its settings.
package checkout
