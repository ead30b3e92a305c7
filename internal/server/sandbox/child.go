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

// Serve is the child's side: it answers requests, which are all about one checkout. It takes over the process, which it
// kills if the input ends.
func Serve(ctx context.Context, input io.Reader, output io.Writer) error {
	requests := json.NewDecoder(input)
	var order request
	if err := requests.Decode(&order); err != nil {
		return fmt.Errorf("only `syncmend serve` runs this command: %w", err)
	}
	later := make(chan request)
	go receive(requests, later)
	worker.LimitMemory(order.Memory)
	for name, value := range order.Settings {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	for repo := (&reader{}); ; {
		answer, err := repo.answer(ctx, order)
		if ctx.Err() != nil {
			return ctx.Err() // a signal is no fault of the repo's
		}
		if err != nil {
			answer = reply{Failure: err.Error(), Passing: machine.Caused(err)}
		}
		if err := json.NewEncoder(output).Encode(answer); err != nil {
			return err
		}
		select {
		case order = <-later:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// receive keeps reading while a request is answered, so that the child dies with the server.
func receive(requests *json.Decoder, later chan<- request) {
	for {
		var order request
		if requests.Decode(&order) != nil {
			break
		}
		later <- order
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		killGroup(self)
	}
	os.Exit(1)
}

// reader holds what was read of the checkout from one request to the next.
type reader struct{ session *engine.Session }

func (r *reader) answer(ctx context.Context, order request) (answer reply, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("syncmend crashed on this repo: %v", value)
		}
	}()
	if r.session == nil {
		if r.session, err = engine.Open(order.Options); err != nil {
			return reply{}, err
		}
	}
	order.Options.Earlier = r.session
	if order.Query != nil {
		answer.Diagnosis, err = checkout.Diagnose(ctx, order.Options, *order.Query)
	} else {
		answer.Apps, err = listApps(ctx, order.Options)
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
