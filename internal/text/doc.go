// Package text holds the small operations on text that many packages need.
//
// [Decode] takes the bytes of a file and gives UTF-8. [Shorten] and [Count] take a string or a number and give words
// for a message. Nothing here makes text safe to show: the packages redact and escape below do that.
package text
