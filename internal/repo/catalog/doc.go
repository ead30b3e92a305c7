// Package catalog supplies stand-in objects for well-known charts, URLs and git folders that can't be fetched.
//
// A remote source, with its version, release name and values, goes into [StandIns]. Stand-ins come out: the objects
// that the source would render, cut down to the fields that bear on the order of a sync.
//
// A lookup finds the entry whose address matches, picks the measured version that is nearest, applies that sample's
// rules to the values, and fills in the names. The entries are in data/. The package facts defines their format, and
// the package derive writes them.
package catalog
