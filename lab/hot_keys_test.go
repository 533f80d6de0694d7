package lab

import "testing"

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

// saturated has a hot key whose shard is good for 10,000 of its 12,000 reads a second.
const saturated = `
duration = "3s"
data.rows = 2_000
redis = { shards = 5, service = "100us", bandwidth = "unlimited" }
workload = [{ name = "rest", skew = 0, rate = 2_000, writes = 0.05 }, { name = "hot", kind = "hot-key", rate = 12_000 }]`

func TestReplicasAndLocalCacheEachRelieveASaturatedShard(t *testing.T) {
	try(t, saturated, "write-then-delete").atLeast("latency_p99_ms", 500).in("rest").atLeast("latency_p99_ms", 500)
	try(t, saturated, "replicas").atMost("latency_p99_ms", 6)
	try(t, saturated, "local-cache").atMost("latency_p99_ms", 6).atLeast("local_hit_ratio", 0.9)
}

func TestLocalCacheIsStaleUntilItHearsOfAWrite(t *testing.T) {
	const slowNotices = `redis.network={ p50 = "1ms", p99 = "5ms" }`
	mode := func(m string) string { return "strategy.local-cache.invalidation=" + m }
	try(t, racing, "lease+local-cache", mode("none")).between("stale_age_max_ms", 1000, 10_000)
	for _, m := range []string{"pubsub", "tracking"} {
		try(t, racing, "lease+local-cache", mode(m), slowNotices).between("stale_age_max_ms", 0.1, 15).atLeast("local_hit_ratio", 0.6)
		try(t, during(quiet, "lose-messages", "10s", "15s", ""), "lease+local-cache", mode(m)).between("stale_age_max_ms", 7000, 10_000)
	}
	try(t, racing, "lease+local-cache", slowNotices, "strategy.local-cache.order=local-first").atLeast("stale_age_max_ms", 100)
	try(t, racing, "lease+local-cache", slowNotices, "strategy.local-cache.guard_fills=false").atLeast("stale_age_max_ms", 100)
}

func TestLocalCacheIsClearedAfterAGapInItsMessages(t *testing.T) {
	scene := during(quiet, "failover", "10s", "10001ms", "lag = '0s'\nresubscribe = '2s'")
	try(t, scene, "lease+local-cache").between("stale_age_max_ms", 1000, 2000)
	try(t, scene, "lease+local-cache", "strategy.local-cache.clear_on_reconnect=false").atLeast("stale_age_max_ms", 6000)
}

func TestLocalCacheKeepsToItsSizeAndCanRefreshAhead(t *testing.T) {
	const scene = "duration = \"20s\"\ndata.rows = 100\nworkload = [{ skew = 0, rate = 4_000 }]"
	try(t, scene, "local-cache", "strategy.local-cache.size=25").near("local_hit_ratio", 0.25, 0.03)
	try(t, scene, "local-cache", "strategy.local-cache.ttl=2s").near("local_hit_ratio", 20.0/21, 0.005)
	try(t, scene, "local-cache", "strategy.local-cache.ttl=2s", "strategy.local-cache.refresh_after=1s", "warmup=2s").atLeast("local_hit_ratio", 0.9999)
}

func TestHotKeyDetectSparesColdKeysButMissesThoseUnderItsThreshold(t *testing.T) {
	all := try(t, saturated, "replicas")
	try(t, saturated, "replicas+hot-key-detect").atMost("latency_p99_ms", 6).atMost("redis_memory_peak", all.of("redis_memory_peak")/2)
	o := try(t, saturated, "local-cache+hot-key-detect")
	o.in("hot").atLeast("local_hit_ratio", 0.98)
	o.in("rest").atMost("local_hit_ratio", 0.002)
	try(t, saturated, "replicas+hot-key-detect", "strategy.hot-key-detect.threshold=5000").atLeast("latency_p99_ms", 500)
}

func TestKeyLimitSavesTheShardAtItsReadersCost(t *testing.T) {
	o := try(t, saturated, "key-limit")
	o.in("rest").atMost("latency_p99_ms", 6).atMost("degraded_ratio", 0.002)
	o.in("hot").near("degraded_ratio", 11.0/12, 0.01)
	try(t, saturated, "key-limit+local-cache").atMost("degraded_ratio", 0.01).in("hot").atLeast("local_hit_ratio", 0.99)
}

func TestSplitRelievesAFullLinkButCostsWholeReadsMore(t *testing.T) {
	const scene = `
duration = "5s"
data = { rows = 200, part = [{ name = "price", size = "100B" }, { name = "text", size = "100KB" }] }
redis.bandwidth = "1Gbps"
workload = [{ name = "price", rate = 1_500, part = "price", writes = 0.02 }, { name = "page", rate = 100 }, { name = "text", rate = 20, part = "text" }]`
	whole := try(t, scene, "lease").atLeast("latency_p99_ms", 500).atLeast("redis_peak_utilization", 0.99)
	o := try(t, scene, "lease+split").is("stale_reads", 0).atMost("latency_p99_ms", 35).atMost("redis_bytes_out", whole.of("redis_bytes_out")/5)
	o.in("text").atLeast("hit_ratio", 0.99) // writes to the price leave it cached
	page := o.in("page")
	page.atLeast("redis_qps", 2*page.of("requests")/5)
	try(t, scene, "lease+split", "strategy.split.ttl.text=1ms").in("text").atMost("hit_ratio", 0.1)
	// Staleness is judged by part, split or not.
	stale := try(t, scene, "ttl-only", "redis.bandwidth=unlimited")
	stale.in("text").is("stale_reads", 0)
	stale.in("price").atLeast("stale_ratio", 0.9)
}

func TestTheHottestAndBiggestKeysAreListed(t *testing.T) {
	o := try(t, saturated, "write-then-delete", "redis.service=1us", "data.big_rows=1", "data.value_size_p99=4KB", "workload.rest.writes=0")
	hottest, biggest := o.HottestKeys, o.BiggestKeys
	if len(hottest) != 10 || hottest[0].Share < 0.84 || hottest[0].Share > 0.87 || hottest[1].Share > 0.01 {
		t.Errorf("the hot key has 12 of 14 commands, but: %v", hottest)
	}
	if len(biggest) != 10 || biggest[0].Key != hottest[0].Key || biggest[0].Bytes != 1<<20 || biggest[9].Bytes < 4096 || biggest[1].Bytes > 20_000 {
		t.Errorf("the hot row is big, and 20 others are over 4 KB, but: %v", biggest)
	}
}
