// Package forge says what syncmend needs from the service that hosts a repository. Its subpackage github provides it.
//
// In go branch names, commits, files to write and Markdown. Out come plain values: files, pull requests, comments and
// links. A caller never sees an HTTP status or a type of a client library. It tells failures apart with errors.Is and
// the sentinels of this package, and a rate limit by the type RateLimitError.
//
// A Forge retries what may pass by itself, reads every page of a list, and is safe for concurrent use. It holds no
// policy: whether to push, comment or close is decided in package incident.
//
// Forge holds only what every forge and every token can do. An ability that some lack belongs in an interface of its
// own, which the caller tests for.
package forge
