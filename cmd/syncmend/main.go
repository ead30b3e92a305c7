// Command syncmend finds and repairs the faults in Git that keep Argo CD apps from syncing.
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/syncmend/syncmend/internal/cli"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/rehearse/child"
)

// version is set by the linker in a release build.
var version string

func main() {
	engine.ServeWorker()
	child.Serve()

	userCache, _ := os.UserCacheDir() // without one, no renders are kept
	ctx, stop := signal.NotifyContext(context.Background(), cli.StopSignals()...)
	status := cli.Run(ctx, cli.Process{
		Args:      os.Args[1:],
		Stdin:     os.Stdin,
		Stdout:    os.Stdout,
		Stderr:    os.Stderr,
		Version:   version,
		UserCache: userCache,
	})
	stop()
	os.Exit(status)
}
