// Package dbtest gives tests a real database of each kind.
//
// In goes a test. Out comes the address of an empty SQLite or PostgreSQL database.
package dbtest
