package incident

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/observe/evidence"
)

// Each "private-" value is under a name that doesn't suggest a credential.
const liveShop = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: shop}
  source: {path: shop, helm: {values: "code: private-values", parameters: [{name: code, value: private-parameter}]}}
status:
  sync: {status: OutOfSync}
  resources:
  - {group: apps, kind: Deployment, namespace: shop, name: web, status: OutOfSync}
  - {kind: ConfigMap, namespace: shop, name: settings, status: OutOfSync}
  - {kind: Service, namespace: shop, name: bystander, status: Synced}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    note: private-annotation
    kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"env": [{"name": "CODE", "value": "private-applied"}]}}'
spec:
  replicas: 7
  template: {spec: {containers: [{name: web, args: [private-argument], env: [{name: CODE, value: private-variable}]}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: bystander}}
---
{apiVersion: v1, kind: Service, metadata: {name: bystander, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop, labels: {pad: %q}}, data: {bundle: private-data}}
`

func storedFor(t *testing.T, message string, padding int) (marker, string) {
	found, err := evidence.ReadOne(strings.NewReader(fmt.Sprintf(liveShop, strings.Repeat("x", padding))))
	testtool.Must(t, err)
	finding := &model.Finding{ID: "1a2b3c4d", App: "shop", Verdict: model.NotOrdering, Message: message, Fix: &model.Fix{}}
	r := &run{}
	written := r.newMarker(&patch{finding: finding}, Query{Evidence: found.Apps, Snapshot: found.Snapshot}, &Diagnosis{Report: &model.Report{}})
	read, ok := readMarker(written.String())
	state, err := json.Marshal(read)
	if !ok || err != nil {
		t.Fatalf("the marker doesn't read back: %v", err)
	}
	return read, string(state)
}

func TestAMarkerStoresOnlyWhatItsFaultRestsOn(t *testing.T) {
	web := kube.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	const aboutReplicas = "an autoscaler sets spec.replicas of Deployment web"

	m, state := storedFor(t, aboutReplicas, 0)
	if replicas, _ := m.Query.Snapshot.Object(web).Body.Int("spec", "replicas"); replicas != 7 || m.Partial {
		t.Errorf("the fault can't be found again in %s", state)
	}
	if snapshot, _ := json.Marshal(m.Query.Snapshot); strings.Contains(state, "private-") || strings.Contains(string(snapshot), "bystander") {
		t.Errorf("too much is stored: %s", state)
	}

	if m, _ = storedFor(t, "a controller writes data.bundle of ConfigMap settings", 0); !m.Partial {
		t.Error("a fault in a value that wasn't stored would be taken for cured")
	}
	m, state = storedFor(t, aboutReplicas, maxStoredEvidence)
	if len(state) > maxStoredEvidence || !m.Partial || m.Query.Snapshot.Object(web) == nil {
		t.Errorf("with a large object, %d bytes are stored, and partial is %v", len(state), m.Partial)
	}
}
