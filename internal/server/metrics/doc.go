// Package metrics counts what the server does.
//
// In go answered requests and finished runs of jobs. Out comes a handler for Prometheus to scrape.
package metrics
