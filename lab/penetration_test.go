package lab

import (
	"math"
	"testing"
)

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

func TestValidateStopsOnlyImpossibleIDs(t *testing.T) {
	try(t, attacked, "write-then-delete", "workload.ids=invalid").in("attack").atLeast("db_reads", 98_000)
	try(t, attacked, "validate", "workload.ids=invalid").in("attack").is("db_reads", 0).is("redis_qps", 0)
	try(t, attacked, "validate").in("attack").atLeast("db_reads", 98_000)
}

// growing inserts rows whose readers sometimes come just too early.
const growing = `
duration = "10s"
data.rows = 1_000
workload = [{ rate = 4_000, inserts = 0.02, recent_reads = 0.5 }]`

func TestANullMustBeInvalidatedAndTrusted(t *testing.T) {
	try(t, growing, "ttl-only+null-cache").atLeast("wrong_not_found", 10_000)
	try(t, growing, "null-cache").atLeast("wrong_not_found", 10).atMost("wrong_not_found", 5000) // late fills
	try(t, growing, "null-cache+lease").is("wrong_not_found", 0).atLeast("null_hits", 100)
	try(t, attacked, "null-cache", "workload.ids=repeated", "strategy.null-cache.trust=false").in("attack").atLeast("db_reads", 98_000)
}

func TestAFilterIsDefeatedByInsertsThatItNeverHearsOf(t *testing.T) {
	for _, filter := range []string{"bloom", "cuckoo"} {
		local := "strategy." + filter + ".place=local"
		try(t, growing, filter).is("wrong_not_found", 0).atLeast("filtered", 1000)
		try(t, growing, filter, local).is("wrong_not_found", 0).atLeast("filtered", 1000)
		try(t, during(growing, "deploy", "2s", "6s", ""), filter, local).is("wrong_not_found", 0)
		try(t, growing, filter, "workload.external_writes=0.5").atLeast("wrong_not_found", 1000)
		try(t, during(growing, "failover", "5s", "5100ms", "lag = '1s'"), filter).atLeast("wrong_not_found", 100)
		try(t, during(growing, "lose-messages", "5s", "6s", ""), filter, local).atLeast("wrong_not_found", 100)
	}
}

func TestCuckooMatchesTheoryAndForgetsDeletedRowsButNoOthers(t *testing.T) {
	// Ten bits a fingerprint, and eight slots that are nine tenths full.
	attack := try(t, attacked, "cuckoo").in("attack")
	attack.near("filter_false_positives", attack.of("requests")*8*0.9/1023, 0.12)
	overfull := try(t, attacked, "cuckoo", "strategy.cuckoo.capacity=15000").is("wrong_not_found", 0).in("attack")
	overfull.atLeast("filter_false_positives", 0.1*overfull.of("requests"))

	const shrinking = `
duration = "10s"
data.rows = 2_000
workload = [{ name = "users", skew = 0, from = "3s" }, { skew = 0, deletes = 1, until = "2s" }]`
	gone := 1 - math.Exp(-1)
	for _, place := range []string{"redis", "local"} {
		try(t, shrinking, "bloom", "strategy.bloom.place="+place).is("filtered", 0).near("filter_false_positives", 7000*gone, 0.07)
		try(t, shrinking, "cuckoo", "strategy.cuckoo.place="+place).is("wrong_not_found", 0).near("filtered", 7000*gone, 0.07)
	}
}

func TestRateLimitTellsAttackersFromUsersOnlyIfTheyAreFew(t *testing.T) {
	const each = "strategy.rate-limit.per_client=50"
	try(t, attacked, "rate-limit", "strategy.rate-limit.rate=2200").near("error_ratio", 0.8, 0.03).in("attack").near("db_read_qps", 2000, 0.03)
	try(t, attacked, "rate-limit", each).is("error_ratio", 0).in("attack").near("db_read_qps", 10*50, 0.06)
	try(t, attacked, "rate-limit", each, "workload.attack.sources=5000").in("attack").atLeast("db_read_qps", 9800)
}
