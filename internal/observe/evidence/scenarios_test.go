package evidence

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

const scenarios = "../../../testdata/scenarios"

func statusOf(t testing.TB, scenario string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(scenarios, scenario, "status.json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func applicationOf(t testing.TB, scenario string) map[string]any {
	t.Helper()
	var app map[string]any
	if err := json.Unmarshal([]byte(statusOf(t, scenario)), &app); err != nil {
		t.Fatal(err)
	}
	return app
}

func readOne(t *testing.T, text string) model.Evidence {
	t.Helper()
	all, err := Read(strings.NewReader(text))
	if err != nil || len(all) != 1 {
		t.Fatalf("want one entry, got %+v, %v", all, err)
	}
	return all[0]
}

// describe writes symptoms as "sign:topic subject > missing", each reference as group/Kind/namespace/name.
func describe(symptoms []model.Symptom) string {
	ref := func(prefix string, r kube.Ref) string {
		if r == (kube.Ref{}) {
			return ""
		}
		return fmt.Sprintf("%s%s/%s/%s/%s", prefix, r.Group, r.Kind, r.Namespace, r.Name)
	}
	var all []string
	for _, s := range symptoms {
		all = append(all, string(s.Sign)+":"+s.Topic+ref(" ", s.Subject)+ref(" > ", s.Missing))
	}
	return strings.Join(all, "; ")
}

func TestScenarios(t *testing.T) {
	want := map[string]string{
		"appset-waves":                    "unknown-kind:unknown-kind metallb.io/IPAddressPool/address-pools/default > metallb.io/IPAddressPool//",
		"bad-image":                       "deadline:progress-deadline apps/Deployment/reviews/reviews",
		"child-healthy-while-out-of-sync": "unknown-kind:unknown-kind velero.io/Schedule/snapshots/nightly > velero.io/Schedule//",
		"child-waves-inverted":            "waiting:waiting-health argoproj.io/Application/argocd/blog",
		"child-waves-no-health-check":     "unknown-kind:unknown-kind bitnami.com/SealedSecret/billing/billing-db > bitnami.com/SealedSecret//",
		"crd-mutual":                      "unknown-kind:unknown-kind monitoring.coreos.com/ServiceMonitor/cert-manager/cert-manager > monitoring.coreos.com/ServiceMonitor//",
		"crd-other-app-default-retry":     "unknown-kind:unknown-kind monitoring.coreos.com/ServiceMonitor/checkout/checkout > monitoring.coreos.com/ServiceMonitor//",
		"crd-other-app-skip-dry-run":      "unserved-apply:unserved-kind longhorn.io/RecurringJob/media/media-snapshots > longhorn.io/RecurringJob//",
		"crd-runtime-operator":            "unknown-kind:unknown-kind cilium.io/CiliumNetworkPolicy/cni/cluster-egress > cilium.io/CiliumNetworkPolicy//",
		"crd-runtime-operator-late-wave":  "unserved-apply:unserved-kind cilium.io/CiliumNetworkPolicy/netpol/cluster-egress > cilium.io/CiliumNetworkPolicy//",
		"crd-wrong-version":               "unserved-apply:unserved-kind traefik.io/Middleware/gateway/https-only > traefik.io/Middleware//",
		"defaults-inside-list-ssa":        "perpetual-diff:perpetual-diff external-secrets.io/ExternalSecret/coupons/coupons-db",
		"failed-apply-waits-for-sibling":  "unserved-apply:unserved-kind bitnami.com/SealedSecret/queue/queue-auth > bitnami.com/SealedSecret//; waiting:waiting-health apps/StatefulSet/queue/queue",
		"helm-hook-weight-inverted":       "waiting:waiting-hook batch/Job/forum/forum-migrate",
		"helm-preinstall-needs-secret":    "waiting:waiting-hook batch/Job/wiki/wiki-migrate",
		"invalid-field":                   "not-ordering:invalid /Service/pricing/pricing",
		"namespace-missing":               "no-namespace:namespace /Service/inventory/inventory > /Namespace//inventory; no-namespace:namespace apps/Deployment/inventory/inventory > /Namespace//inventory",
		"namespace-not-destination":       "no-namespace:namespace /ServiceAccount/batch-jobs/runner > /Namespace//batch-jobs",
		"namespace-other-app":             "no-namespace:namespace apps/Deployment/analytics/analytics > /Namespace//analytics",
		"oversized-configmap-escaped":     "oversized:annotation-limit /ConfigMap/dashboards/dashboards-overview",
		"oversized-crd":                   "oversized:annotation-limit apiextensions.k8s.io/CustomResourceDefinition//thanosrulers.monitoring.coreos.com",
		"parent-retries-exhausted":        "deadline:degraded argoproj.io/Application/argocd/database",
		"presync-needs-configmap":         "waiting:waiting-hook batch/Job/orders/orders-migrate",
		"presync-needs-sealedsecret":      "waiting:waiting-hook batch/Job/invoices/invoices-migrate",
		"presync-needs-serviceaccount":    "waiting:waiting-hook batch/Job/ledger/ledger-migrate",
		"project-later-wave":              "waiting:waiting-health argoproj.io/Application/argocd/notebooks",
		"project-undefined":               "no-project:project > argoproj.io/AppProject//finance",
		"retry-without-limit":             "unknown-kind:unknown-kind networking.istio.io/VirtualService/routes/www > networking.istio.io/VirtualService//",
		"rolling-flag-off":                "unknown-kind:unknown-kind traefik.io/Middleware/docs/https-only > traefik.io/Middleware//",
		"rolling-inverted":                "unknown-kind:unknown-kind bitnami.com/SealedSecret/quotes/quotes-db > bitnami.com/SealedSecret//",
		"rolling-same-step":               "unknown-kind:unknown-kind velero.io/Schedule/schedules/nightly > velero.io/Schedule//",
		"rolling-unmatched-app":           "stage:rollout-step",
		"secret-before-controller":        "waiting:waiting-health bitnami.com/SealedSecret/vaulting/registry-login",
		"secret-other-app-job-deadline":   "deadline:job-deadline batch/Job/tenants/tenants-seed",
		"secret-other-app-two-waves":      "deadline:progress-deadline apps/Deployment/shipping/shipping",
		"secret-store-later-wave":         "no-controller:external-secret external-secrets.io/ExternalSecret/payroll/payroll-db",
		"wave-deployment-before-secret":   "waiting:waiting-health apps/Deployment/accounts/accounts",
		"wave-pvc-first-consumer":         "waiting:waiting-health /PersistentVolumeClaim/uploads/uploads",
		"webhook-backend-later-wave":      "webhook-down:webhook metallb.io/IPAddressPool/loadbalancer/default > /Service/loadbalancer/metallb-controller",
		"webhook-other-app":               "webhook-down:webhook networking.k8s.io/Ingress/shop/shop > /Service/ingress-nginx/ingress-nginx",
	}
	for _, name := range testtool.ScenariosWithStatus(t) {
		e := readOne(t, statusOf(t, name))
		if got := describe(e.Symptoms); got != want[name] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want[name])
		}
		data, err := os.ReadFile(filepath.Join(scenarios, name, "expect.json"))
		var expect struct{ App, Verdict string }
		if err != nil || json.Unmarshal(data, &expect) != nil {
			t.Fatalf("%s: can't read expect.json: %v", name, err)
		}
		converged := expect.Verdict == "clean" || expect.Verdict == "heals"
		if e.App != expect.App || e.Recovered != converged || e.Stale || !e.Detailed {
			t.Errorf("%s: want %+v, got %+v", name, expect, e)
		}
	}
}
