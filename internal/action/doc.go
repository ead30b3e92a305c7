// Package action is the GitHub Action.
//
// In go the runner's environment, the inputs of action.yml, the event that started the job, and the checkout. [Run]
// decides from the event whether to handle an alert, refresh our pull requests, check a person's or obey a command,
// and has package incident do it.
// Out go the log with its annotations, the step's summary and outputs, and the report as JSON and
// SARIF.
package action
