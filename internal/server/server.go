package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/forge/download"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/server/database"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/metrics"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/runner"
	"github.com/syncmend/syncmend/internal/server/sandbox"
	"github.com/syncmend/syncmend/internal/server/task"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

// The limits on a client.
const (
	headerTimeout = 10 * time.Second
	readTimeout   = 30 * time.Second
	writeTimeout  = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
	maxHeaders    = 32 << 10
)

const (
	discoverEvery  = time.Hour
	redeliverEvery = 5 * time.Minute
	watchEvery     = time.Minute
	readyTimeout   = 3 * time.Second
)

type server struct {
	Config
	log      *slog.Logger
	secrets  *secrets
	metrics  *metrics.Metrics
	index    *index.Index
	queue    *queue.Queue
	handlers *runner.Runner
}

// Run serves until ctx ends, then lets requests and jobs finish.
func Run(ctx context.Context, config Config) error {
	config, err := config.checked()
	if err != nil {
		return err
	}
	app, err := ghapp.New(config.AppID, config.PrivateKey, config.GitHubAPIURL)
	if err != nil {
		return err
	}
	db, err := database.Open(ctx, config.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	work, err := newWorkDir(config.WorkDir)
	if err != nil {
		return err
	}
	defer work.remove()
	config.Sandbox.Standby = &sandbox.Standby{}
	defer config.Sandbox.Standby.Clear()
	s, err := assemble(config, app, db, work)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("can't listen: %w", err)
	}
	s.log.Info("listening", "address", listener.Addr().String(), "database", database.Describe(config.Database))

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return s.serveHTTP(ctx, listener) })
	parts.Go(func() error { return s.queue.Run(ctx) })
	parts.Go(func() error { return repeat(ctx, tidyEvery, work.tidy) })
	intervals := map[string]time.Duration{
		task.Discover:  discoverEvery,
		task.Redeliver: redeliverEvery,
		task.Poll:      config.Poll,
	}
	for kind, interval := range intervals {
		if interval > 0 {
			parts.Go(func() error { return repeat(ctx, interval, func() { s.submitBackground(ctx, kind) }) })
		}
	}
	parts.Go(func() error {
		return repeat(ctx, min(watchEvery, cmp.Or(config.Poll, watchEvery)), func() { s.submitWatch(ctx) })
	})
	defer s.log.Info("stopped")
	return parts.Wait()
}

func assemble(config Config, app *ghapp.App, db database.DB, work *workDir) (*server, error) {
	s := &server{
		Config:  config,
		secrets: newSecrets(config),
		metrics: metrics.New(),
		index:   &index.Index{DB: db, Overrides: config.Overrides},
	}
	s.log = slog.New(redacting{config.Logger.Handler(), s.secrets})
	limits := config.Queue
	limits.Handler = s.runJob
	limits.Observe = s.observe
	limits.Logger = s.log
	var err error
	if s.queue, err = queue.New(db, limits); err != nil {
		return nil, err
	}
	if config.Live != nil {
		config.Live.Warn = func(message string) { s.log.Warn("the live source is read in part", "reason", message) }
	}
	box := config.Sandbox
	box.Dir = work.path
	s.handlers = &runner.Runner{
		App: app, DB: db, Queue: s.queue, Index: s.index, Sandbox: &box, Logger: s.log,
		Checkouts: &download.Cache{Dir: work.path, MaxBytes: config.MaxRepoSize},
		Live:      config.Live, Grace: config.Grace, DryRun: config.DryRun,
	}
	return s, nil
}

func (s *server) routes() http.Handler {
	receiver := &webhook.Receiver{
		WebhookSecrets: s.WebhookSecrets,
		AlertTokens:    s.AlertTokens,
		Grace:          s.Grace,
		Queue:          s.queue,
		Index:          s.index,
		Logger:         s.log,
	}
	mux := http.NewServeMux()
	mux.Handle("POST "+webhook.GitHubPath, s.metrics.Route("github", receiver.GitHub()))
	mux.Handle("POST "+webhook.AlertsPath, s.metrics.Route("alerts", receiver.Alerts()))
	mux.Handle("GET /metrics", s.metrics.Handler(s.queue))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	return mux
}

// ready doesn't ask GitHub: while that is down, alerts must still be taken in.
func (s *server) ready(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), readyTimeout)
	defer cancel()
	if _, _, err := s.queue.Depth(ctx); err != nil {
		http.Error(w, "the database is not available", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *server) serveHTTP(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaders,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.log.Info("draining")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.queue.Drain)
	defer cancel()
	_ = web.Shutdown(ctx) // a request that is cut off was not acknowledged, so its sender tries again
	return nil
}

// runJob keeps secrets out of what the queue stores of a run.
func (s *server) runJob(ctx context.Context, job queue.Job) (queue.Result, error) {
	result, err := s.handlers.Run(ctx, job)
	result.Reason = s.secrets.hide(result.Reason)
	if err == nil {
		return result, nil
	}
	hidden := errors.New(s.secrets.hide(err.Error()))
	if _, permanent := errors.AsType[*queue.Permanent](err); permanent {
		return result, &queue.Permanent{Err: hidden}
	}
	return result, hidden
}

func (s *server) observe(job queue.Job, took time.Duration) {
	s.metrics.Run(job, took)
	level := slog.LevelInfo
	switch {
	case job.State == queue.Failed:
		level = slog.LevelError
	case job.State == queue.Waiting && job.Outcome != "":
		level = slog.LevelWarn
	case job.Background || job.State == queue.Waiting:
		level = slog.LevelDebug
	}
	s.log.Log(context.Background(), level, "job "+cmp.Or(job.Outcome, string(job.State)),
		"job", job.ID, "kind", job.Kind, "repo", job.Repo, "subject", job.Subject, "state", string(job.State),
		"attempts", job.Attempts, "seconds", took.Round(time.Millisecond).Seconds(), "reason", job.Reason)
}

func (s *server) submitBackground(ctx context.Context, kind string) {
	if _, err := s.queue.Submit(ctx, task.Background(kind)); err != nil && ctx.Err() == nil {
		s.log.Warn("can't queue a recurring job", "kind", kind, "error", err)
	}
}

func (s *server) submitWatch(ctx context.Context) {
	if err := s.handlers.SubmitWatch(ctx); err != nil && ctx.Err() == nil {
		s.log.Warn("can't queue a recurring job", "kind", task.Watch, "error", err)
	}
}

// repeat calls do now, and after each interval until ctx ends.
func repeat(ctx context.Context, interval time.Duration, do func()) error {
	for {
		do()
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}
