// Package scaffold makes the files that switch the bot on in a repo, and the alerting that feeds it.
//
// In go [Options] that name the repo, its branch and the label. [Render] gives the workflow, the settings file, or the
// settings for Argo CD Notifications or Prometheus. [Write] puts files in the repo, and keeps those that exist.
package scaffold
