package lab

import (
	"testing"

	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// Bench benchmarks one strategy under an experiment: a file or a built-in. The
// strategy is a name in the file, or mechanisms joined by "+".
func Bench(b *testing.B, experiment, strategy string, extra ...strategies.Mechanism) {
	b.Helper()
	e, err := Load(b.Context(), experiment, Options{Strategies: []string{strategy}, Seeds: 1, Mechanisms: extra})
	if err != nil {
		b.Fatal(err)
	}
	e.Bench(b)
}

// Bench runs the whole experiment for each iteration, on one core.
//
// It reports how fast the simulator ran, as sim-req/s and as ns/sim-op, where an
// operation is a request, a Redis command, a query or a delivered message. Metrics whose units
// begin with "model-" are results of the simulation, for its first row: they are
// the same on every machine.
func (e *Experiment) Bench(b *testing.B) {
	b.Helper()
	var last *results.Results
	for b.Loop() {
		var err error
		if last, err = e.Run(b.Context(), RunOptions{Jobs: 1}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(e.Requests()*float64(b.N)/b.Elapsed().Seconds(), "sim-req/s")
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/operations(last), "ns/sim-op")
	for metric, unit := range map[string]string{
		"stale_ratio": "model-stale-ratio", "db_qps": "model-db-qps", "latency_p99_ms": "model-p99-ms", "error_ratio": "model-error-ratio",
	} {
		if stat := last.Rows[0].Metrics[metric]; stat != nil {
			b.ReportMetric(stat.Mean, unit)
		}
	}
}

// operations takes the warm-up to be as busy as the rest.
func operations(r *results.Results) (sum float64) {
	for i, row := range r.Rows {
		duration, warmup := r.Details[i].Duration.Seconds(), r.Details[i].Warmup.Seconds()
		perSecond := row.Metrics["redis_qps"].Mean + row.Metrics["db_qps"].Mean + (row.Metrics["requests"].Mean+row.Metrics["messages"].Mean+row.Metrics["notices"].Mean)/(duration-warmup)
		sum += perSecond * duration * float64(r.Seeds)
	}
	return sum
}
