// Package baseline stores the findings that a team has accepted, so that only new ones fail a scan.
//
// Marshal turns a report into the file. Parse turns the file into the accepted ids, each with its verdict.
package baseline
