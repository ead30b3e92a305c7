// Package checkout answers an incident's queries from a folder on disk.
//
// In go a folder and an incident.Query. Out comes an incident.Diagnosis, with a fix for each finding. [Bot] makes a
// whole incident.Bot from a folder and its settings. [Repo] diagnoses any branch of a repository, and fetches the
// other branches that its apps track. [Local] is a Repo with one commit on disk.
package checkout
