// Package ghapp acts as the GitHub App.
//
// In go the App's id and private key. Out come its installations, their repositories, and the webhooks that GitHub
// failed to deliver. [App.Open] gives a forge whose token reaches one repository. [Registration] creates a new App.
package ghapp
