// Package server runs the GitHub App.
//
// In go a [Config], and then webhooks from GitHub and alerts from a cluster. Out go pull requests and comments, and
// logs and metrics. This package only connects the parts, which a request passes in this order:
//
//   - webhook checks the sender, and turns the request into the events of package task.
//   - queue stores them as jobs in the database, and hands each to a worker.
//   - runner does the job. It finds the repo in the index, fetches its files with download, diagnoses them in the
//     sandbox, and has package incident see to the pull request.
package server
