// Package cases judges syncmend's answer for each small repo under testdata/cases.
//
// A case is a folder with the repo in before/, its evidence files, and a case.json that says what a right answer
// holds. The test runs "fix --write" on a copy, and checks the exit status, the JSON and the changed lines.
// testdata/cases/README.md describes the format. To judge one folder of cases:
//
//	go test ./internal/dev/cases -run TestCases/core
package cases
