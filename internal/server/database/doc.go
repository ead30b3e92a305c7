// Package database opens the server's SQLite file or PostgreSQL database, and hides the difference between them.
//
// Queries are written once, in the SQL that both understand, with $1 placeholders and times in Unix milliseconds.
//
// In goes a file's path or a postgres:// URL. Out comes a [DB] whose schema is up to date.
package database
