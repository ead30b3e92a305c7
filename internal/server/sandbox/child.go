package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/incident/checkout"
	"github.com/syncmend/syncmend/internal/repo/worker"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/source/machine"
)

// Serve is the child's side: it answers one request. It takes over the process, which it kills if the input ends.
func Serve(ctx context.Context, input io.Reader, output io.Writer) error {
	var order request
	if err := json.NewDecoder(input).Decode(&order); err != nil {
		return fmt.Errorf("only `syncmend serve` runs this command: %w", err)
	}
	go dieWithServer(input)
	worker.LimitMemory(order.Memory)
	for name, value := range order.Settings {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	answer, err := order.answer(ctx)
	if ctx.Err() != nil {
		return ctx.Err() // a signal is no fault of the repo's
	}
	if err != nil {
		answer = reply{Failure: err.Error(), Passing: machine.Caused(err)}
	}
	return json.NewEncoder(output).Encode(answer)
}

func dieWithServer(input io.Reader) {
	_, _ = io.Copy(io.Discard, input)
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		killGroup(self)
	}
	os.Exit(1)
}

func (r request) answer(ctx context.Context) (answer reply, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("syncmend crashed on this repo: %v", value)
		}
	}()
	if r.Query != nil {
		answer.Diagnosis, err = checkout.Diagnose(ctx, r.Options, *r.Query)
	} else {
		answer.Apps, err = listApps(ctx, r.Options)
	}
	return answer, err
}

func listApps(ctx context.Context, opts engine.Options) ([]index.App, error) {
	result, err := engine.Scan(ctx, opts)
	if errors.Is(err, engine.ErrNoApplications) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var apps []index.App
	for _, world := range result.Repo.Worlds {
		for _, app := range world.Apps {
			if entry := (index.App{Name: app.Name, Pattern: app.Pattern}); !slices.Contains(apps, entry) {
				apps = append(apps, entry)
			}
		}
	}
	return apps, nil
}
