// Package facts is the catalog's data format: what was measured of one source, and how values change it.
//
// An [Entry] holds one [Sample] for each measured version. A sample has the objects that the defaults yield, and a
// [Rule] for each value that changes them. [Decode] and [Encode] read and write an entry's file.
//
// A chart's values go into [Sample.Apply], and the objects under those values come out, with placeholders for names.
package facts
