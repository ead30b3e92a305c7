// Package webhook turns requests from GitHub and from alert senders into stored jobs.
//
// In goes an HTTP request with a signature or a token. Out go events for the queue, and an answer that says whether
// they were stored. It calls no other service, so it answers also while GitHub is down.
package webhook
