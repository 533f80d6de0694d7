package lab

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/redistest"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// A live run's timing is the machine's, so these tests hold it only to what no delay can change.

const liveScene = `
duration = "400ms"
seeds = 1
app.timeout = "never"
data = { rows = 200, value_size = "500B" }
workload = [{ rate = 1000, writes = 0.1 }]
`

// fixedPool keeps the footprint from depending on how long a ping took.
const fixedPool = "?pool_size=32"

func parseLive(t *testing.T, scene, strategy string, set ...string) *Experiment {
	t.Helper()
	e, err := Parse(t.Context(), "test.toml", []byte(scene), Options{Strategies: strings.Fields(strategy), Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func runLive(t *testing.T, e *Experiment, to RedisOptions, options LiveOptions) (*results.Results, error) {
	redis, err := Connect(t.Context(), to)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err := redis.Close(); err != nil {
			t.Error(err)
		}
	}()
	return e.RunLive(t.Context(), redis, options)
}

// tryLive runs one cell, in which the server must not fail.
func tryLive(t *testing.T, to RedisOptions, scene, strategy string, set ...string) outcome {
	t.Helper()
	r, err := runLive(t, parseLive(t, scene, strategy, set...), to, LiveOptions{})
	if err != nil {
		t.Fatal(err)
	} else if r.Troubled() {
		t.Fatal(r.Rows[0].Live.Troubles)
	}
	return outcome{&r.Rows[0], &r.Details[0], t, "live " + strategy + " " + strings.Join(set, " ")}
}

func redisServer(t *testing.T, config ...string) *redistest.Server {
	t.Helper()
	server, _ := redistest.Start(t, config...)
	return server
}

func holdsNothing(t *testing.T, servers ...*redistest.Server) {
	t.Helper()
	for _, server := range servers {
		if keys := server.Client.Keys(t.Context(), "cachelab*").Val(); len(keys) > 0 {
			t.Errorf("%d keys are left, such as %s", len(keys), keys[0])
		}
	}
}

func TestEveryMechanismRunsLive(t *testing.T) {
	const scene = `
duration = "300ms"
seeds = 1
app.timeout = "never"
data = { rows = 200, group_size = 10, part = [{ name = "price", size = "50B" }, { name = "description", size = "900B" }] }
workload = [{ rate = 600, writes = 0.05, inserts = 0.02, deletes = 0.02, list_reads = 0.1 }, { kind = "attack", rate = 100 }]
`
	for name, url := range map[string]func(*testing.T) string{
		"embedded": func(*testing.T) string { return Embedded },
		"server":   func(t *testing.T) string { return redisServer(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			skipIfShort(t)
			to := RedisOptions{URL: url(t)}
			var all errgroup.Group
			all.SetLimit(8)
			for _, mechanism := range strategies.Builtin().Names() {
				e := parseLive(t, scene, mechanism)
				all.Go(func() error {
					simulated, err := e.Run(t.Context(), RunOptions{})
					if err != nil {
						return err
					}
					live, err := runLive(t, e, to, LiveOptions{})
					if err != nil {
						return fmt.Errorf("%s: %w", mechanism, err)
					}
					want := outcome{Row: &simulated.Rows[0]}
					outcome{&live.Rows[0], nil, t, mechanism}.is("requests", want.of("requests")).is("redis_errors", 0).
						atLeast("hit_ratio", want.of("hit_ratio")/2).atLeast("filtered", want.of("filtered")/2).atLeast("notices", min(1, want.of("notices")))
					return nil
				})
			}
			if err := all.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestLiveRunsJudgeAsSimulatedOnesDo(t *testing.T) {
	t.Parallel()
	to := RedisOptions{URL: Embedded}
	tryLive(t, to, liveScene, "ttl-only").atLeast("stale_reads", 1)
	lease := tryLive(t, to, liveScene, "lease", "data.rows=5").is("stale_reads", 0).atLeast("rebuilds", 1)
	for _, metric := range []string{"redis_peak_utilization", "redis_memory_peak", "evicted_keys", "expired_keys"} {
		if !math.IsNaN(lease.of(metric)) {
			t.Errorf("%s has the model's value, %v", metric, lease.of(metric))
		}
	}
}

func TestPreloadedKeysExpireByTheRunsClock(t *testing.T) {
	skipIfShort(t)
	const scene = `
duration = "600ms"
seeds = 1
data.rows = 20_000
workload = [{ kind = "mass-expiry", rate = 500, skew = 0 }]
strategy = [{ name = "s", ttl = "300ms" }]
`
	hits := tryLive(t, RedisOptions{URL: Embedded}, scene, "s").detail.Timelines[0].Column("hit_ratio")
	if slices.Max(hits[4:]) > 0.1 || slices.Max(hits[:3]) == 0 {
		t.Errorf("the hit ratio by 100 ms is %v", hits)
	}
}

func TestEventsAreInjectedLive(t *testing.T) {
	t.Parallel()
	to := RedisOptions{URL: Embedded}
	with := func(event string) string { return liveScene + "event = [{ at = \"100ms\", " + event + " }]" }
	tryLive(t, to, with(`kind = "redis-down", until = "400ms"`), "write-then-delete").atLeast("redis_errors", 200).atMost("hit_ratio", 0.35)
	tryLive(t, to, with(`kind = "lose-deletes"`), "lease").atLeast("failed_deletes", 10).atLeast("stale_reads", 1)
	tryLive(t, to, with(`kind = "redis-slow", factor = 1, delay = "50ms"`), "write-then-delete").atLeast("latency_p50_ms", 50)
	tryLive(t, to, with(`kind = "redis-slow", delay = "1h"`), "lease", "app.redis_timeout=20ms").atLeast("redis_errors", 200).is("error_ratio", 0)
	tryLive(t, to, liveScene+`event = [{ kind = "lose-messages", at = "0s" }]`, "local-cache").is("notices", 0)
	// A lease allows no stale read, but for deletes that are taken back.
	failover := liveScene + `event = [{ kind = "failover", at = "300ms", until = "301ms", lag = "300ms" }]`
	tryLive(t, to, failover, "lease", "workload.writes=0.5", "workload.write_keys=uniform", "workload.skew=0", "duration=500ms").atLeast("stale_reads", 1)
}

func TestTheServersOwnTrackingInvalidatesLocalCaches(t *testing.T) {
	t.Parallel()
	to, tracking := RedisOptions{URL: redisServer(t).URL}, "strategy.local-cache.invalidation=tracking"
	tryLive(t, to, liveScene, "local-cache", tracking).atLeast("notices", 10).atLeast("local_hit_ratio", 0.1)
	// Nothing is read here, so only the keys that start in the local caches can be tracked.
	preloaded := strings.Replace(liveScene, "[{ rate = 1000, writes = 0.1 }]", `[{ rate = 1e5, until = "1ns" }, { from = "1ms", rate = 100, writes = 1 }]`, 1)
	tryLive(t, to, preloaded, "local-cache", tracking).is("reads", 0).atLeast("notices", 10)

	_, err := runLive(t, parseLive(t, liveScene, "local-cache", tracking), RedisOptions{URL: Embedded}, LiveOptions{})
	wantRefusal(t, err, "miniredis can't do client tracking")
}

func TestAGeneratorThatFallsBehindSaysSoAndHidesNoLatency(t *testing.T) {
	t.Parallel()
	stallUnder(t, "write-then-delete")
	stallUnder(t, "no-cache")
}

func stallUnder(t *testing.T, strategy string) {
	const stall = 200 * time.Millisecond
	var once sync.Once
	stalled := 0
	options := LiveOptions{Progress: func(done float64) {
		if done > 0.1 {
			once.Do(func() { stalled++; time.Sleep(stall) })
		}
	}}
	r, err := runLive(t, parseLive(t, liveScene, strategy, "duration=1s"), RedisOptions{URL: Embedded}, options)
	if err != nil || stalled != 1 {
		t.Fatal(err, stalled)
	}
	if late := r.Rows[0].Live.LateMaxMillis; late < 180 {
		t.Errorf("requests were at most %v ms late", late)
	}
	outcome{&r.Rows[0], nil, t, strategy}.atLeast("latency_max_ms", 180).near("requests", 1000, 0.1)
}

func TestClusterSentinelAndFunctions(t *testing.T) {
	t.Parallel()
	const strategy, tracking = "lease+bloom+replicas+local-cache", "strategy.local-cache.invalidation=tracking"
	flushed := liveScene + `event = [{ kind = "flush" }]`

	masters := redistest.Cluster(t)
	for _, to := range []RedisOptions{{URL: masters[0].URL}, {URL: masters[0].URL + "?addr=127.0.0.1:" + masters[1].Port, Functions: true}} {
		tryLive(t, to, flushed, strategy, tracking).atLeast("notices", 1).atLeast("hit_ratio", 0.1)
	}
	holdsNothing(t, masters...)
	for _, master := range masters {
		stats := master.Client.Info(t.Context(), "commandstats").Val()
		if libraries, _ := master.Do("FUNCTION", "LIST").Slice(); len(libraries) > 0 || !strings.Contains(stats, "cmdstat_fcall") || !strings.Contains(stats, "cmdstat_evalsha") {
			t.Errorf("a master keeps %v, after\n%s", libraries, stats)
		}
	}

	master := redisServer(t, "user app on >secret ~* &* +@all")
	sentinel := redistest.Sentinel(t, master, "requirepass other")
	to := RedisOptions{URL: sentinel.URL + "?master_name=cache&username=app", Password: "secret", SentinelPassword: "other"}
	tryLive(t, to, flushed, strategy, tracking).atLeast("notices", 1).atLeast("hit_ratio", 0.1)
	holdsNothing(t, master)
	_, err := Connect(t.Context(), RedisOptions{URL: sentinel.URL, Password: "other"})
	wantRefusal(t, err, "is a Sentinel: add ?master_name=NAME")
}

func TestCalibrationIsAnExperimentsRedisTable(t *testing.T) {
	t.Parallel()
	server := redisServer(t, "maxmemory 100mb", "maxmemory-policy volatile-lfu")
	redis, err := Connect(t.Context(), RedisOptions{URL: server.URL + fixedPool})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = redis.Close() }()
	c, err := redis.Calibrate(t.Context(), CalibrateOptions{Rate: 200, Duration: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	pasted, set := parseLive(t, liveScene+c.TOML, "").plan.Points[0].Config.Redis, parseLive(t, liveScene, "", c.Set...).plan.Points[0].Config.Redis
	if fmt.Sprint(pasted) != fmt.Sprint(set) || pasted.Eviction != "volatile-lfu" || pasted.MaxMemory < 60<<20 || pasted.MaxMemory > 100<<20 ||
		pasted.Service <= 0 || pasted.Network.P50 <= 0 || pasted.Bandwidth <= 0 {
		t.Errorf("%s is read as %+v, and set as %+v", c.TOML, pasted, set)
	}
	_, err = redis.Calibrate(t.Context(), CalibrateOptions{Rate: 1e5, ValueSize: 256 << 10})
	wantRefusal(t, err, "GETs would queue")
	holdsNothing(t, server)
}
