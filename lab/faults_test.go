package lab

import "testing"

func TestAClosedLoopObeysLittlesLaw(t *testing.T) {
	const scene = "duration = \"20s\"\ndb.query = \"10ms\"\nworkload = [{ clients = 8 }]"
	try(t, scene, "no-cache").is("goodput", 800)
	try(t, scene, "no-cache", "workload.think=30ms").near("goodput", 200, 0.04)
	try(t, scene, "no-cache", "db.workers=2").near("goodput", 200, 0.005).near("latency_p50_ms", 40, 0.001)
}

func TestAConnectionPoolIsAQueueBeforeTheDatabase(t *testing.T) {
	// M/M/10 at 80% load, as in theory-queue, but with the waiting moved into the app.
	const scene = "duration = \"1000s\"\napp = { instances = 1, db_pool = 10 }\ndb.query = { mean = \"10ms\" }\nworkload = [{ rate = 800 }]"
	try(t, scene, "no-cache").near("latency_mean_ms", 12.046, 0.02).is("db_queue_peak", 0).near("db_pool_wait_p99_ms", 18.56, 0.06)
	// A query whose caller has gone keeps its connection, so the pool still bounds the database's load.
	try(t, scene, "no-cache", "duration=10s", "db.query=2s", "db.workers=10").is("db_queue_peak", 0).is("error_ratio", 1).atMost("db_reads", 60)
}

func TestRetriesMendFailuresAndMultiplyLoad(t *testing.T) {
	const scene = "duration = \"20s\"\ndb.write_failures = 0.5\nworkload = [{ writes = 1 }]"
	try(t, scene, "no-cache").near("error_ratio", 0.5, 0.03).is("retries", 0)
	o := try(t, scene, "no-cache", "app.retries=2", "app.retry_backoff=100ms").near("error_ratio", 0.125, 0.06)
	o.near("db_writes", 1.75*o.of("requests"), 0.015).is("db_writes", o.of("requests")+o.of("retries"))
	// Latency runs from the first attempt: half take one query, and a quarter a wait of up to 100 ms as well.
	try(t, scene, "no-cache", "app.retries=20", "app.retry_backoff=100ms", "db.write_failures=0.02").between("latency_p99_ms", 45, 65)
	o = try(t, scene, "no-cache", "app.retries=2", "app.retry_budget=0.1")
	o.near("retries", 0.1*o.of("requests"), 0.01)
}

func TestRedisFaults(t *testing.T) {
	const scene = `
duration = "10s"
data.rows = 1_000
redis = { shards = 4, network = "1ms", service = "0s", bandwidth = "unlimited" }
workload = [{ skew = 0 }]
strategy = [{ ttl = "never" }]`
	const plain = "write-then-delete"
	try(t, during(scene, "redis-down", "2s", "6s", ""), plain).is("error_ratio", 0).near("hit_ratio", 0.6, 0.03)
	try(t, during(scene, "redis-down", "2s", "6s", "shard = 1"), plain).near("hit_ratio", 0.9, 0.02)
	hung := during(scene, "redis-down", "2s", "6s", "mode = 'hang'")
	try(t, hung, plain).near("error_ratio", 0.3, 0.05).is("recovery_s", 0)
	try(t, hung, plain, "app.redis_timeout=50ms").is("error_ratio", 0).between("latency_p99_ms", 100, 110) // the GET, then the SET
	try(t, during(scene, "redis-slow", "2s", "6s", "factor = 5\ndelay = '3ms'"), plain).is("latency_max_ms", 13).near("latency_mean_ms", 2+0.4*11, 0.03)
}

func TestAFailoverBringsBackWhatWasDeletedJustBefore(t *testing.T) {
	at := func(lag string) string { return during(quiet, "failover", "10s", "10000001us", "lag = '"+lag+"'") }
	try(t, at("0s"), "lease").is("stale_reads", 0)
	try(t, at("2s"), "lease").atLeast("stale_age_max_ms", 20_000).atLeast("backward_reads", 100)
}

func TestDatabaseFaults(t *testing.T) {
	const scene = "duration = \"10s\"\ndb.query = \"2ms\""
	try(t, during(scene, "db-down", "2s", "6s", ""), "no-cache").near("error_ratio", 0.4, 0.04).is("timeouts", 0)
	try(t, during(scene, "db-down", "2s", "3500ms", "mode = 'hang'"), "no-cache").near("timeouts", 510, 0.12).near("db_queue_peak", 1500, 0.08)
	slow := during(scene, "db-slow", "2s", "6s", "factor = 3")
	try(t, slow, "no-cache").is("latency_max_ms", 6)
	try(t, during(slow, "db-slow", "5s", "7s", "factor = 2"), "no-cache").is("latency_max_ms", 12)
}

func TestReadsFromAReplicaAreStaleByItsLagUnlessTheyBypassIt(t *testing.T) {
	const scene = `
duration = "20s"
data.rows = 100
db = { replica_lag = "200ms", query = "0s" }
workload = [{ name = "usual", skew = 0, rate = 2_100, writes = 0.047619 }, { name = "money", bypass = true }]`
	o := try(t, scene, "no-cache")
	o.in("usual").near("stale_ratio", 0.1813, 0.06).between("stale_age_max_ms", 199, 200) // 1 - exp(-lag × writes a second)
	o.in("money").is("stale_reads", 0)
	try(t, scene, "ttl-only").in("money").is("stale_reads", 0).is("redis_qps", 0)
}

func TestInstanceFaults(t *testing.T) {
	const scene = "duration = \"10s\"\ndb = { query = \"200ms\", workers = 1_000 }"
	// A quarter of the 200 requests in flight are lost, and later ones go elsewhere.
	try(t, during(scene, "crash", "2s", "6s", ""), "no-cache").near("error_ratio", 50.0/10_000, 0.4).is("timeouts", 0)
	try(t, during(scene, "crash", "2s", "6s", "count = 4"), "no-cache").near("error_ratio", 0.42, 0.04)
	try(t, during(scene, "deploy", "2s", "6s", ""), "no-cache").is("error_ratio", 0)
	try(t, during(scene, "deploy", "2s", "6s", "batch = 4"), "no-cache").near("error_ratio", 0.4, 0.04)
	try(t, during(scene, "pause", "2s", "2500ms", ""), "no-cache").is("error_ratio", 0).between("latency_max_ms", 680, 700)
}

func TestADeployEmptiesLocalCachesAndANewPrefixSplitsRedis(t *testing.T) {
	kept := try(t, quiet, "lease+local-cache")
	try(t, during(quiet, "deploy", "10s", "30s", ""), "lease+local-cache").atMost("local_hit_ratio", kept.of("local_hit_ratio")).atMost("stale_reads", 3)
	same := try(t, during(quiet, "deploy", "10s", "30s", ""), "lease").is("stale_reads", 0)
	try(t, during(quiet, "deploy", "10s", "30s", "new_prefix = true"), "lease").atLeast("stale_reads", 1000).atLeast("db_reads", same.of("db_reads")+1000)
}

func TestEvictionPolicies(t *testing.T) {
	const scene = instantRedis + instantDB + `
duration = "400s"
warmup = "100s"
data = { rows = 5_000, start = "cold" }
workload = [{ rate = 200 }]
strategy = [{ ttl = "1h" }]`
	under := func(policy string, set ...string) outcome {
		return try(t, scene, "write-then-delete", append(set, "redis.max_keys=500", "redis.eviction="+policy)...).is("redis_memory_peak", 500*1124)
	}
	lru := under("allkeys-lru").of("hit_ratio")
	under("volatile-lru").near("hit_ratio", lru, 0.01)
	for _, keys := range []string{"allkeys", "volatile"} {
		// Under independent requests LFU beats LRU, and both beat random and first in, first out, which tie.
		under(keys+"-lfu").between("hit_ratio", lru+0.02, lru+0.09)
		random := under(keys+"-random").between("hit_ratio", lru-0.06, lru-0.02).of("hit_ratio")
		under(keys+"-lrm").near("hit_ratio", random, 0.015)
		under("volatile-ttl").near("hit_ratio", random, 0.015)
	}
	under("noeviction").is("evicted_keys", 0).is("rebuilds", 0)
	under("volatile-lru", "strategy.ttl=never").is("evicted_keys", 0).is("rebuilds", 0)
}

func TestAFullRedisThatMayNotEvictKeepsOldValues(t *testing.T) {
	full := []string{"redis.max_keys=40", "redis.eviction=noeviction", "strategy.ttl=never"}
	try(t, racing, "write-then-set", full...).atLeast("stale_ratio", 0.8).atLeast("failed_deletes", 2000).is("error_ratio", 0)
	try(t, racing, "lock", append(full, "workload.writes=0")...).is("lock_waits", 0).is("error_ratio", 0)
}

func TestAPresetGivesWayToTheFilesOwnKeys(t *testing.T) {
	const scene = "duration = \"10s\"\nworkload = [{ preset = \"ycsb-a\" }]"
	try(t, scene, "no-cache").near("writes", 5000, 0.05)
	try(t, scene, "no-cache", "workload.writes=0.1").near("writes", 1000, 0.1)
}

func TestAClientTimesOutAndRetriesWhileItsInstanceIsPaused(t *testing.T) {
	scene := during("duration = \"10s\"\ndb = { query = \"200ms\", workers = 1_000 }\nworkload = [{ writes = 0.2 }]", "pause", "2s", "8s", "")
	// A quarter of the requests from 1.8 s to 7 s meet it and run out of time.
	try(t, scene, "write-then-delete").is("latency_max_ms", 1000).near("error_ratio", 0.25*5.3/10, 0.07).atLeast("orphan_writes", 2)
	try(t, scene, "write-then-delete", "app.retries=1", "app.retry_backoff=0s").is("latency_max_ms", 2000).between("error_ratio", 0.02, 0.035)
}

func TestABypassReadIsNeverGivenACachedOrDefaultAnswer(t *testing.T) {
	scene := during("duration = \"6s\"\ndata.rows = 50\nworkload = [{ writes = 0.1 }, { name = \"money\", bypass = true }]", "db-down", "2s", "5s", "")
	try(t, scene, "ttl-only+local-cache+degrade").in("money").is("stale_reads", 0).is("degraded_ratio", 0).near("error_ratio", 0.5, 0.06)
	try(t, scene, "rate-limit", "strategy.rate-limit.rate=200").in("money").atMost("db_read_qps", 130)
}

func TestAClosedLoopOfLocalHitsStillTakesTime(t *testing.T) {
	try(t, "duration = \"1s\"\ndata.rows = 1\nworkload = [{ clients = 3 }]", "local-cache").near("requests", 30_000, 0.01)
}
