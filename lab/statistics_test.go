package lab

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// runsOf cuts a run of many seeds into separate runs of a few.
func runsOf(r *results.Results, seeds int) (runs []*results.Summary) {
	for from := 0; from+seeds <= r.Seeds; from += seeds {
		s := &results.Summary{Seeds: seeds, FirstSeed: new(*r.FirstSeed + int64(from))}
		for _, row := range r.Rows {
			part := results.Row{Strategy: row.Strategy, Params: row.Params, Metrics: results.Metrics{}}
			for name, stat := range row.Metrics {
				values := make([]float64, seeds)
				for i := range values {
					if values[i] = math.NaN(); stat != nil && stat.BySeed == nil {
						values[i] = stat.Mean
					} else if stat != nil && stat.BySeed[from+i] != nil {
						values[i] = *stat.BySeed[from+i]
					}
				}
				part.Metrics[name] = results.NewStat(metrics.Catalog[metrics.Find(name)], values)
			}
			s.Rows = append(s.Rows, part)
		}
		runs = append(runs, s)
	}
	return runs
}

// erlangC returns the mean time in an M/M/c queue, service included.
func erlangC(servers int, arrivals, service float64) float64 {
	load, blocking := arrivals*service, 1.0
	for k := 1; k <= servers; k++ {
		blocking = load * blocking / (float64(k) + load*blocking)
	}
	waits := blocking / (1 - load/float64(servers)*(1-blocking))
	return service + waits*service/(float64(servers)-load)
}

// coverage returns how often the interval of a run of theory-queue with five seeds holds the true value.
func coverage(tb testing.TB, runs int, duration string) map[string]float64 {
	e, err := Load(tb.Context(), "theory-queue", Options{Seeds: 5 * runs, Set: []string{"duration=" + duration, "warmup=1s", "data.rows=10", "window=" + duration}})
	if err != nil {
		tb.Fatal(err)
	}
	r, err := e.Run(tb.Context(), RunOptions{})
	if err != nil {
		tb.Fatal(err)
	}
	shares := map[string]float64{}
	for _, s := range runsOf(r, 5) {
		for metric, truth := range map[string]float64{"latency_mean_ms": 1000 * erlangC(10, 800, 0.01), "db_utilization": 0.8} {
			if stat := s.Rows[0].Metrics[metric]; *stat.Low <= truth && truth <= *stat.High {
				shares[metric] += 1 / float64(runs)
			}
		}
	}
	return shares
}

func TestIntervalsCoverTheQueuesTrueValues(t *testing.T) {
	skipIfShort(t)
	shares := coverage(t, 300, "9s")
	for _, metric := range []string{"latency_mean_ms", "db_utilization"} {
		// Three standard errors of 300 trials.
		if math.Abs(shares[metric]-0.95) > 0.038 {
			t.Errorf("%s: covered %.3f of the time", metric, shares[metric])
		}
	}
}

func BenchmarkCoverage(b *testing.B) {
	for b.Loop() {
		for metric, share := range coverage(b, 2000, "20s") {
			b.ReportMetric(share, metric+"-covered")
		}
	}
}

// BenchmarkFalseAlarms compares runs of built-ins that differ only in their seeds.
func BenchmarkFalseAlarms(b *testing.B) {
	names := strings.Fields("tour breakdown avalanche write-order lost-deletes replica-lag local-cache redis-outage incident-late-fill deleted-rows write-behind")
	for b.Loop() {
		alarms, undecided, trials := map[int]float64{}, map[int]float64{}, map[int]float64{}
		for _, name := range names {
			r, _ := mustRun(b, name, Options{Seeds: 30}, RunOptions{})
			for _, seeds := range []int{2, 3, 5} {
				runs := runsOf(r, seeds)
				for i, old := range runs {
					for _, latest := range slices.Concat(runs[:i], runs[i+1:]) {
						c, err := results.Compare(old, latest, results.CompareOptions{})
						if err != nil {
							b.Fatal(err)
						}
						if trials[seeds]++; c.Regressed {
							alarms[seeds]++
						} else if c.Undecided {
							undecided[seeds]++
						}
					}
				}
			}
		}
		for seeds, n := range trials {
			b.ReportMetric(alarms[seeds]/n, fmt.Sprintf("alarms-with-%d-seeds", seeds))
			b.ReportMetric(undecided[seeds]/n, fmt.Sprintf("undecided-with-%d-seeds", seeds))
		}
	}
}
