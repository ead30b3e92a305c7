package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/syncmend/syncmend/internal/source/machine"
)

// memoryVariable is all of a worker's environment. It marks the process as a worker, and holds its memory limit.
const memoryVariable = "SYNCMEND_WORKER_MEMORY"

// A render makes much garbage and keeps little, so it pays to collect seldom.
const gcPercent = 400

// Serve runs jobs for a Pool and then exits, if this process was started as a worker. Otherwise it returns at once.
func Serve(jobs Jobs) {
	memory, err := strconv.ParseInt(os.Getenv(memoryVariable), 10, 64)
	if err != nil {
		return
	}
	replies := os.Stdout
	confine(memory)

	orders := make(chan message)
	go receive(orders)
	for order := range orders {
		if err := answer(jobs, order).write(replies); err != nil {
			os.Exit(1)
		}
	}
}

// receive keeps reading while a job runs, so that a runaway job doesn't outlive its parent.
func receive(orders chan<- message) {
	requests := bufio.NewReader(os.Stdin)
	for {
		order, err := readMessage(requests)
		if err != nil {
			os.Exit(0)
		}
		orders <- order
	}
}

func answer(jobs Jobs, order message) (reply message) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = message{label: fmt.Sprint("the job panicked: ", cause)}
		}
	}()
	body, err := jobs.Run(context.Background(), order.label, order.body)
	if err == nil {
		err = message{body: body}.checkSize()
	}
	if machine.Caused(err) {
		return message{label: machineLabel + err.Error()}
	}
	if err != nil {
		return message{label: cmp.Or(err.Error(), "the job failed")}
	}
	return message{body: body}
}

// confine closes the ways out that libraries leave open. With no PATH, they find no program to run either.
func confine(memory int64) {
	os.Stdout = os.Stderr
	log.SetOutput(io.Discard)
	http.DefaultTransport = noNetwork{}

	debug.SetGCPercent(gcPercent)
	LimitMemory(memory)
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("a worker has no network")
}
