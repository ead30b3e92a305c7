// Package derive measures a chart, a manifest or a folder, and records the result in the catalog.
//
// A source on disk goes into [Measure], and one sample comes out. [Store.Save] adds it to a catalog entry.
//
// Each rendered object is reduced to a skeleton: the fields that bear on the order of a sync. For a chart, settings are
// then tried, each one a value at a path. A setting that changes the skeletons becomes a rule of the sample.
// See docs/catalog.md.
package derive
