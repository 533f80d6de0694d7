package fidelity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/lab"
	"example.com/cachelab/lab/results"
)

const (
	rows        = 10_000
	connections = 32
	span        = 2 * time.Second
)

// bareRate is the GETs a second of a plain go-redis loop, over as many connections as a live run has.
func bareRate(b *testing.B, client *redis.Client) float64 {
	var gets atomic.Int64
	var all sync.WaitGroup
	began := time.Now()
	for range connections {
		all.Go(func() {
			for ; time.Since(began) < span; gets.Add(1) {
				if err := client.Get(b.Context(), "bare:"+strconv.Itoa(rand.IntN(rows))).Err(); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	return float64(gets.Load()) / time.Since(began).Seconds()
}

func runLive(b *testing.B, url, scene string) *results.Row {
	e, err := lab.Parse(b.Context(), "speed.toml", []byte("seeds = 1\n"+scene), lab.Options{})
	must(b, e, err)
	server, err := lab.Connect(b.Context(), lab.RedisOptions{URL: url})
	defer func() { _ = must(b, server, err).Close() }()
	r, err := e.RunLive(b.Context(), must(b, server, err), lab.LiveOptions{})
	return &must(b, r, err).Rows[0]
}

// reportMedians runs the round b.N times.
func reportMedians(b *testing.B, round func(note func(unit string, value float64))) {
	values := map[string][]float64{}
	for b.Loop() {
		round(func(unit string, value float64) { values[unit] = append(values[unit], value) })
	}
	for unit, all := range values {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2], unit)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLiveSpeed sets hits on 1 KB values beside a bare loop: in a closed loop, and
// then with Poisson arrivals at nine tenths and at half of the bare loop's rate.
func BenchmarkLiveSpeed(b *testing.B) {
	server, _ := redistest.Start(b)
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + server.Port, PoolSize: connections, MaxRetries: -1})
	defer func() { _ = client.Close() }()
	for id := range rows {
		must(b, id, client.Set(b.Context(), "bare:"+strconv.Itoa(id), make([]byte, 1<<10), 0).Err())
	}
	hits := func(traffic string) *results.Row {
		return runLive(b, server.URL+"?pool_size="+strconv.Itoa(connections),
			fmt.Sprintf("duration = %q\ndata.rows = %d\nworkload = [{ kind = \"mass-expiry\", skew = 0, %s }]", span, rows, traffic))
	}
	reportMedians(b, func(note func(string, float64)) {
		bare := bareRate(b, client)
		note("bare-ops/s", bare)
		note("closed-loop/bare", hits(fmt.Sprintf("clients = %d", 2*connections)).Metrics["redis_qps"].Mean/bare)
		note("p50-ms-at-0.9", hits(fmt.Sprintf("rate = %.0f", 0.9*bare)).Metrics["latency_p50_ms"].Mean)
		note("late-p99-µs-at-half", 1000*hits(fmt.Sprintf("rate = %.0f", bare/2)).Live.LateP99Millis)
	})
}

func BenchmarkEmbeddedSpeed(b *testing.B) {
	for _, use := range []string{"write-then-delete", "lease"} {
		b.Run(use, func(b *testing.B) {
			reportMedians(b, func(note func(string, float64)) {
				row := runLive(b, lab.Embedded, fmt.Sprintf("duration = \"5s\"\ndata.rows = 100_000\nworkload = [{ rate = 5000, writes = 0.05 }]\nstrategy = [{ use = [%q] }]", use))
				note("goodput/s", row.Metrics["goodput"].Mean)
				note("p50-ms", row.Metrics["latency_p50_ms"].Mean)
				note("late-p99-µs", 1000*row.Live.LateP99Millis)
			})
		})
	}
}
