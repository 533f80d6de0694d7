package lab

import (
	"reflect"
	"strings"
	"testing"
)

func TestADesignIsItsMechanismsAndTakesTheirParameters(t *testing.T) {
	const scene = "duration = \"3s\"\ndata.rows = 500\nworkload = [{ writes = 0.05 }]"
	design := try(t, scene, "multi-level+lock", "strategy.lock.poll=5ms")
	spelled := try(t, scene, "local-cache+bloom+lock+null-cache+ttl-jitter", "strategy.lock.poll=5ms",
		"strategy.ttl=1h", "strategy.local-cache.size=5000", "strategy.local-cache.ttl=5m", "strategy.ttl-jitter.spread=5m")
	if !reflect.DeepEqual(design.Metrics, spelled.Metrics) {
		t.Error("the metrics differ")
	}
}

func TestARefusalNamesBothSides(t *testing.T) {
	for use, want := range map[string]string{
		"product-page+lease":      "`lock` (part of `product-page`) and `lease` are each a permit",
		"settlement+spring-cache": "`outbox` (part of `settlement`) and `delete-before-commit` (part of `spring-cache`) are each a write policy",
		"bloom+cuckoo":            "`bloom` and `cuckoo` are each a filter",
		"ttl-only+delete-retry":   "`delete-retry` has nothing to act on: `ttl-only` deletes nothing",
		"mq-update+tombstone":     "`tombstone` has nothing to act on: `mq-update` deletes nothing",
		"split":                   "`split` has nothing to act on: rows have no `[[data.part]]`",
		"write-behind+split":      "`write-behind` and `split` can't go together",
	} {
		if _, err := Parse(t.Context(), "x", []byte("seeds = 1"), Options{Strategies: []string{use}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", use, err, want)
		}
	}
}

func TestEachDesignCuresItsProblemAndHasItsWeakness(t *testing.T) {
	try(t, saturated, "product-page").atMost("latency_p99_ms", 6)
	try(t, racing, "product-page").atLeast("stale_reads", 100).atMost("stale_age_max_ms", 1100)

	try(t, during(quiet, "lose-deletes", "10s", "13s", ""), "settlement", "strategy.ttl=1m").atMost("stale_age_max_ms", 4200)
	try(t, racing, "settlement").atLeast("stale_ratio", 0.3)

	try(t, saturated, "flash-sale").atMost("latency_p99_ms", 6)
	try(t, herd, "flash-sale", "workload.writes=0.001", "db.write=1ms").atLeast("db_reads", 1000)

	try(t, attacked, "full-stack").in("attack").atMost("db_reads", 1300)
	try(t, racing, "full-stack").atLeast("stale_ratio", 0.3).atMost("stale_age_max_ms", 300)

	try(t, attacked, "multi-level").in("attack").atMost("db_reads", 1300)
	try(t, during(quiet, "lose-messages", "1s", "2s", ""), "multi-level").atLeast("stale_age_max_ms", 50_000)

	try(t, quiet, "spring-cache").atLeast("hit_ratio", 0.95)
	try(t, herd, "spring-cache").atLeast("db_reads", 850)
}
