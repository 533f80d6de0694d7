//go:build linux

package baseline

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each variation sets some keys of the reference experiment, or its strategy, for a few million requests.
var variations = []struct{ name, changes string }{
	{"rows=1e3", "data.rows=1000"},
	{"rows=1e6", "data.rows=1e6"},
	{"rows=1e7", "data.rows=1e7"},
	{"rows=1e7,warm", "data.rows=1e7 data.start=warm"},
	{"rows=1e7,all-cached", "data.rows=1e7 workload.kind=mass-expiry strategy.ttl=10m"},
	{"rate=1e3", "workload.rate=1000 duration=5000s"},
	{"rate=1e6", "workload.rate=1e6 duration=5s redis.shards=16 redis.service=2us db.workers=4096"},
	{"overload,shard", "workload.rate=2e5 duration=15s db.workers=1024"},
	{"overload", "workload.rate=1e5 duration=50s db.workers=8 db.queue=1e6 redis.shards=4 app.timeout=never"},
	{"overload,timeouts", "workload.rate=1e5 duration=50s db.workers=8 db.queue=1e5 redis.shards=4"},
	{"overload,lease", "workload.rate=1e5 duration=20s db.workers=8 db.queue=1e6 redis.shards=4 app.timeout=never lease"},
	{"shards=64", "redis.shards=64"},
	{"instances=256", "app.instances=256"},
	{"day", "workload.rate=50 duration=24h"},
	{"eviction", "redis.max_keys=10000"},
	{"closed-loop", "workload.rate=0 workload.clients=14"},
	{"lease", "lease"},
	{"full-stack", "full-stack"},
}

// perRequest returns a whole process's nanoseconds for each request, and its peak memory.
func perRequest(b *testing.B, program, changes string) (nanos, megabytes float64) {
	b.Helper()
	args := []string{"run", "reference", "--no-report", "--out", "out"}
	for change := range strings.FieldsSeq(changes) {
		if strings.Contains(change, "=") {
			args = append(args, "--set", change)
		} else {
			args = append(args, "--strategy", change)
		}
	}
	seconds, megabytes := measure(b, 1, program, args...) // the expectations are for the file as it is
	var summary struct {
		Rows []struct {
			Metrics struct{ Requests struct{ Mean float64 } }
		}
	}
	text, err := os.ReadFile(filepath.Join(filepath.Dir(program), "out", "summary.json"))
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	if err != nil {
		b.Fatal(err)
	}
	return seconds * 1e9 / summary.Rows[0].Metrics.Requests.Mean, megabytes
}

// BenchmarkWidth alternates each variation with the reference itself.
func BenchmarkWidth(b *testing.B) {
	cachelab := build(b, "example.com/cachelab/cmd/cachelab")
	for _, v := range variations {
		b.Run(v.name, func(b *testing.B) {
			var ratios, memories []float64
			for b.Loop() {
				reference, _ := perRequest(b, cachelab, "")
				nanos, memory := perRequest(b, cachelab, v.changes)
				ratios, memories = append(ratios, nanos/reference), append(memories, memory)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ratios), "x-reference")
			b.ReportMetric(median(memories), "MB")
		})
	}
}
