// Package splice changes one value of a YAML or JSON file, or of a template of one, and keeps every other byte.
//
// A file's bytes and an [Op] go into [Apply]. The new bytes come out, or an error that says why no safe edit exists.
// The syntax tree places each edit. A second parse proves that it changed what was meant and nothing else.
package splice
