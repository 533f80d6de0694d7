package lab

import (
	"math"
	"slices"
	"testing"
)

func TestAFailureIsNeverFasterThanTheTimeout(t *testing.T) {
	const scene = `
duration = "5s"
db = { workers = 1, queue = 0, query = "10ms" }
workload = [{ rate = 1_000 }]`
	o := try(t, scene, "no-cache").is("latency_p50_ms", 1000).is("timeouts", 0)
	o.near("error_ratio", 10.0/11, 0.01) // Erlang B
	o.is("rejected", o.of("db_refused")).is("db_reads", o.of("reads"))
	o.near("goodput", o.of("requests")*(1-o.of("error_ratio"))/5, 1e-9)
}

func TestATimedOutReadFillsNothingAndWastesTheQuery(t *testing.T) {
	const scene = `
duration = "3s"
data = { rows = 1, start = "cold" }
app.timeout = "20ms"
db.query = "30ms"
workload = [{ rate = 100 }]`
	o := try(t, scene, "write-then-delete").is("error_ratio", 1).is("rebuilds", 0).is("latency_max_ms", 20)
	o.is("db_wasted", o.of("requests")).is("timeouts", o.of("requests"))
	// Were the lock or lease left to expire, there would be one load in all.
	for _, permit := range []string{"lock", "lease"} {
		try(t, scene, permit).atLeast("db_reads", 80)
	}
}

func TestAWriteThatOutlivesItsCallerStillOutdatesTheCache(t *testing.T) {
	const scene = `
duration = "5s"
data = { rows = 1, start = "cold" }
app.timeout = "20ms"
db = { query = "1ms", write = "30ms" }
workload = [{ rate = 1_000, writes = 0.01 }]`
	o := try(t, scene, "lease").atLeast("stale_ratio", 0.9)
	o.is("orphan_writes", o.of("writes"))
	if !o.Metrics["stale_age_max_ms"].AtLeast {
		t.Error("the entry is still stale at the end, so its age is a lower bound")
	}
	// Here the commit comes in time, and it is the delete's reply that doesn't.
	o = try(t, scene, "lease", "db.write=19ms", "redis.network=1ms")
	o.is("orphan_writes", o.of("writes")).is("failed_deletes", o.of("writes"))
}

func TestAnAttackCountsAsLoadButNotInRatios(t *testing.T) {
	o := try(t, instantRedis+`
duration = "5s"
data.rows = 10
db.query = "5ms"
workload = [{ name = "users" }, { kind = "attack" }]
strategy = [{ ttl = "never" }]`, "write-then-delete")
	users, attack := o.in("users"), o.in("attack")
	o.is("hit_ratio", 1).is("latency_max_ms", 0).is("goodput", users.of("requests")/5)
	o.is("requests", users.of("requests")+attack.of("requests")).is("db_reads", attack.of("requests"))
	attack.is("hit_ratio", 0).is("latency_p50_ms", 5)
}

func TestRequestsInFlightFinishAndCountWhereTheyArrived(t *testing.T) {
	o := try(t, instantRedis+`
duration = "3s"
warmup = "1050ms"
db = { workers = 10_000, query = "400ms" }
workload = [{ writes = 0.5 }]`, "delayed-double-delete", "data.start=cold", "workload.skew=0", "data.rows=1e6")
	o.is("error_ratio", 0).is("db_writes", o.of("writes")).near("db_reads", o.of("reads")*(1-o.of("hit_ratio")), 1e-9)
	o.near("requests", 1950, 0.08)
}

func TestBacklogsAreCappedAndTheOverflowCounted(t *testing.T) {
	const scene = `
duration = "2s"
data.rows = 100
app = { timeout = "never", max_in_flight = 50 }
db = { workers = 1, query = "10s" }`
	o := try(t, scene, "no-cache").is("db_reads", 50)
	o.is("overflow", o.of("requests")-50).is("rejected", o.of("overflow"))
	try(t, scene, "write-then-delete", "app.timeout=1ms", "redis.service=1s", "strategy.ttl=never").atLeast("overflow", 1500).atMost("redis_qps", 26)
	try(t, scene, "delayed-double-delete", "workload.writes=1", "db.query=0s").atLeast("overflow", 1500).atLeast("failed_deletes", 1500)
}

func TestRedisLatencyMatchesAnMD1Queue(t *testing.T) {
	// Pollaczek and Khinchine: at 80% load the wait is twice the service.
	try(t, `
duration = "100s"
data.rows = 1
redis = { network = "1ms", service = "100us", bandwidth = "unlimited" }
workload = [{ rate = 8_000 }]
strategy = [{ ttl = "never" }]`, "write-then-delete", "peak_window=100s").
		near("latency_mean_ms", 2+0.1+0.2, 0.004).near("redis_peak_utilization", 0.8, 0.01).is("redis_hit_ratio", 1)
}

func TestSampledLRUIsALittleWorseThanExact(t *testing.T) {
	const scene = instantRedis + instantDB + `
duration = "300s"
warmup = "50s"
data.rows = 10_000
workload = [{ rate = 200 }]
strategy = [{ ttl = "never" }]`
	exact := try(t, scene, "write-then-delete", "redis.max_keys=1000", "redis.eviction=exact-lru").of("hit_ratio")
	try(t, scene, "write-then-delete", "redis.max_keys=1000").between("hit_ratio", exact-0.02, exact+0.002)
}

func TestFlushRemovesWhatItIsTold(t *testing.T) {
	const scene = instantRedis + instantDB + `
duration = "2s"
data.rows = 1_000
workload = [{ skew = 0, rate = 20_000 }]
event = [{ kind = "flush", at = "1s" }]
strategy = [{ ttl = "never" }]`
	o := try(t, scene, "write-then-delete").is("db_reads", 1000).is("recovery_s", 0)
	if load := o.detail.Timelines[0].Column("db_qps"); slices.Max(load[:10]) != 0 || load[10] != o.of("db_peak_qps") {
		t.Errorf("the load must start, and peak, in the window of the flush: %v", load)
	}
	try(t, scene, "write-then-delete", "event.share=0.3").is("db_reads", 300)
	try(t, scene, "write-then-delete", "redis.shards=4", "event.shard=3").near("db_reads", 250, 0.2)
}

func TestPeaksIgnoreTheTimelinesWindowAndTheWarmup(t *testing.T) {
	const scene = `
duration = "10s"
workload = [{ rate = 100 }, { name = "burst", rate = 10_000, from = "2s", until = "2100ms" }]`
	fine := try(t, scene, "no-cache").near("db_peak_qps", 10_100, 0.1)
	try(t, scene, "no-cache", "window=730ms").is("db_peak_qps", fine.of("db_peak_qps"))
	try(t, scene, "no-cache", "warmup=2100ms").atMost("db_peak_qps", 250)
	// A peak window that is cut short counts, but is not stretched.
	try(t, scene, "no-cache", "warmup=2050ms").near("db_peak_qps", 5050, 0.15)
	try(t, scene, "no-cache", "duration=2050ms").near("db_peak_qps", 5050, 0.15)
}

func TestRecovery(t *testing.T) {
	// A flood that the database refuses fails requests for just as long as it lasts.
	const scene = `
duration = "20s"
db = { workers = 10, queue = 0, query = "1ms" }
event = [{ kind = "flush", at = "2500ms" }]
workload = [{ name = "steady", rate = 1_200 }, { name = "flood", kind = "attack", rate = 30_000, from = "1s", until = "6s" }]`
	try(t, scene, "no-cache").is("recovery_s", 4)
	try(t, scene, "no-cache", "workload.flood.until=2s").is("recovery_s", 0)
	// Each second is judged with the next nine, and the run ends before there are two such spans.
	try(t, scene, "no-cache", "workload.steady.rate=100").between("recovery_s", 3, 4)
	never := try(t, scene, "no-cache", "workload.flood.from=19s", "workload.flood.until=20s")
	if !never.NeverRecovers || !math.IsNaN(never.of("recovery_s")) {
		t.Errorf("a run that ends badly never recovers, but got %v", never.of("recovery_s"))
	}
	if _, present := try(t, `duration = "1s"`, "no-cache").Metrics["recovery_s"]; present {
		t.Error("without events there is no recovery_s")
	}
}
