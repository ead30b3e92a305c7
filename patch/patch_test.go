package patch_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/syncmend/syncmend/detect"
	"github.com/syncmend/syncmend/patch"
)

func ExamplePropose() {
	result, err := patch.Propose(context.Background(), "../testdata/scenarios/wave-deployment-before-secret/before", detect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Findings[0].Rule, result.Findings[0].Fix.State, result.Files[0].Path)
	for line := range strings.Lines(result.Diff) {
		if strings.HasPrefix(line, "+ ") || strings.HasPrefix(line, "- ") {
			fmt.Print(line)
		}
	}
	// Output:
	// wave-deadlock patch manifests/accounts/secret.yaml
	// -    argocd.argoproj.io/sync-wave: "2"
	// +    argocd.argoproj.io/sync-wave: "1"
}
