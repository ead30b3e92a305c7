package locate

import (
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/source"
)

const template = `{{- /*
kind: Job
*/}}
{{- if .Values.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.name" . }}-config
{{- end }}
{{- range .Values.jobs }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ .name }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
{{ include "shop.labels" . | indent 2 }}
  name: {{ .Release.Name }}-migrate
  annotations:
    "helm.sh/hook": pre-install
spec:
  containers:
    - name: shop-config
      envFrom:
        - configMapRef:
            name: {{ include "shop.name" . }}-config
`

const manifests = `# two of a name
kind: List
items:
- apiVersion: v1
  kind: Secret
  metadata: {name: db, namespace: a}
- apiVersion: v1
  kind: Secret
  metadata: {name: db, namespace: b}
---
roleRef:
  kind: Role
  name: reader
kind: RoleBinding
---
apiVersion: v1
kind: Role
metadata:
  name: reader
`

const kustomization = `resources:
  - https://example.com/one/install.yaml
  - https://example.com/second/install.yaml
helmCharts:
  - name: redis
  - name: vault
configMapGenerator:
  - name: env
  - name: env-extra
`

const application = `kind: Application
metadata:
  name: certs
spec:
  source:
    repoURL: https://charts.example.com
    chart: certs
`

func locator(t *testing.T, encode func(string) []byte) *Locator {
	t.Helper()
	tree, err := source.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return New(tree.With(map[string][]byte{
		"t.yaml": encode(template), "m.yaml": encode(manifests), "k.yaml": encode(kustomization), "a.yaml": encode(application),
		"Chart.yaml": encode("name: redis\ndependencies:\n- name: nats\n- name: redis\n"),
		"v.yaml":     encode("applications:\n  one:\n    project: a\n  two:\n    project: b\n"),
	}))
}

func object(kind, namespace, name string, origin model.Origin) *model.Object {
	return &model.Object{Ref: kube.Ref{Kind: kind, Namespace: namespace, Name: name}, Origin: origin}
}

func TestLinesAreFoundHoweverTheFileIsSaved(t *testing.T) {
	inTemplate := model.Origin{Kind: model.FromTemplate, File: "t.yaml"}
	inManifest := model.Origin{Kind: model.FromManifest, File: "m.yaml"}
	via := func(kind model.LayerKind, file, remote string) model.Origin {
		return model.Origin{Remote: remote, Layers: []model.Layer{{Kind: kind, File: file}}}
	}
	app := &model.App{Object: object("Application", "", "certs", model.Origin{File: "a.yaml"}), Sources: []model.Source{{Chart: "certs"}}}
	cases := []struct {
		obj           *model.Object
		mention, want string
	}{
		{object("ConfigMap", "", "shop-config", inTemplate), "", "t.yaml:5"},
		{object("Job", "", "shop-seed", inTemplate), "", "t.yaml:12"},
		{object("Job", "", "shop-migrate", inTemplate), "", "t.yaml:18"},
		{object("Job", "", "shop-migrate", inTemplate), "helm.sh/hook", "t.yaml:24"},
		{object("Job", "", "shop-migrate", inTemplate), "shop-config", "t.yaml:30"},
		{object("Job", "", "shop-migrate", inTemplate), "absent", "t.yaml:18"},
		{object("Secret", "b", "db", inManifest), "", "m.yaml:7"},
		{object("Role", "", "dev-reader", model.Origin{File: "m.yaml", Name: "reader"}), "", "m.yaml:16"},
		{object("Role", "", "reader", model.Origin{File: "m.yaml", Line: 15}), "", "m.yaml:16"},
		{object("ConfigMap", "", "dev-env-extra-5g2k", model.Origin{Kind: model.FromGenerator, File: "k.yaml"}), "", "k.yaml:9"},
		{object("Application", "", "two", model.Origin{Kind: model.FromValues, File: "v.yaml"}), "", "v.yaml:4"},
		{object("Job", "", "x", via(model.LayerKustomization, "k.yaml", "https://example.com/second/install.yaml")), "", "k.yaml:3"},
		{object("Job", "", "x", via(model.LayerKustomization, "k.yaml", "chart vault 1.0.0")), "x", "k.yaml:6"},
		{object("Job", "", "x", via(model.LayerChart, "Chart.yaml", "chart redis 1.0.0")), "", "Chart.yaml:4"},
		{object("Job", "", "x", model.Origin{Remote: "chart certs 1.0.0"}), "", "a.yaml:7"},
	}
	encodings := map[string]func(string) []byte{
		"plain":        func(s string) []byte { return []byte(s) },
		"BOM and CRLF": func(s string) []byte { return []byte("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n")) },
		"UTF-16":       func(s string) []byte { return []byte("\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00") },
	}
	for name, encode := range encodings {
		l := locator(t, encode)
		for _, c := range cases {
			if got := l.Mention(app, c.obj, c.mention).String(); got != c.want {
				t.Errorf("%s: %s, mention of %q: got %s, want %s", name, c.obj.Ref, c.mention, got, c.want)
			}
		}
	}
}

func FuzzOutlineStaysInTheFile(f *testing.F) {
	f.Add(template, "Job", "shop-migrate")
	f.Add(manifests, "ConfigMap", "shop")
	f.Add("secretGenerator:\n- name: key\n", "Secret", "key-1a2b")
	f.Fuzz(func(t *testing.T, text, kind, name string) {
		o := readOutline("a.yaml", []byte(text))
		spans := []span{o.generator(kind, name), o.entryNamed(name)}
		if found, ok := o.manifest(kind, name, "shop", 0); ok {
			spans = append(spans, found)
		}
		for _, s := range spans {
			if at := s.mention(name); s.end > len(o.lines) || at < s.start || at > max(s.start, s.end-1) {
				t.Errorf("line %d in %d to %d, of %d lines", at, s.start, s.end, len(o.lines))
			}
		}
	})
}
