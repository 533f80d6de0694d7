package lab

import "testing"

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

func TestDeleteRetryGivesUpAndItsFlawSlowsWrites(t *testing.T) {
	flaky := during(quiet, "lose-deletes", "0s", "60s", "share = 0.05")
	try(t, flaky, "lease").atLeast("stale_age_max_ms", 20_000)
	try(t, flaky, "lease+delete-retry").atMost("stale_reads", 20).atLeast("write_p99_ms", 50)
	long := during(quiet, "lose-deletes", "1s", "20s", "")
	try(t, long, "lease+delete-retry", "strategy.delete-retry.scans=2").atLeast("stale_age_max_ms", 25_000)
	cold := []string{"data.start=cold", "data.rows=1e6", "duration=5s"}
	try(t, quiet, "delete-retry", cold...).atMost("write_p99_ms", 20)
	try(t, quiet, "delete-retry", append(cold, "strategy.delete-retry.retry_absent=true")...).between("write_p99_ms", 150, 170)
}

func TestTombstoneOutlastsReplicaLagUpToItsHold(t *testing.T) {
	const lag = "db.replica_lag=500ms"
	try(t, quiet, "lease", lag).atLeast("stale_age_max_ms", 25_000)
	try(t, quiet, "lease", lag, "strategy.load_from=primary").is("stale_reads", 0)
	plain := try(t, quiet, "lease").of("db_reads")
	try(t, quiet, "lease+tombstone", lag).between("stale_age_max_ms", 400, 500).atLeast("db_reads", plain+1500)
	try(t, during(quiet, "replica-lag", "10s", "20s", "lag = '4s'"), "lease+tombstone").atLeast("stale_age_max_ms", 25_000)
	try(t, racing, "tombstone").atMost("hit_ratio", 0.1)
}

func TestAWriteMustInvalidateItsListPage(t *testing.T) {
	pages := []string{"data.group_size=20", "workload.list_reads=0.5"}
	for _, policy := range []string{"write-then-delete", "write-then-set+version-guard"} {
		try(t, quiet, policy+"+lease", pages...).is("stale_reads", 0)
	}
	// A page is written 0.2 times a second, so one cached for 30 s is stale for 83% of that.
	try(t, quiet, "lease", append(pages, "strategy.invalidate_lists=false")...).near("stale_ratio", 0.5*0.83, 0.06)
}
