package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestObjectMasksCredentialsAndNothingElse(t *testing.T) {
	for text, kept := range map[string][]string{
		`{kind: Secret, type: Opaque, data: {url: hunter2}, stringData: {b: hunter2}, metadata: {annotations: {
			kubectl.kubernetes.io/last-applied-configuration: '{"data": {"url": "hunter2"}}',
			kapp.k14s.io/original: hunter2, argocd.argoproj.io/sync-wave: "-1"}}}`: {`"url"`, `"b"`, `"-1"`, "Opaque"},
		`{kind: Secret, data: {a: "++++++++", b: "++++++++++++"}}`:                                  {`"++++++++"`, `"++++++++++++"`},
		`{env: [{name: DB_PASSWORD, value: hunter2}, {name: MODE, value: fast}]}`:                   {"DB_PASSWORD", "fast"},
		`{env: [{name: DB, value: "postgres://shop:hunter2@db/shop"}]}`:                             {"@db/shop"},
		`{env: [{name: API_TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}]}`:            {`"api"`, `"token"`},
		`{args: [--password, hunter2, --token=hunter2, --port, "80"]}`:                              {"--port", `"80"`},
		`{kind: ConfigMap, data: {apiKey: hunter2, app.yaml: "port: 80\npassword: hunter2\n"}}`:     {"port: 80"},
		`{kind: ConfigMap, data: {lines: "a\r\nb\u00a0"}}`:                                          {"a\\r\\nb\u00a0"},
		`{helm: {parameters: [{name: db.password, value: hunter2}], valuesObject: {pin: hunter2}}}`: {"db.password"},
		`{volumes: [{secret: {secretName: tls}}], imagePullSecrets: [{name: registry}]}`:            {"tls", "registry"},
		`{metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration:
			'{"replicas": 3, "env": [{"name": "TOKEN", "value": "hunter2"}]}'}}}`: {`replicas\":3`},
	} {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &object); err != nil {
			t.Fatal(err)
		}
		before, _ := json.Marshal(object)
		masked := Object(object)
		got, _ := json.Marshal(masked)
		if strings.Contains(string(got), "hunter2") {
			t.Errorf("a credential is left in %s", got)
		}
		for _, part := range kept {
			if !strings.Contains(string(got), part) {
				t.Errorf("%s is lost from %s", part, got)
			}
		}
		if diff := cmp.Diff(masked, Object(masked)); diff != "" {
			t.Errorf("masking twice changes %s:\n%s", got, diff)
		}
		if after, _ := json.Marshal(object); string(after) != string(before) {
			t.Errorf("the input became %s", after)
		}
	}
}
