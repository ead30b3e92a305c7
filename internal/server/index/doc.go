// Package index remembers which repositories the App is installed on, and which apps each defines.
//
// In go the repositories of each installation and the apps of each repository. [Index.Find] takes an alert's evidence,
// and gives the repositories that may define its app. It also keeps the apps that each repository's pull
// requests wait to hear of.
package index
