// Package redact decides what a credential is, and keeps credentials out of all that syncmend shows, stores or sends.
//
// It takes three kinds of input:
//
//   - A file of the repo goes into [NewFile]. What comes out says of each line whether it may hold a credential, and
//     gives the line with the credential masked. Diffs and quoted lines are made from it. [Known] adds the values that
//     the repo's Secrets are rendered with.
//   - Free text, such as an alert or an error, goes into [Text]. It comes out printable and masked.
//   - A live object goes into [Object], or into [WithoutFreeForm] if it is to be stored. A masked copy comes out.
//
// The first two rest on one reading of parsed YAML: outline.go parses, also templates and broken files, rules.go says
// which values are credentials, and keys.go judges a key by its name. patterns.go finds what needs no structure, such
// as a token with a known prefix. inlinedata.go handles the maps that Kubernetes prints inside an error.
package redact
