package redact

import (
	"strings"
	"testing"
)

func TestAKnownValueIsACredentialUnderAnyKey(t *testing.T) {
	known := Known{}
	for _, value := range []string{"tulipsorange", "it's-a-tulip", "tulipe-dorée", "tulip one\ntulip two\n", "admin"} {
		known.Add(value)
	}
	masked := func(text string) string {
		file, out := known.NewFile([]byte(text)), ""
		for line := range strings.Count(text, "\n") {
			out += file.Masked(line)
		}
		return out
	}
	for _, text := range []string{
		"license: tulipsorange\n", "license: 'tulipsorange' # ours\r\n", "a: [b, tulipsorange]\n", "- tulipsorange\n",
		`{"a": "tulipsorange"}` + "\n", "A=b\nLICENSE=tulipsorange\n", "# license: tulipsorange\n",
		`a: {{ .Values.a | default "tulipsorange" }}` + "\n", "a: 'it''s-a-tulip'\n", "a: tulipe-dorée\n",
		"a: |\n  tulip one\n  tulip two\nb: c\n", "values: |\n  a: tulipsorange\n",
	} {
		if got := masked(text); strings.Contains(got, "tulip") || !strings.Contains(got, Mask) {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
	for _, text := range []string{
		"user: admin\n", "image: tulipsorange:1\n", "name: my-tulipsorange\n", "tulipsorange: 1\n", "a: tulip one\n",
	} {
		if got := masked(text); got != text {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
}
