// Package cache computes a value once and shares it between goroutines.
//
// A key and a function that computes its value go in. The function's value and error come out, for that caller and for
// every later one with the same key. A [Map] holds them in memory for as long as it lives.
package cache
