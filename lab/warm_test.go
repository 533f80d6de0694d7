package lab

import (
	"math"
	"testing"
)

// A warm start must measure, in its first seconds, what a cold one does after settling.
func TestAWarmStartIsTheSteadyState(t *testing.T) {
	skipIfShort(t)
	const scene = `
data = { rows = 20_000, part = [{ name = "a" }, { name = "b" }] }
db.query = "0s"
redis = { network = "0s", service = "0s", bandwidth = "unlimited", eviction = "exact-lru" }
workload = [{ rate = 10_000, skew = 0.7, writes = 0.1 }]
strategy = [{ ttl = "5s" }]`
	for _, c := range []struct {
		strategy string
		set      []string
	}{
		{"write-then-delete", nil},
		{"write-then-delete", []string{"workload.write_keys=independent"}},
		{"write-then-delete", []string{"strategy.ttl=never"}},
		{"write-then-delete", []string{"redis.max_keys=3000"}},
		{"write-then-delete", []string{"redis.max_keys=3000", "redis.eviction=allkeys-lru"}},
		{"ttl-only", nil},
		{"ttl-only", []string{"redis.max_keys=3000"}},
		{"ttl-only+ttl-jitter", []string{"strategy.ttl=1s", "strategy.ttl-jitter.spread=8s"}},
		{"ttl-only+replicas", nil},
		{"ttl-only+logical-expiry", nil},
		{"logical-expiry", []string{"strategy.logical-expiry.keep=2s"}},
		{"write-then-set", nil},
		{"write-then-delete", []string{"workload.external_writes=0.5"}},
		{"ttl-only", []string{"data.group_size=4", "workload.list_reads=0.5"}},
		{"split", []string{"workload.part=a", "workload.external_writes=0.3"}},
		{"local-cache", []string{"strategy.local-cache.size=500", "strategy.local-cache.ttl=2s"}},
		{"write-then-delete", []string{"data.value_size_p99=20KB", "redis.max_memory=8MB"}},
	} {
		t.Run(c.strategy, func(t *testing.T) {
			t.Parallel()
			// A stale ratio turns on a few hot rows, so it needs more seeds than one.
			measure := func(seeds int, set ...string) outcome {
				r := runWith(t, scene, Options{Strategies: []string{c.strategy}, Seeds: seeds, Set: append(set, c.set...)}, RunOptions{})
				return outcome{Row: &r.Rows[0], t: t, label: c.strategy}
			}
			settled := measure(1, "data.start=cold", "warmup=60s", "duration=100s")
			warm := measure(24, "duration=1s").
				near("hit_ratio", settled.of("hit_ratio"), 0.025).
				near("local_hit_ratio", settled.of("local_hit_ratio"), 0.03).
				near("db_read_qps", settled.of("db_read_qps"), 0.025).
				near("stale_ratio", settled.of("stale_ratio"), 0.06)
			if age := settled.of("stale_age_p50_ms"); !math.IsNaN(age) {
				warm.near("stale_age_p50_ms", age, 0.1)
			}
		})
	}
}

func TestAWorkloadThatJoinsLaterFindsNothingCached(t *testing.T) {
	try(t, instantRedis+instantDB+`
duration = "2s"
data.rows = 1_000
workload = [{ kind = "hot-key" }, { name = "late", skew = 0, rate = 50_000, from = "1s" }]`, "write-then-delete").
		in("late").is("db_reads", 999)
}

func TestMassExpiryCachesEveryRowAtTimeZero(t *testing.T) {
	const scene = instantRedis + instantDB + `
data = { rows = 500, start = "cold" }
workload = [{ kind = "mass-expiry", skew = 0, rate = 20_000 }]
strategy = [{ ttl = "2s" }]`
	try(t, scene, "write-then-delete", "duration=2s").is("db_reads", 0)
	try(t, scene, "write-then-delete", "duration=3s").is("db_reads", 500)
	try(t, scene, "replicas", "duration=2s").is("db_reads", 0)
}
