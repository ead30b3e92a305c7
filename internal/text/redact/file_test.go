package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// In these files every credential is hunter2. A line without it must stay as it is.
var credentialFiles = map[string]string{
	"quoted keys":  "'kind': 'Secret'\n\"stringData\":\n  'URL': 'hunter2'\n'metadata':\n  'name': 'db'\n",
	"spaced colon": "data :\n  a : hunter2\nkind : Secret\nmetadata :\n  name : db\n",
	"one line":     "{kind: 'Secret', metadata: {name: größe}, data: {a: hunter2, b: \"hunter2}\"}}\n",
	"JSON":         "{\n\t\"data\": {\n\t\t\"a\": \"hunter2\"\n\t},\n\t\"kind\": \"Secret\"\n}\n",
	"List":         "kind: List\nitems:\n- kind: ConfigMap\n  data:\n    a: b\n- data:\n    a: hunter2\n  kind: Secret\n",
	"documents":    "kind: Secret\ndata:\n  a: hunter2\n---\nkind: ConfigMap\ndata:\n  a: b\n",
	"long scalars": "kind: Secret\ndata:\n  a: |\n    hunter2\n\n    # hunter2\n  b: \"hunter2\n    hunter2\"\ntype: x\n",
	"anchor":       "x: &p hunter2\ny: &m\n  a: hunter2\nz: &other b\npassword: *p\nstringData: *m\n",
	"merged kind":  "a: &s {kind: Secret}\nb:\n  <<: *s\n  data:\n    a: hunter2\n",
	"template": "{{- if .Values.on }}\nkind: Secret\nmetadata:\n  name: {{ include \"name\" . }}\ndata:\n" +
		"  a: {{ .Values.a | b64enc }}\n  b: {{ \"hunter2\" | b64enc }}\n  {{- if .Values.c }}\n  c: hunter2\n" +
		"  {{- end }}\n{{- end }}\n",
	"template's kind":     "kind: {{ .Values.kind }}\ndata:\n  a: hunter2\n",
	"template's variable": "{{- $password := \"hunter2\" }}\n{{- $name := \"db\" }}\na: b\n",
	"template's branches": "spec:\n  {{- if .a }}\n  - b\n  {{- else }}\n  c: d\n  {{- end }}\n  token: hunter2\nz: y\n",
	"values in a string":  "helm:\n  values: |\n    db:\n      wave: 1\n      pass: hunter2\n      port: 1\n  a: b\n",
	"values in quotes":    "helm:\n  values: \"db:\\n  pass: hunter2\\n\"\n  a: \"b: c\"\n",
	"inline patch":        "patches:\n- patch: |-\n    kind: Secret\n    data:\n      a: hunter2\n  target:\n    kind: Secret\n    name: db\n",
	"JSON patch":          "- op: add\n  path: /data/a\n  value: hunter2\n- op: add\n  path: /spec/a\n  value: some-text\n",
	"parameters":          "parameters:\n- value: hunter2\n  name: db.password\n- {name: wave, value: '1'}\n",
	"env":                 "env:\n- name: PGPASSWORD\n  value: hunter2\n- name: TOKEN\n  valueFrom:\n    secretKeyRef: {name: a, key: b}\n",
	"literals":            "secretGenerator:\n- name: a\n  literals: [X=hunter2]\n- literals:\n  - X=hunter2\n  name: b\nconfigMapGenerator:\n- literals: [X=y]\n- literals:\n  - DB_PASSWORD=hunter2\n",
	"comments":            "password: hunter2 # yearly\na: b # token: hunter2\nc: d\n# apiKey: hunter2\n# The secret: it is made elsewhere\n",
	"key names":           "jwtSecret: hunter2\napiKey: hunter2\nAWS_SECRET_ACCESS_KEY: hunter2\npasswordBase64: hunter2\ntokens:\n- hunter2\n",
	"references": "secretName: a\nexistingSecret: a\nexistingSecretPasswordKey: a\ntopologyKey: a\nimagePullSecrets: [a]\n" +
		"automountServiceAccountToken: false\npassword: \"\"\ntoken: ${TOKEN}\nsecret:\n  secretName: a\n  syncWave: 1\n",
	"map of secrets": "secrets:\n  wave: 1\n  db: hunter2\n",
	"URLs":           "a: postgres://me:hunter2@db/x\nb: https://org@example.com/x\nc: postgres://me:$(PW)@db/x\n",
	"arguments":      "args:\n- --db-password\n- hunter2\n- --env=API_TOKEN=hunter2\n- --port\n- '1'\n",
	"settings file":  "data:\n  app.ini: |\n    [db]\n    password = hunter2\n",
	"broken":         "kind: Secret\nstringData: {a: \"hunter2\n  b: hunter2\n",
	"broken list":    "env:\n- name: PASSWORD\n  value: \"hunter2\n",
	"broken alias":   "a: &p hunter2\npassword: [*p, hunter2\n",
	"broken, benign": "a: [b\nc: d\n",
}

func TestCredentialsAreMaskedAndNothingElse(t *testing.T) {
	for name, text := range credentialFiles {
		for _, saved := range []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n"), "---\n" + text} {
			file := NewFile([]byte(saved))
			index := 0
			for line := range strings.Lines(saved) {
				masked := file.Masked(index)
				holdsOne := strings.Contains(line, "hunter2")
				if strings.Contains(masked, "hunter2") || (!holdsOne && masked != line) {
					t.Errorf("%s: %q becomes %q", name, line, masked)
				}
				if holdsOne && !file.MayHoldCredential(index) {
					t.Errorf("%s: %q counts as harmless", name, line)
				}
				index++
			}
		}
	}
}

func TestAMaskLeavesTheRestOfItsLine(t *testing.T) {
	file := NewFile([]byte("{kind: Secret, data: {a: hunter2}, metadata: {name: db}}\r\n"))
	if got, want := file.Masked(0), "{kind: Secret, data: {a: REDACTED}, metadata: {name: db}}\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVariableOfAnyNameIsDoubtedButNotMasked(t *testing.T) {
	file := NewFile([]byte("- name: UPSTREAM\n  value: something\n"))
	if file.MayHoldCredential(0) || !file.MayHoldCredential(1) || file.Masked(1) != "  value: something\n" {
		t.Errorf("the value becomes %q, and is doubted: %t", file.Masked(1), file.MayHoldCredential(1))
	}
}

func TestDamagedFilesKeepTheirLines(t *testing.T) {
	const damage = "\n\r\t \"'{}[]#&*|>-:?\xff"
	for name, text := range credentialFiles {
		random := rand.New(rand.NewPCG(1, uint64(len(text))))
		for range 200 {
			data := []byte(text)
			for range 1 + random.IntN(4) {
				data[random.IntN(len(data))] = damage[random.IntN(len(damage))]
			}
			file := NewFile(data)
			index := 0
			for line := range strings.Lines(string(data)) {
				if masked := file.Masked(index); strings.Count(masked, "\n") != strings.Count(line, "\n") {
					t.Fatalf("%s: in %q, %q becomes %q", name, data, line, masked)
				}
				index++
			}
		}
	}
}

func TestTextMasksPastedYAML(t *testing.T) {
	const issue = "The sync fails: see below.\n```yaml\n'kind': 'Secret'\n'data':\n  a: hunter2\n```\n" +
		"env:\n- name: DB_PASS\n  value: hunter2\njwtSecret: hunter2 # old\nsecret \"db\" not found\n"
	got := Text(issue)
	if strings.Contains(got, "hunter2") || !strings.Contains(got, `secret "db" not found`) {
		t.Errorf("got:\n%s", got)
	}
}
