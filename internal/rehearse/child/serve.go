package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/syncmend/syncmend/internal/rehearse/cluster"
)

// Serve runs a rehearsal and exits if this process was started for one. Otherwise it returns at once.
func Serve() {
	mode := os.Getenv(modeVariable)
	if mode == "" {
		return
	}
	if mode == inNamespaces {
		if err := prepareNamespaces(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	// A write to a parent that is gone must not end the process before it has cleaned up. Nor may SIGPIPE end the work:
	// a client that hangs up on one of our servers raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	output := json.NewEncoder(os.Stdout)
	say := func(said message) { _ = output.Encode(said) }
	answer, err := serve(ctx, say)
	stop()
	if err != nil {
		say(message{Error: err.Error()})
		os.Exit(1)
	}
	answer.PrivateNetwork = mode == inNamespaces
	say(message{Answer: answer})
	os.Exit(0)
}

func serve(ctx context.Context, say func(message)) (answer *Answer, err error) {
	dir, err := cluster.NewDir()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	say(message{Dir: dir})

	input := json.NewDecoder(os.Stdin)
	var work job
	if err := input.Decode(&work); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	var files []cluster.File
	for {
		var file cluster.File
		if err := input.Decode(&file); err != nil {
			return nil, fmt.Errorf("read the work tree: %w", err)
		}
		if file.Name == "" {
			break
		}
		files = append(files, file)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	return work.boot(ctx, dir, files, func(line string) { say(message{Progress: line}) })
}
