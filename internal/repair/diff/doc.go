// Package diff turns edits, which hold whole files, into a unified diff that shows no credential.
//
// Context stops short of each line that may hold one, and git apply still takes the diff. A hunk can't do without its
// changed lines and the one line after them. A credential in those is masked, and the result says so. This is the only
// place where a diff is masked: reports and pull requests show it as it is.
package diff
