// Package incident takes one incident from its trigger to a pull request, and looks after that pull request.
//
// In goes a [Bot]: a forge, a base branch and a function that diagnoses a [Query]. It has four jobs:
//
//   - [Bot.Handle] takes an alert or an issue, and gives each root cause its one pull request, into the branch that
//     its app tracks. It follows that pull request until the app has recovered (follow.go, aftermerge.go).
//   - [Bot.Refresh] diagnoses our open pull requests again after a push, and updates or closes them. It then opens
//     those that had to wait (waiting.go).
//   - [Bot.Check] tells a person's pull request of a fault that it adds.
//   - [Bot.Obey] carries out a command from a comment.
//
// Out comes a [Result], with an [Outcome] for each root cause and Markdown for a reader, or a [CheckResult].
//
// The forge holds all the state: in branch names, commit trailers and the markers of marker.go. Every step first reads
// what is there, so a run that is cut short or that races another is finished by the next, with no duplicate.
//
// This package renders nothing itself. The command line, the Action and the App each supply Bot.Diagnose.
package incident
