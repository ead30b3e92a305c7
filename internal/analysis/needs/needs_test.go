package needs

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
)

func nodesOf(t *testing.T, settings model.ArgoSettings, text string) []*model.Node {
	t.Helper()
	objects, err := manifest.Parse("a.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	known, err := Load(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	app := &model.App{Name: "shop", Namespace: "web", Object: &model.Object{}, Objects: objects}
	return known.Build(&model.World{Apps: []*model.App{app}, Argo: settings}, nil).Nodes[app]
}

// The expected size is worked out the long way, by writing the annotation as kubectl does.
func TestTheAnnotationLimitHoldsToTheByte(t *testing.T) {
	for _, own := range []map[string]string{{}, {"note": "a <b>"}} {
		for _, total := range []int{AnnotationLimit, AnnotationLimit + 1} {
			configMap := func(padding int, annotations map[string]string, namespace string) string {
				metadata := map[string]any{"name": "big"}
				if len(annotations) > 0 {
					metadata["annotations"] = annotations
				}
				if namespace != "" {
					metadata["namespace"] = namespace
				}
				data, _ := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": map[string]string{"x": "<" + strings.Repeat("a", padding)}})
				return string(data)
			}
			applied := map[string]string{trackingAnnotation: "shop:/ConfigMap:web/big"}
			for key, value := range own {
				applied[key] = value
			}
			size := len(lastAppliedAnnotation) + len(configMap(0, applied, "web")+"\n")
			for key, value := range applied {
				size += len(key) + len(value)
			}
			want := map[int]int{AnnotationLimit + 1: total}[total]
			if got := nodesOf(t, model.ArgoSettings{}, configMap(total-size, own, ""))[0].OversizedAnnotations; got != want {
				t.Errorf("%d bytes with annotations %v: refused at %d, want %d", total, own, got, want)
			}
		}
	}
}

func TestSteps(t *testing.T) {
	for annotations, want := range map[string]string{
		`{}`: "wave 0",
		`{helm.sh/hook: "pre-install, pre-upgrade", helm.sh/hook-weight: "-5"}`: "PreSync wave -5",
		`{helm.sh/hook: "post-install,pre-upgrade"}`:                            "PreSync wave 0,PostSync wave 0",
		`{helm.sh/hook: pre-install, argocd.argoproj.io/hook: Sync}`:            "wave 0",
		`{helm.sh/hook-weight: "3", argocd.argoproj.io/sync-wave: "1"}`:         "wave 1",
		`{helm.sh/hook-weight: "3", argocd.argoproj.io/sync-wave: "first"}`:     "wave 3",
		`{helm.sh/hook: crd-install}`:                                           "wave 0",
		`{helm.sh/hook: test}`:                                                  "",
		`{argocd.argoproj.io/hook: Skip}`:                                       "",
	} {
		var steps []string
		for _, node := range nodesOf(t, model.ArgoSettings{}, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: "+annotations+"}}") {
			steps = append(steps, node.Step.String())
		}
		if got := strings.Join(steps, ","); got != want {
			t.Errorf("%s: got %q, want %q", annotations, got, want)
		}
	}
}

func TestWhichKindsAWaveWaitsForDependsOnTheVersion(t *testing.T) {
	gateway := kube.GroupKind{Group: "gateway.networking.k8s.io", Kind: "Gateway"}
	at := func(major, minor int) model.ArgoSettings {
		return model.ArgoSettings{Version: argo.Version{Major: major, Minor: minor}}
	}
	table := loadHealthTable()
	for _, c := range []struct {
		kind     kube.GroupKind
		settings model.ArgoSettings
		want     model.Switch
	}{
		{gateway, at(3, 0), model.Off},
		{gateway, at(3, 1), model.On},
		{gateway, at(0, 0), model.Unset},
		{kube.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}, at(2, 8), model.On},
		{kube.GroupKind{Group: "s3.aws.upbound.io", Kind: "Bucket"}, at(3, 5), model.On},
		{kube.GroupKind{Group: "isindir.github.com", Kind: "SopsSecret"}, at(3, 5), model.Off},
		{kube.GroupKind{Kind: "PersistentVolumeClaim"}, model.ArgoSettings{Holds: map[kube.GroupKind]bool{{Kind: "PersistentVolumeClaim"}: false}}, model.Off},
	} {
		if got := table.healthCheck(c.kind, c.settings); got != c.want {
			t.Errorf("%s on %v: got %v, want %v", c.kind, c.settings.Version, got, c.want)
		}
	}
}

func TestReferences(t *testing.T) {
	root := kube.Fields{"name": "top", "spec": map[string]any{"items": []any{"a", map[string]any{"deep": map[string]any{"keyRef": map[string]any{"name": "b"}}}}}}
	for _, c := range []struct{ at, text, want string }{
		{"", "{spec.absent|name}-app", "top-app"},
		{"", "{spec.absent}-app", ""},
		{"spec.items[]", "{deep.absent|'x'}", "x,x"},
		{"spec.**.*Ref", "{.name}/{name}", "top/b"},
		{"name", "{}", "top"},
	} {
		var got []string
		for _, at := range selectAll(map[string]any(root), strings.Split(c.at, ".")) {
			got = append(got, expand(c.text, root, at))
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%q at %q: got %q, want %q", c.text, c.at, got, c.want)
		}
	}
}
