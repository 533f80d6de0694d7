package lab

import "testing"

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
	try(t, herd, "write-then-set+xfetch", "workload.writes=0.0002", "db.write=1ms", "duration=200s").atLeast("hit_ratio", 0.997)
	cold := []string{"workload.rate=0.2", "duration=2h"}
	try(t, herd, "xfetch", cold...).near("hit_ratio", try(t, herd, "write-then-delete", cold...).of("hit_ratio"), 0.1)
}

func TestALockSetInTwoStepsCanOutliveItsHolder(t *testing.T) {
	// The one instance crashes as its first SETNX lands, before the reply comes.
	scene := during(`
duration = "10s"
data = { rows = 1, start = "cold" }
app.instances = 1
redis = { network = "10ms", service = "0s" }
workload = [{ clients = 1 }, { name = "later", rate = 100, from = "1s" }]`, "crash", "35ms", "100ms", "")
	const brief = "strategy.lock.timeout=500ms"
	try(t, scene, "lock", brief).is("rebuilds", 1).in("later").is("hit_ratio", 1)
	try(t, scene, "lock", brief, "strategy.lock.atomic=false").is("rebuilds", 0).in("later").is("error_ratio", 1)
}

func TestLogicalExpirysFlawAnswersNotFoundOnATrueMiss(t *testing.T) {
	try(t, racing, "logical-expiry").is("wrong_not_found", 0)
	o := try(t, racing, "logical-expiry", "strategy.logical-expiry.on_miss=not-found")
	o.atLeast("wrong_not_found", 0.9*o.of("reads"))
}
