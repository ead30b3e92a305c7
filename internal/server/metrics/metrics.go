package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/syncmend/syncmend/internal/server/queue"
)

const depthTimeout = 3 * time.Second

// Metrics has no label that a sender can choose.
type Metrics struct {
	registry       *prometheus.Registry
	requests, runs *prometheus.CounterVec
	requestSeconds *prometheus.HistogramVec
	runSeconds     *prometheus.HistogramVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "syncmend_webhooks_total", Help: "Webhook requests, by their answer.",
		}, []string{"route", "code"}),
		requestSeconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "syncmend_webhook_seconds", Help: "Time to answer a webhook.",
		}, []string{"route"}),
		runs: with.NewCounterVec(prometheus.CounterOpts{
			Name: "syncmend_job_runs_total", Help: "Runs of jobs, by the state and outcome that they left.",
		}, []string{"kind", "state", "outcome"}),
		runSeconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "syncmend_job_seconds", Help: "Time of one run of a job.", Buckets: prometheus.ExponentialBuckets(0.1, 3, 9),
		}, []string{"kind"}),
	}
}

// Route counts and times a handler's requests.
func (m *Metrics) Route(name string, handler http.Handler) http.Handler {
	route := prometheus.Labels{"route": name}
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(route),
		promhttp.InstrumentHandlerDuration(m.requestSeconds.MustCurryWith(route), handler))
}

// Run counts one run of a job.
func (m *Metrics) Run(job queue.Job, took time.Duration) {
	m.runs.WithLabelValues(job.Kind, string(job.State), job.Outcome).Inc()
	m.runSeconds.WithLabelValues(job.Kind).Observe(took.Seconds())
}

// Handler serves the metrics, with the depth of the queue as it then is.
func (m *Metrics) Handler(q *queue.Queue) http.Handler {
	m.registry.MustRegister(depth{
		queue: q,
		jobs:  prometheus.NewDesc("syncmend_jobs", "Unfinished jobs of all replicas.", []string{"state"}, nil),
		up:    prometheus.NewDesc("syncmend_database_up", "1 if the database answers.", nil, nil),
	})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

type depth struct {
	queue    *queue.Queue
	jobs, up *prometheus.Desc
}

func (d depth) Describe(out chan<- *prometheus.Desc) {
	out <- d.jobs
	out <- d.up
}

func (d depth) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), depthTimeout)
	defer cancel()
	waiting, running, err := d.queue.Depth(ctx)
	if err != nil {
		out <- prometheus.MustNewConstMetric(d.up, prometheus.GaugeValue, 0)
		return
	}
	out <- prometheus.MustNewConstMetric(d.up, prometheus.GaugeValue, 1)
	out <- prometheus.MustNewConstMetric(d.jobs, prometheus.GaugeValue, float64(waiting), string(queue.Waiting))
	out <- prometheus.MustNewConstMetric(d.jobs, prometheus.GaugeValue, float64(running), string(queue.Running))
}
