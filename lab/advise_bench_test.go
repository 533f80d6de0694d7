package lab

import "testing"

// A minute of 20,000 requests a second, with an attack that is too much for the database.
const siege = `
duration = "60s"
db.workers = 16
workload = [{ name = "shop", rate = 20_000, writes = 0.05 }, { kind = "attack", rate = 5_000, from = "20s", until = "40s" }]
expect = [{ metric = "stale_reads", max = 0 }, { metric = "error_ratio", max = 0.001 }, { metric = "db_peak_qps", max = 4_000 }]
`

func BenchmarkAdvise(b *testing.B) {
	for b.Loop() {
		a, err := parse(b, siege, Options{}).Advise(b.Context(), AdviseOptions{})
		if err != nil || len(a.Passing) == 0 {
			b.Fatal("nothing passes: ", err)
		}
		b.ReportMetric(float64(a.Tried), "candidates")
	}
}

func BenchmarkFindCapacity(b *testing.B) {
	for b.Loop() {
		found, err := parse(b, siege, Options{Strategies: []string{"lease+bloom"}}).FindCapacity(b.Context(), CapacityOptions{Vary: "workload.shop.rate"})
		if err != nil || found.Failed() > 0 {
			b.Fatal("no rate passes: ", err)
		}
		b.ReportMetric(float64(len(found.Rows[0].Probes)), "values")
	}
}
