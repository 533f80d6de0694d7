// Package exporter serves a live run's metrics to Prometheus.
package exporter

import (
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/cachelab/internal/metrics"
)

var counters = []struct {
	counter    metrics.Counter
	name, help string
}{
	{metrics.Reads, "reads", "Requests that read."},
	{metrics.Writes, "writes", "Requests that write."},
	{metrics.Failures, "failures", "Requests that failed."},
	{metrics.Degraded, "degraded", "Requests that were given a default answer."},
	{metrics.Hits, "hits", "Reads whose first look-up found a usable entry."},
	{metrics.Filtered, "filtered", "Reads that a filter or validate turned away."},
	{metrics.AnsweredReads, "answered_reads", "Reads that were given a value, or \"not found\"."},
	{metrics.StaleReads, "stale_reads", "Reads that were given an outdated answer."},
	{metrics.DBReads, "db_reads", "Read queries offered to the database."},
	{metrics.DBWrites, "db_writes", "Write queries offered to the database."},
	{metrics.RedisCommands, "redis_commands", "Commands sent to Redis."},
	{metrics.RedisErrors, "redis_errors", "Commands that failed, or had no reply in time."},
}

// An Exporter serves /metrics until it is closed.
type Exporter struct {
	// URL is where to scrape it.
	URL string

	server            *http.Server
	counters          []*prometheus.CounterVec
	latency, lateness *prometheus.HistogramVec
}

// Listen starts serving on a HOST:PORT.
func Listen(address string) (*Exporter, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	registry, routes, labels := prometheus.NewRegistry(), http.NewServeMux(), []string{"strategy", "point"}
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	register := promauto.With(registry)
	histogram := func(name, help string) *prometheus.HistogramVec {
		buckets := prometheus.ExponentialBuckets((25 * time.Microsecond).Seconds(), 2, 20)
		return register.NewHistogramVec(prometheus.HistogramOpts{Namespace: "cachelab", Name: name, Help: help, Buckets: buckets}, labels)
	}
	e := &Exporter{
		URL:      "http://" + listener.Addr().String() + "/metrics",
		server:   &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second},
		latency:  histogram("latency_seconds", "From a request's scheduled arrival to its answer. A failure counts as no less than app.timeout."),
		lateness: histogram("arrival_lateness_seconds", "How long after its scheduled arrival a request was let in."),
	}
	for _, c := range counters {
		e.counters = append(e.counters, register.NewCounterVec(prometheus.CounterOpts{Namespace: "cachelab", Name: c.name + "_total", Help: c.help}, labels))
	}
	go func() { _ = e.server.Serve(listener) }() // ends with Close
	return e, nil
}

// Close stops serving.
func (e *Exporter) Close() error { return e.server.Close() }

// A Series takes the records of one strategy at one sweep point.
type Series struct {
	counters          []prometheus.Counter
	latency, lateness prometheus.Observer
}

// Series returns the one with those labels.
func (e *Exporter) Series(strategy, point string) *Series {
	labels := []string{strings.ToValidUTF8(strategy, "?"), strings.ToValidUTF8(point, "?")}
	s := &Series{latency: e.latency.WithLabelValues(labels...), lateness: e.lateness.WithLabelValues(labels...)}
	for _, c := range e.counters {
		s.counters = append(s.counters, c.WithLabelValues(labels...))
	}
	return s
}

// Count adds one window's counts.
func (s *Series) Count(counts *metrics.Counts) {
	for i, c := range counters {
		s.counters[i].Add(float64(counts[c.counter]))
	}
}

// Ended records a request's latency.
func (s *Series) Ended(latency time.Duration) { s.latency.Observe(latency.Seconds()) }

// Arrived records how late a request was let in.
func (s *Series) Arrived(late time.Duration) { s.lateness.Observe(late.Seconds()) }
