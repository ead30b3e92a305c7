package redact

import "testing"

func TestDiffMasksOnlyLinesWithASecret(t *testing.T) {
	const plain = "--- a/s.yaml\n+++ b/s.yaml\n@@ -1,3 +1,3 @@\n-metadata: {name: db}\r\n+metadata: {name: db, annotations: {a: b}}\r\n\n"
	for diff, want := range map[string]string{
		plain:                              plain,
		" stringData: {p: opensesame}\r\n": " stringData: REDACTED\n",
		"   password: opensesame\n":        "   password: REDACTED\n",
		`+{"metadata":{"name":"db"},"data":{"p":"b3Blbg=="}}`: `+{"metadata":{"name":"db"},"data":REDACTED}`,
	} {
		if got := Diff(diff); got != want {
			t.Errorf("Diff(%q) = %q, want %q", diff, got, want)
		}
	}
}
