// Package remote fetches what a repo refers to outside itself: charts, URLs, other git repos and other revisions.
//
// An address and a version go into a [Fetcher]. A file's bytes, or the path of an archive or a folder, come out. Paths
// lead into a cache on disk that all runs share, or into a checkout that the user named, and are only to be read. An
// error says what couldn't be fetched, and holds no credential.
//
// [Options] choose one of three modes. By default the user's Helm, Docker and git credentials are used. Offline serves
// only the cache and local checkouts. Hosted is for other people's repos: it uses no credentials, and connects only to
// public addresses and allowed networks.
package remote
