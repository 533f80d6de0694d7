package lab

import (
	"slices"
	"testing"
	"time"

	"example.com/cachelab/lab/results"
)

// largeSweep has 2,000 cells of 5,000 requests.
const largeSweep = `
duration = "5s"
data.rows = 2000
strategy = [{ use = ["write-then-delete"] }, { use = ["write-then-set"] }]
[sweep]
"workload.writes" = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5]
"workload.skew" = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1, 1.1, 1.2, 1.4]
`

func must[T any](value T, err error) func(testing.TB) T {
	return func(b testing.TB) T {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
		return value
	}
}

// BenchmarkSaved gives the time of each thing that is done with a large sweep's cells, over that of running them.
func BenchmarkSaved(b *testing.B) {
	ctx, shards, dir := b.Context(), b.TempDir(), b.TempDir()
	e := must(Parse(ctx, "large.toml", []byte(largeSweep), Options{}))(b)
	ratios := map[string][]float64{}
	for b.Loop() {
		began := time.Now()
		r := must(e.Run(ctx, RunOptions{}))(b)
		running := time.Since(began)
		step := func(name string, work func()) {
			began := time.Now()
			work()
			ratios[name] = append(ratios[name], float64(time.Since(began))/float64(running))
		}
		step("checkpointed", func() { must(e.Run(ctx, RunOptions{Checkpoint: &Checkpoint{Dir: b.TempDir()}}))(b) })
		step("sharded", func() {
			for k := range 4 {
				must(e.RunShard(ctx, Shard{k + 1, 4}, RunOptions{Checkpoint: &Checkpoint{Dir: shards}}))(b)
			}
		})
		step("merge", func() { must(Merge(ctx, shards))(b) })
		step("save", func() { must(r, Save(ctx, r, dir, SaveOptions{}))(b) })
		step("open", func() { r = must(Open(ctx, dir))(b) })
		step("compare", func() { must(results.Compare(&r.Summary, &r.Summary, results.CompareOptions{}))(b) })
	}
	b.ReportMetric(0, "ns/op")
	for name, list := range ratios {
		b.ReportMetric(slices.Sorted(slices.Values(list))[len(list)/2], name+"/run")
	}
}
