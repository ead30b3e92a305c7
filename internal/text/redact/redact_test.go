package redact

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// The tokens are put together here so that secret scanners don't take this file for a leak.
func masked() map[string][2]string {
	body := strings.Repeat("a1B2", 9)
	jwt := "eyJ" + body + ".eyJ" + body + "." + body
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE" + body
	return map[string][2]string{
		"GitHub token":       {"bad credentials ghp_" + body + ".", "bad credentials REDACTED."},
		"long App token":     {"using ghs_12345_" + jwt + " failed", "using REDACTED failed"},
		"fine-grained token": {"github_pat_11" + body + "_" + body, "REDACTED"},
		"hidden token":       {"gh\u200bp_\x1b[0m" + body, "REDACTED"},
		"JWT":                {"cookie " + jwt, "cookie REDACTED"},
		"AWS key":            {"id AKIA" + "IOSFODNN7EXAMPLE denied", "id REDACTED denied"},
		"URL password":       {`Get "https://bot:p@ss@git.example.com/a.git": 401`, `Get "https://REDACTED@git.example.com/a.git": 401`},
		"URL user":           {"https://hunter2@git.example.com/a", "https://REDACTED@git.example.com/a"},
		"database URL":       {"postgres://app:hunter2@db/app", "postgres://REDACTED@db/app"},
		"URL query":          {"https://example.com/a?ref=v1&private_token=hunter2&x=1", "https://example.com/a?ref=v1&private_token=REDACTED&x=1"},
		"bearer header":      {"Authorization: Bearer abc next", "Authorization: Bearer REDACTED next"},
		"basic header":       {`{"Authorization":["Basic dTpw"]}`, `{"Authorization":["Basic REDACTED"]}`},
		"helm values": {
			"`helm template . --set db.pass=two words --set-string a=b,c=d --include-crds` failed exit status 1",
			"`helm template . --set db.pass=REDACTED --set-string a=REDACTED --include-crds` failed exit status 1",
		},
		"password flag": {"helm pull --password hunter2 --repo x", "helm pull --password REDACTED --repo x"},
		"assignment":    {`DB_PASSWORD="a b" next`, "DB_PASSWORD=REDACTED next"},
		"JSON field":    {`{"apiKey": "hunter2", "a": 1}`, `{"apiKey": REDACTED, "a": 1}`},
		"YAML field":    {"db:\n  adminPassword: hunter2\n  port: 1", "db:\n  adminPassword: REDACTED\n  port: 1"},
		"private key":   {"key " + key + "\n-----END RSA PRIVATE KEY----- refused", "key REDACTED refused"},
		"cut key":       {"key " + key, "key REDACTED"},
		"patch": {
			`patch: {"data":{"a":"x}\"y"},"metadata":{"annotations":{"last":"{\"stringData\":{\"b\":\"z}\\\"w\"},\"kind\":\"Secret\"}"}}} to: db`,
			`patch: {"data":REDACTED,"metadata":{"annotations":{"last":"{\"stringData\":REDACTED,\"kind\":\"Secret\"}"}}} to: db`,
		},
		"variable in a Go struct":   {`core.EnvVar{Name:"DB_PASSWORD", Value:"a b"}, core.EnvVar{Name:"PORT", Value:"1"}`, `core.EnvVar{Name:"DB_PASSWORD", Value:REDACTED}, core.EnvVar{Name:"PORT", Value:"1"}`},
		"variable in JSON":          {`[{"name":"API_TOKEN","value":"hunter2"}]`, `[{"name":"API_TOKEN","value":REDACTED}]`},
		"variable in a JSON string": {`[{\"name\":\"API_TOKEN\",\"value\":\"hunter2\"}]`, `[{\"name\":\"API_TOKEN\",\"value\":REDACTED}]`},
		"variable in a Go map":      {`env:[map[name:DB_PASSWORD value:hunter2]]`, `env:[map[name:DB_PASSWORD value:REDACTED]]`},
		"refused Secret value":      {`Secret "db" is invalid: data[p]: Invalid value: "hunter2": bad`, `Secret "db" is invalid: data[p]: Invalid value: REDACTED: bad`},
		"unquoted Secret value":     {`.stringData.pin: expected string, got &value.valueUnstructured{Value:1234}`, `.stringData.pin: expected string, got &value.valueUnstructured{Value:REDACTED}`},
		"Go map":                    {`Invalid value: "map[data:map[a:aHVudGVy] kind:Secret]": bad`, `Invalid value: "map[data:REDACTED kind:Secret]": bad`},
		"cut patch":                 {`patch: {"data":{"a":"aHVudG`, `patch: {"data":REDACTED`},
		"Secret YAML":               {"data:\n  a: aHVudGVy\n\n  b: |\n    x\nkind: Secret", "data:\n  a: REDACTED\n\n  b: |\n    REDACTED\nkind: Secret"},
		"colour":                    {"\x1b[31mfailed\x1b[0m \\u001b[1mnow\x1b]0;title\x07", "failed now"},
		"control":                   {"a\x00b\u202ec\r\nd\re\tf\xff", "abc\nd\ne\tf"},
		"no-break gap":              {"not\u00a0found", "not found"},
	}
}

func TestTextMasks(t *testing.T) {
	for name, c := range masked() {
		got := Text(c[0])
		if got != c[1] {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c[1])
		}
		if again := Text(got); again != got {
			t.Errorf("%s: a second pass gives %q", name, again)
		}
	}
}

func TestTextKeepsWhatDiagnosisNeeds(t *testing.T) {
	for _, text := range []string{
		`secret "db-password" not found`,
		`couldn't find key token in Secret shop/db`,
		`failed to fetch oauth token: unexpected status 401`,
		`ssh://git@github.com/acme/gitops.git and git@github.com:acme/gitops.git`,
		`metadata: {"name":"a"} metadata.annotations: Too long`,
		`Post "https://hook.system.svc:443/validate?timeout=10s": connection refused`,
		`registry.example.com/task-runner-with-a-very-long-name@sha256:6b347170986a1e9fcddff3f367de3c0a93db9b92`,
		"kind: ConfigMap\ndata:\n  größe: 日本語",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range masked() {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isControl) {
			t.Errorf("Text(%q) = %q, which is not printable", text, got)
		}
	})
}
