package lab

import "testing"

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

func TestSetThenWriteSavesMissesButServesWhatNeverCommitted(t *testing.T) {
	deleting := try(t, racing, "write-then-delete").of("db_reads")
	try(t, racing, "set-then-write").atMost("db_reads", deleting/10).is("dirty_reads", 0)
	// A tenth of the writes fail, and each one's value is served until the next.
	o := try(t, racing, "set-then-write", "db.write_failures=0.1")
	o.near("dirty_reads", 0.1*o.of("reads"), 0.25)
	try(t, racing, "write-then-set", "db.write_failures=0.1").is("dirty_reads", 0)
}

func TestWriteThenSetSavesMissesButWritersCanCross(t *testing.T) {
	const jittery = `redis.network={ p50 = "1ms", p99 = "20ms" }`
	try(t, racing, "write-then-set").atLeast("hit_ratio", 0.995)
	try(t, racing, "write-then-set", "strategy.ttl=never", "redis.network=1ms").is("stale_reads", 0)
	try(t, racing, "write-then-set", "strategy.ttl=never", jittery).atLeast("stale_reads", 100)
	try(t, racing, "write-then-set+version-guard", "strategy.ttl=never", jittery).is("stale_reads", 0)
}

func TestWriteBehindBatchesCommitsAndCanLoseThem(t *testing.T) {
	const busyWriters = "workload.writes=0.3"
	try(t, racing, "write-then-set", busyWriters).atLeast("db_writes", 17_000)
	// At most one commit a second for each of 50 rows on each of 4 instances.
	try(t, racing, "write-behind", busyWriters).
		atMost("db_writes", 20*50*4).atMost("write_p99_ms", 1).is("lost_writes", 0).is("dirty_reads", 0).is("stale_reads", 0)
	// The instances hold a quarter, a half, three quarters and all of a second's writes.
	try(t, quiet+"\nevent = [{ kind = \"flush\" }]", "write-behind", "workload.writes=0.1").near("lost_writes", 125, 0.3).atLeast("stale_reads", 10)
	try(t, during(quiet, "crash", "29990ms", "31s", "count = 4"), "write-behind").between("lost_writes", 3, 20).atLeast("dirty_reads", 10)
	try(t, during(quiet, "deploy", "30s", "34s", ""), "write-behind", "workload.writes=0.5", "redis.network=5ms").is("lost_writes", 0).is("stale_reads", 0)
}

func TestDeleteThenWriteIsRefilledDuringTheWrite(t *testing.T) {
	try(t, quiet+instantRedis+instantDB, "ttl-only").atLeast("stale_ratio", 0.1)
	try(t, quiet+instantRedis+instantDB, "delete-then-write").is("stale_reads", 0)
	after := try(t, racing, "write-then-delete")
	try(t, racing, "delete-then-write").atLeast("stale_reads", 5*after.of("stale_reads"))
	try(t, racing, "delete-then-write+lease").atLeast("stale_reads", 5*after.of("stale_reads"))
}

func TestDeleteBeforeCommitIsRefilledDuringTheCommit(t *testing.T) {
	try(t, racing+instantRedis, "delete-before-commit+lease", "db.commit=0s").is("stale_reads", 0)
	o := try(t, racing, "delete-before-commit+lease", "db.commit=5ms", "app.db_pool=3").atLeast("stale_ratio", 0.05).is("error_ratio", 0)
	o.is("db_writes", o.of("writes"))
}

func TestTheSecondDeleteSurvivesACrashOnlyInAQueue(t *testing.T) {
	scene := during(`
duration = "10s"
data.rows = 20
app.instances = 1
db = { query = "1ms", write = "20ms" }
workload = [{ rate = 4_000, skew = 0 }, { rate = 20, writes = 1, until = "2800ms" }]`, "crash", "3s", "3100ms", "")
	// The delay, and one redelivery for a message that came while the instance was down.
	try(t, scene, "delayed-double-delete").atMost("stale_age_max_ms", 500+1000+200)
	try(t, scene, "delayed-double-delete", "strategy.delayed-double-delete.via=timer").atLeast("stale_age_max_ms", 7000)
	try(t, racing, "delayed-double-delete", "strategy.delayed-double-delete.via=sleep").between("write_p99_ms", 500, 520)
}

// A crash between a commit and its send loses the message, unless the two are one transaction.
func TestMessagesCanBeLostAndOutboxEventsCannot(t *testing.T) {
	scene := during(quiet, "crash", "10s", "11s", "count = 4")
	slowSend := []string{"queue.send=300ms", "workload.writes=0.02"}
	try(t, quiet, "mq-delete+lease", slowSend...).atMost("stale_age_max_ms", 200).atLeast("stale_reads", 1)
	try(t, scene, "mq-delete+lease", slowSend...).atLeast("stale_age_max_ms", 10_000)
	try(t, scene, "outbox+lease", slowSend...).between("stale_age_max_ms", 400, 3000)
	try(t, scene, "cdc+lease", slowSend...).atMost("stale_age_max_ms", 2200)
}

func TestMQUpdateSavesMissesButLateMessagesUndoNewerOnes(t *testing.T) {
	const never = "strategy.ttl=never"
	try(t, racing, "mq-update", never).is("db_reads", 0).atMost("stale_age_max_ms", 200).is("backward_reads", 0)
	for _, disorder := range []string{"queue.reorder=0.2", "queue.duplicates=0.2"} {
		try(t, racing, "mq-update", never, disorder).atLeast("stale_age_max_ms", 1000).atLeast("backward_reads", 100)
		try(t, racing, "mq-update+version-guard", never, disorder).atMost("stale_age_max_ms", 400).is("backward_reads", 0)
		try(t, racing, "mq-update", never, disorder, "strategy.mq-update.action=reread").atMost("stale_age_max_ms", 400)
	}
	// The guard has nothing to compare with once the key has been evicted.
	try(t, racing, "mq-update+version-guard", never, "queue.reorder=0.2", "redis.max_keys=25").atLeast("backward_reads", 10)
}

func TestAsynchronousInvalidationIsStaleForItsLagUnlessAlsoInline(t *testing.T) {
	for policy, lag := range map[string]float64{"cdc": 20, "outbox": 120} {
		try(t, racing, policy+"+lease", "queue.latency=20ms").near("invalidation_lag_p99_ms", lag, 0.15).atLeast("stale_ratio", 0.1).atMost("stale_age_max_ms", lag+20)
		try(t, racing, policy+"+lease", "strategy."+policy+".delete_inline=true").is("stale_reads", 0)
		try(t, racing, policy, "strategy."+policy+".action=update", "strategy.ttl=never").is("hit_ratio", 1)
		try(t, during(quiet, "queue-stall", "10s", "20s", ""), policy+"+lease").between("stale_age_max_ms", 9000, 10_300).near("queue_backlog_peak", 200, 0.2)
	}
}

func TestLostDeletesLastATTLUnlessTheyAreRetried(t *testing.T) {
	scene := during(quiet, "lose-deletes", "10s", "13s", "")
	try(t, scene, "write-then-delete+lease").between("stale_age_max_ms", 25_000, 30_000).near("failed_deletes", 60, 0.3)
	// The outage lasts 3 s. The table is scanned at 15 s, and the queue retries each second.
	try(t, scene, "delete-retry+lease").between("stale_age_max_ms", 3500, 5100)
	for _, policy := range []string{"mq-delete", "outbox", "cdc"} {
		try(t, scene, policy+"+lease").between("stale_age_max_ms", 2700, 4200)
	}
}

func TestOnlyCDCSeesExternalWrites(t *testing.T) {
	const external = "workload.external_writes=0.3"
	for _, blind := range []string{"write-then-delete", "delete-retry", "outbox", "mq-delete"} {
		try(t, quiet, blind+"+lease", external).between("stale_age_max_ms", 27_000, 30_100)
	}
	try(t, quiet, "cdc+lease", external).atMost("stale_age_max_ms", 200)
}

func TestWriteBehindsBacklogIsShownAndCapped(t *testing.T) {
	down := during(racing, "db-down", "5s", "20s", "")
	try(t, down, "write-behind").near("queue_backlog_peak", 15.5*150, 0.08).is("overflow", 0)
	try(t, down, "write-behind", "app.max_in_flight=500").between("queue_backlog_peak", 500, 510).atLeast("overflow", 1500)
}

func TestACrashLosesNoWriteThatAnotherInstanceOverwrote(t *testing.T) {
	// The instance holds about 100 writes to the one row, and others have overwritten all but the last few.
	o := try(t, during("duration = \"6s\"\ndata.rows = 1\nworkload = [{ writes = 0.4 }]", "crash", "2990ms", "4s", ""), "write-behind")
	o.atMost("lost_writes", 3).is("stale_reads", 0)
}
