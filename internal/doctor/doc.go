// Package doctor checks the bot's set-up before an incident does.
//
// In go a checkout, the credentials for GitHub and a live source. Out comes a [Check] for each thing that was tried,
// with the remedy if it failed. It changes nothing, on GitHub or on a cluster.
package doctor
