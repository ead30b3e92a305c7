// Command parity compares the objects that syncmend renders for a repo with those of helm template and kustomize build.
// It runs those programs on a copy of the repo, so use it only on a repo that you trust.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/syncmend/syncmend/internal/dev/parity"
	"github.com/syncmend/syncmend/internal/repo/remote"
	"github.com/syncmend/syncmend/internal/text/escape"
)

func main() {
	different, err := run()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "parity:", escape.Terminal(err.Error()))
		os.Exit(2)
	case different > 0:
		os.Exit(1)
	}
}

func run() (different int, err error) {
	var options parity.Options
	flag.StringVar(&options.Helm3, "helm3", "helm", "the Helm 3 `program`")
	flag.StringVar(&options.Helm4, "helm4", "helm", "the Helm 4 `program`, for Argo CD 3.5 and later")
	flag.StringVar(&options.Kustomize, "kustomize", "kustomize", "the Kustomize `program`")
	flag.StringVar(&options.ArgoVersion, "argocd-version", "", "the `version` of Argo CD, in place of the repo's")
	flag.Func("repo-url", "a `URL` by which Applications name the repo; repeatable", func(url string) error {
		options.RepoURLs = append(options.RepoURLs, url)
		return nil
	})
	offline := flag.Bool("offline", false, "fetch nothing, and skip the apps that need it")
	verbose := flag.Bool("v", false, "list every app, not only those that differ")
	flag.Parse()
	if flag.NArg() != 1 {
		return 0, fmt.Errorf("usage: parity [flags] DIR; -h lists the flags")
	}
	options.Dir = flag.Arg(0)
	if !*offline {
		if options.Fetcher, err = remote.New(remote.Options{}); err != nil {
			return 0, err
		}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	verdicts, err := parity.Compare(ctx, options)
	if err != nil {
		return 0, err
	}
	counts, objects := map[parity.Outcome]int{}, 0
	var took time.Duration
	for _, verdict := range verdicts {
		took += verdict.ProgramTime
		counts[verdict.Outcome]++
		objects += verdict.Objects
		if *verbose || verdict.Outcome == parity.Different {
			heading := fmt.Sprintf("%s: %s in %s %v", verdict.Outcome, verdict.App, verdict.World, verdict.Types)
			fmt.Println(escape.Terminal(heading))
			for _, detail := range verdict.Details {
				fmt.Println("  " + escape.Terminal(detail))
			}
		}
	}
	fmt.Printf("%d apps equal, %d different, %d skipped; %d objects compared; "+
		"the programs took %.1f s of processor time\n",
		counts[parity.Equal], counts[parity.Different], counts[parity.Skipped], objects, took.Seconds())
	return counts[parity.Different], nil
}
