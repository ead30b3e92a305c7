package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/source/machine"
)

// The default limits. All workers together stay under 2 GB.
const (
	DefaultTime    = 30 * time.Second
	DefaultMemory  = 512 << 20
	DefaultWorkers = 3
)

// A job that the machine fails is tried this often, with a pause in between.
const (
	attempts   = 3
	retryPause = 100 * time.Millisecond
)

// Limits bound a pool. A zero field takes its default.
type Limits struct {
	// Workers is how many jobs run at once. The default is lowered to the number of CPUs.
	Workers int
	// Time is how long one job may run.
	Time time.Duration
	// Memory is how many bytes one worker may use.
	Memory int64
}

// LimitError says that a job was stopped for passing a limit.
type LimitError struct{ Limit string }

func (e *LimitError) Error() string { return "stopped at " + e.Limit }

// ErrClosed is returned by a pool that has been closed.
var ErrClosed = errors.New("the worker pool is closed")

// Pool runs jobs in copies of this binary, whose main must call Serve first. It starts them as they are needed.
type Pool struct {
	limits Limits
	slots  chan struct{}
	// life ends when the pool is closed.
	life context.Context
	end  context.CancelCauseFunc

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool with no worker running yet.
func NewPool(limits Limits) *Pool {
	limits.Workers = cmp.Or(limits.Workers, min(DefaultWorkers, runtime.GOMAXPROCS(0)))
	limits.Time = cmp.Or(limits.Time, DefaultTime)
	limits.Memory = cmp.Or(limits.Memory, DefaultMemory)
	life, end := context.WithCancelCause(context.Background())
	return &Pool{limits: limits, slots: make(chan struct{}, limits.Workers), life: life, end: end}
}

// Run waits for a free worker and gives it the job. A worker that dies or passes a limit costs only this job.
// If the machine is at fault, the job is tried again, and at last the error is a *machine.Error.
func (p *Pool) Run(ctx context.Context, job string, request []byte) ([]byte, error) {
	order := message{label: job, body: request}
	if err := cmp.Or(ctx.Err(), order.checkSize()); err != nil {
		return nil, err
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.life.Done():
		return nil, ErrClosed
	}
	for attempt := 1; ; attempt++ {
		reply, err := p.try(ctx, order)
		if !machine.Caused(err) || attempt == attempts {
			return reply, err
		}
		time.Sleep(retryPause)
	}
}

func (p *Pool) try(ctx context.Context, order message) ([]byte, error) {
	worker, err := p.take()
	if err != nil {
		return nil, err
	}
	reply, err := p.exchange(ctx, worker, order)
	if err != nil {
		return nil, err
	}
	if cause, isMachine := strings.CutPrefix(reply.label, machineLabel); isMachine {
		worker.stop()
		return nil, &machine.Error{Err: errors.New(cause)}
	}
	p.put(worker)
	if reply.label != "" {
		return nil, errors.New(reply.label)
	}
	return reply.body, nil
}

// exchange leaves the worker stopped if it returns an error.
func (p *Pool) exchange(ctx context.Context, worker *process, order message) (message, error) {
	tooSlow := &LimitError{Limit: fmt.Sprintf("the time limit of %s", p.limits.Time)}
	timed, cancel := context.WithTimeoutCause(p.life, p.limits.Time, tooSlow)
	defer cancel()
	stopKillOnTimeout := context.AfterFunc(timed, worker.kill)
	stopKillOnCancel := context.AfterFunc(ctx, worker.kill)

	reply, err := worker.call(order)
	inTime, wanted := stopKillOnTimeout(), stopKillOnCancel()
	if err == nil && inTime && wanted {
		return reply, nil
	}
	worker.stop()
	switch {
	case !wanted:
		return message{}, ctx.Err()
	case !inTime:
		return message{}, context.Cause(timed)
	case worker.crash.OutOfMemory():
		return message{}, &LimitError{Limit: fmt.Sprintf("the memory limit of %d MiB", p.limits.Memory>>20)}
	}
	return message{}, worker.exitError()
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	var worker *process
	if last := len(p.idle) - 1; last >= 0 {
		worker = p.idle[last]
		p.idle = p.idle[:last]
	}
	p.mu.Unlock()
	switch {
	case worker != nil:
		return worker, nil
	case p.life.Err() != nil:
		return nil, ErrClosed
	}
	return start(p.limits.Memory)
}

func (p *Pool) put(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		worker.stop()
		return
	}
	p.idle = append(p.idle, worker)
}

// Close stops every worker. Jobs that are running return ErrClosed.
func (p *Pool) Close() {
	p.end(ErrClosed)
	p.StopIdle()
}

// StopIdle stops the workers that have no job. A later job starts another.
func (p *Pool) StopIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, worker := range p.idle {
		worker.kill()
	}
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
}
