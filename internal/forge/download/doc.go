// Package download puts a commit's files in a folder, byte for byte, without git.
//
// GitHub's archive is the cheap way to get them, but .gitattributes can drop files from it or rewrite them. So the
// commit's tree decides what is written, each file is checked against its blob's hash, and the rest is fetched as
// blobs.
//
// In go a [Source] and a commit. [Cache.Get] gives a folder, and a function that releases it.
package download
