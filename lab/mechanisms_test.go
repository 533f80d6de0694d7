package lab

import (
	"math"
	"testing"
)

// Each mechanism is shown curing its problem, and failing in the way that it is known to.

// racing has readers and writers on a few busy rows.
const racing = `
duration = "20s"
data.rows = 50
workload = [{ rate = 3_000, writes = 0.05 }]
strategy = [{ ttl = "5s" }]`

// herd has one row, read 1,000 times a second, that takes 100 ms to load and expires ten times.
const herd = instantRedis + `
duration = "21500ms"
warmup = "500ms"
data = { rows = 1, start = "cold" }
db = { workers = 500, query = "100ms" }
workload = [{ rate = 1_000 }]
strategy = [{ ttl = "1900ms" }]`

// attacked has users, and an attack from the start.
const attacked = `
duration = "10s"
data.rows = 20_000
workload = [{ name = "users" }, { kind = "attack", rate = 10_000 }]`

func TestNoCacheIsNeverStaleAndSendsEverythingOn(t *testing.T) {
	o := try(t, racing, "no-cache").is("stale_reads", 0).is("redis_qps", 0).is("hit_ratio", 0)
	o.is("db_reads", o.of("reads"))
}

func TestTTLOnlyIsStaleForUpToItsTTL(t *testing.T) {
	try(t, racing, "ttl-only").atLeast("stale_ratio", 0.5).between("stale_age_max_ms", 4900, 5020)
}

func TestWriteThenDeleteFailsOnlyByLateFills(t *testing.T) {
	try(t, racing, "write-then-delete").atLeast("stale_reads", 100).atMost("stale_ratio", 0.05)
	try(t, racing+instantRedis+instantDB, "write-then-delete").is("stale_reads", 0)
}

func TestDelayedDoubleDeleteBoundsLateFillsUnlessLoadsAreSlower(t *testing.T) {
	const delay, racing = "strategy.delayed-double-delete.delay=50ms", racing + "\nqueue = { send = \"0s\", latency = \"0s\" }"
	before := try(t, racing, "delayed-double-delete", delay).between("stale_age_max_ms", 40, 51)
	try(t, racing, "delayed-double-delete", delay, "strategy.delayed-double-delete.first=after").atMost("stale_reads", before.of("stale_reads")/2)
	try(t, racing, "delayed-double-delete", delay, "db.query=100ms", "db.write=1ms", "db.workers=500").atLeast("stale_age_max_ms", 1000)
}

func TestLeaseLeavesNoStaleReadInAnyCompany(t *testing.T) {
	for _, others := range []string{"", "+replicas", "+logical-expiry", "+xfetch", "+bloom+null-cache+ttl-jitter", "+db-limit"} {
		try(t, racing, "write-then-delete+lease"+others, "strategy.ttl=200ms").is("stale_reads", 0).is("timeouts", 0).atLeast("lock_waits", 100)
	}
	try(t, racing, "lease", "strategy.lease.timeout=2ms", "redis.max_keys=10").is("stale_reads", 0)
}

func TestLeaseStopsAHerd(t *testing.T) {
	try(t, herd, "write-then-delete").atLeast("db_reads", 850)
	try(t, herd, "lease").is("db_reads", 10)
	// A token that expires before its load ends stores nothing.
	try(t, herd, "lease", "strategy.lease.timeout=50ms").is("rebuilds", 0)
}

func TestLeaseCanServeStaleInPlaceOfWaiting(t *testing.T) {
	waiting := try(t, racing, "lease").atLeast("latency_p99_ms", 30)
	try(t, racing, "lease", "strategy.lease.serve_stale=true").
		atLeast("stale_reads", 100).atMost("stale_age_p50_ms", 10).atMost("lock_waits", waiting.of("lock_waits")/20)
}

func TestLockStopsAHerdButNotLateFills(t *testing.T) {
	try(t, herd, "lock").is("db_reads", 10).near("lock_waits", 1000, 0.1)
	try(t, racing, "write-then-delete+lock").atLeast("stale_reads", 100)
}

func TestWaitersGiveUp(t *testing.T) {
	for _, permit := range []string{"lock", "lease"} {
		impatient := "strategy." + permit + ".polls=0"
		try(t, herd, permit, impatient).atLeast("db_reads", 850).is("rebuilds", 10).is("error_ratio", 0)
		try(t, herd, permit, impatient, "strategy."+permit+".give_up=fail").is("db_reads", 10).atLeast("rejected", 850)
	}
}

func TestSingleflightLoadsOncePerInstanceAndSharesOldAnswers(t *testing.T) {
	try(t, herd, "singleflight").is("db_reads", 40)
	try(t, herd, "singleflight", "app.instances=1").is("db_reads", 10)
	try(t, racing, "lease+singleflight", "app.instances=1").atLeast("stale_reads", 20)
	try(t, racing, "lease+singleflight", "app.instances=1", "strategy.singleflight.recheck=true").is("stale_reads", 0)
}

func TestSingleflightsLoadOutlivesItsLeaderUnlessAttached(t *testing.T) {
	try(t, herd, "singleflight", "app.timeout=80ms").atMost("error_ratio", 0.02)
	try(t, herd, "singleflight", "app.timeout=80ms", "strategy.singleflight.detach=false").is("error_ratio", 1)
}

func TestLogicalExpiryKeepsReadersFromWaitingButServesOldValues(t *testing.T) {
	try(t, herd, "logical-expiry").is("latency_max_ms", 0).is("hit_ratio", 1).is("db_reads", 10)
	try(t, herd, "logical-expiry", "strategy.logical-expiry.lock=false").is("latency_max_ms", 0).atLeast("db_reads", 850)
	try(t, herd+"\nevent = [{ kind = \"flush\" }]", "logical-expiry").atLeast("db_reads", 80)
	try(t, racing, "ttl-only+logical-expiry", "strategy.ttl=100ms", "data.rows=5000").atLeast("stale_age_max_ms", 10_000)
}

func TestXFetchRenewsAHotKeyButNotAColdOne(t *testing.T) {
	try(t, herd, "xfetch").atMost("db_reads", 100).atLeast("hit_ratio", 0.995)
	cold := []string{"workload.rate=0.2", "duration=2h"}
	try(t, herd, "xfetch", cold...).near("hit_ratio", try(t, herd, "write-then-delete", cold...).of("hit_ratio"), 0.1)
}

func TestNullCacheStopsOnlyRepeatedIDs(t *testing.T) {
	try(t, attacked, "write-then-delete", "workload.ids=repeated").in("attack").atLeast("db_reads", 98_000)
	try(t, attacked, "null-cache", "workload.ids=repeated").in("attack").between("db_reads", 100, 200).atLeast("null_hits", 98_000)
	try(t, attacked, "null-cache").atLeast("redis_memory_peak", 98_000*100).in("attack").atLeast("db_reads", 98_000)
}

func TestBloomsFalsePositivesMatchTheory(t *testing.T) {
	for _, place := range []string{"redis", "local"} {
		o := try(t, attacked, "bloom", "strategy.bloom.place="+place).is("wrong_not_found", 0)
		o.in("users").is("filtered", 0)
		attack := o.in("attack")
		attack.near("filter_false_positives", attack.of("requests")*math.Pow(1-math.Exp(-7/9.585), 7), 0.12)
		attack.is("db_reads", attack.of("filter_false_positives")).is("filtered", attack.of("requests")-attack.of("db_reads"))
	}
	overfull := try(t, attacked, "bloom", "strategy.bloom.capacity=5000").in("attack")
	overfull.near("db_reads", overfull.of("requests")*math.Pow(1-math.Exp(-7*4/9.585), 7), 0.05)
}

func TestALostBloomFilterLetsEverythingThroughUntilItIsRebuilt(t *testing.T) {
	const flushed = attacked + "\nevent = [{ kind = \"flush\" }]"
	try(t, flushed, "bloom").is("stale_reads", 0).in("attack").between("db_reads", 1300, 2500)
	try(t, flushed, "bloom", "strategy.bloom.on_loss=reject").atLeast("wrong_not_found", 20)
	try(t, flushed, "bloom", "redis.max_keys=20", "redis.eviction=allkeys-lru").is("wrong_not_found", 0)
}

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

func TestReplicasSpreadAHotKeyAndMultiplyItsLoads(t *testing.T) {
	const scene = instantDB + `
duration = "2s"
peak_window = "1s"
data = { rows = 1, start = "cold" }
redis = { shards = 5, service = "50us", bandwidth = "unlimited" }
workload = [{ rate = 10_000 }]`
	try(t, scene, "lease").near("redis_peak_utilization", 0.5, 0.05).is("db_reads", 1)
	try(t, scene, "lease+replicas").near("redis_peak_utilization", 0.1, 0.1).is("db_reads", 5)
}
