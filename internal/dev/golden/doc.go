// Package golden holds what syncmend says about every scenario, so that no change to it goes unseen.
//
// Its test runs a fix on each repo of testdata/scenarios, once alone ("cold") and once with its status.json as
// evidence ("status"). It compares the JSON, the text and the pull requests with the files in this package's testdata.
// After a change that is meant, write them again and read the diff:
//
//	go test ./internal/dev/golden -update
package golden
