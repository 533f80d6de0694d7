package lab

import (
	"strings"
	"testing"
)

func TestJitterSpreadsExpiriesButNotAFlush(t *testing.T) {
	const scene = `
duration = "6s"
data.rows = 2_000
workload = [{ kind = "mass-expiry", skew = 0, rate = 10_000 }]
strategy = [{ ttl = "4s" }]`
	try(t, scene, "write-then-delete").atLeast("db_peak_qps", 7000)
	try(t, scene, "ttl-jitter").atMost("db_peak_qps", 2500)
	try(t, scene+"\nevent = [{ kind = \"flush\" }]", "ttl-jitter").atLeast("db_peak_qps", 7000)
}

func TestDBLimitHoldsLoadsToItsCapAndRejectsTheRest(t *testing.T) {
	const scene = `
duration = "20s"
db.query = "10ms"
workload = [{ rate = 3_000 }]`
	try(t, scene, "no-cache+db-limit", "strategy.db-limit.rate=500").near("db_reads", 20*500+50, 0.002).near("error_ratio", 5.0/6, 0.01)
	try(t, scene, "no-cache+db-limit", "strategy.db-limit.concurrency=6").between("db_utilization", 4.5/64, 6.0/64)
	try(t, scene, "no-cache+db-limit", "workload.writes=1").is("rejected", 0)
}

func TestWarmUpHelpsIfItStartsEarlyEnough(t *testing.T) {
	const scene = `
duration = "5s"
warmup = "3s"
data = { rows = 2_000, start = "cold" }
workload = [{ rate = 10_000, skew = 0.5, from = "3s" }]`
	try(t, scene, "write-then-delete").atLeast("db_peak_qps", 6000)
	try(t, scene, "warm-up", "strategy.warm-up.keys=2000").is("db_reads", 0)
	try(t, scene, "warm-up", "strategy.warm-up.keys=2000", "strategy.warm-up.rate=20").atLeast("db_peak_qps", 5000)
	// The top half of the ranks get 70% of the reads at this skew, so the right rows were picked.
	try(t, scene, "warm-up", "duration=3100ms", "workload.rate=50000", "db.query=200ms", "db.workers=5000").near("hit_ratio", 0.703, 0.03)
	try(t, scene, "warm-up", "strategy.warm-up.every=2s", "workload.rate=0", "warmup=0s", "duration=6s").is("rebuilds", 3000)
}

const steady = `
duration = "20s"
data.rows = 1_000
workload = [{ name = "browse", rate = 1_500 }, { name = "pay", rate = 500, core = true }]`

func TestBreakerStopsWaitingForAHungRedis(t *testing.T) {
	hung := during(steady, "redis-down", "5s", "15s", "mode = 'hang'")
	try(t, hung, "write-then-delete").near("error_ratio", 0.45, 0.05)
	o := try(t, hung, "breaker").between("error_ratio", 0.04, 0.07)
	if hits := o.detail.Timelines[0].Column("hit_ratio"); hits[len(hits)-1] < 0.99 {
		t.Error("the breaker never closed")
	}
	// One dead shard opens it for all four, and the deletes that it skips leave their keys stale.
	oneShard := during(quiet, "redis-down", "10s", "20s", "shard = 0")
	set := []string{"redis.shards=4", "strategy.breaker.failures=2"}
	plain := try(t, oneShard, "write-then-delete", set[0])
	try(t, oneShard, "breaker", set...).atLeast("db_reads", 2*plain.of("db_reads")).atLeast("stale_reads", 2*plain.of("stale_reads"))
}

func TestDegradeKeepsTheDatabaseForCoreWork(t *testing.T) {
	down := during(steady, "redis-down", "5s", "15s", "")
	small := []string{"db.workers=2", "db.queue=50"} // good for 840 queries a second
	try(t, down, "write-then-delete", small...).in("pay").atLeast("error_ratio", 0.25)
	o := try(t, down, "degrade", small...)
	o.in("pay").is("error_ratio", 0).is("degraded_ratio", 0)
	o.in("browse").near("degraded_ratio", 0.5, 0.04).near("goodput", 750, 0.04).is("latency_p99_ms", 1000)
	// An expired local value is better than a default, and can be of any age.
	spared := try(t, down, "degrade+local-cache", append(small, "strategy.local-cache.ttl=100ms", "workload.writes=0.01")...)
	spared.atMost("degraded_ratio", 0.15).atLeast("spare_reads", 5000).atLeast("stale_age_max_ms", 8000)
	inParts := strings.Replace(down, "data.rows = 1_000", `data = { rows = 1_000, part = [{ name = "a" }, { name = "b" }] }`, 1)
	try(t, inParts, "degrade+local-cache+split", "strategy.local-cache.ttl=100ms").atMost("degraded_ratio", 0.15)
}
