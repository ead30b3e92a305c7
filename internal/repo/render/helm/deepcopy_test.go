package helm

import (
	"bytes"
	"fmt"
	"maps"
	"testing"
)

func TestAQuickCopyYieldsWhatHelmsOwnDoes(t *testing.T) {
	for template, isRewritten := range map[string]bool{
		`{{ $c := merge (deepCopy .) (dict "a" 1) }}{{ $c.a }} {{ .a }} {{ $c.Files.Get "sub/.x" }} {{ .Files.Get "y" }}`:   true,
		`{{- $c := deepCopy $ -}} {{ $_ := set $c.Values "k" "new" }}{{ .Values.k }} {{ typeOf $c }} {{ typeOf $c.Files }}`: true,
		`{{ mustDeepCopy . | toJson }} {{ toJson . }}`:                                                                      true,
		`{{ $c := mergeOverwrite (deepCopy .) (dict "Files" (.Files.Glob "y")) }}{{ len $c.Files }} {{ len .Files }}`:       true,
		`{{ range list 1 "a" (list 2) (dict "Files" "text") .Values }}{{ deepCopy . }}{{ (deepCopy $).Values.k }}{{ end }}`: true,
		`{{ define "a" }}{{ (deepCopy .).Values.k }}{{ end }}{{ include "a" (dict "Values" .Values "Files" .Files) }}`:      true,
		`{{ if deepCopy . }}{{ with deepCopy . }}{{ .Release.Name }}{{ end }}{{ end }}`:                                     true,
		`deepCopy . {{ "(deepCopy .)" }} {{/* (deepCopy .) */}} {{ deepCopy .Values }} {{ $x := 1 }}{{ deepCopy $x }}`:      false,
	} {
		quick := withQuickCopies([]byte(template))
		if bytes.Equal(quick, []byte(template)) == isRewritten {
			t.Errorf("%s became %s", template, quick)
		}
		for name, render := range map[string]func([]file, map[string]any, Release) (texts, error){"3": renderWith3, "4": renderWith4} {
			run := func(template []byte) map[string]string {
				out, err := render([]file{
					{name: chartFile, data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
					{name: "sub/.x", data: []byte("ex")}, {name: "y", data: []byte("why")},
					{name: "templates/a.yaml", data: template},
				}, map[string]any{"k": "old"}, Release{Name: "shop", Cluster: Cluster{KubeVersion: "1.34.0"}})
				if err != nil {
					t.Errorf("Helm %s fails on %s: %v", name, template, err)
				}
				return out.templates
			}
			if want, got := run([]byte(template)), run(quick); !maps.Equal(want, got) {
				t.Errorf("Helm %s, %s:\ngot  %.300s\nwant %.300s", name, template, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}
