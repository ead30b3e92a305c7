package detect_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/detect"
)

const brokenRepo = "../testdata/scenarios/presync-needs-configmap/before"

func ExampleScan() {
	report, err := detect.Scan(context.Background(), brokenRepo, detect.Options{Evidence: []byte(`{"app": "orders", "sync": "OutOfSync"}`)})
	if err != nil {
		log.Fatal(err)
	}
	cause := report.Findings[0]
	fmt.Println(report.Apps[0].Name, report.Apps[0].Rendered, cause.Rule, cause.Verdict, cause.Actionable)
	for _, link := range cause.Chain {
		fmt.Println(link.Kind, link.File)
	}
	// Output:
	// orders full hook-deadlock blocks true
	// Job manifests/orders/migrate.yaml
	// ConfigMap manifests/orders/configmap.yaml
}

func TestBadOptionsSayWhatIsWrong(t *testing.T) {
	for want, opts := range map[string]detect.Options{
		"must be blocks":          {Level: "severe"},
		"nearest names are: orde": {Apps: []string{"ordres"}},
		"no world named":          {Worlds: []string{"mars"}},
		"empty":                   {Evidence: []byte{}},
	} {
		if _, err := detect.Scan(t.Context(), brokenRepo, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", opts, err, want)
		}
	}
}
