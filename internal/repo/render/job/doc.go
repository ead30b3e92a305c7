// Package job holds what every renderer uses inside a worker.
//
// A [Session] goes into a render. It opens a checkout as [Files], which can't read outside it, and hands out what the
// parent has fetched. It also records each [Want] that the parent has yet to fetch, and as a [Seen] all that was
// read. A [Checkout] tells later whether a folder still shows the same.
//
// An [Output] comes out: objects, gaps and remarks. An error becomes a gap. It is an [Unseen] if the input is only out
// of our reach; any other error means that Argo CD would fail too.
package job
