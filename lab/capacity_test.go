package lab

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"example.com/cachelab/lab/results"
)

// Eight workers at 4 ms serve 2,000 queries a second.
const uncached = `
duration = "5s"
seeds = 2
data.rows = 100
db = { workers = 8, query = { mean = "4ms" } }
workload = [{ rate = 900 }]
strategy = [{ use = ["no-cache"] }]
`

func capacities(t *testing.T, text, vary string, set ...string) []results.Capacity {
	t.Helper()
	found, err := parse(t, text, Options{Set: set}).FindCapacity(t.Context(), CapacityOptions{Vary: vary})
	if err != nil {
		t.Fatal(err)
	}
	return found.Rows
}

func near(t *testing.T, c results.Capacity, want, share float64) {
	t.Helper()
	if got, err := strconv.ParseFloat(string(c.Value), 64); err != nil || math.Abs(got-want) > share*want {
		t.Errorf("%s passes at %s, want %v within %v%%", c.Strategy, c.Value, want, 100*share)
	}
}

// One exponential server keeps a request for 1/(μ−λ) on average, which is 5 ms at λ = 800.
func TestCapacityMatchesQueueingTheory(t *testing.T) {
	skipIfShort(t)
	c := capacities(t, uncached+`expect = [{ metric = "stale_reads", max = 0 }, { metric = "latency_mean_ms", max = 5 }]`,
		"workload.rate", "db.workers=1", "db.query.mean=1ms", "duration=30s", "workload.rate=300")[0]
	near(t, c, 800, 0.03)
	if !c.Holds || !c.Monotonic || len(c.Failed) != 1 || c.Failed[0].Expectation != 2 || c.Resources[0].Name != "database workers" {
		t.Errorf("%+v", c)
	}
}

// In five seconds, a fifth more than the database serves neither fills its queue nor reaches the timeout.
func TestAShortRunDoesNotPassOverload(t *testing.T) {
	skipIfShort(t)
	for _, start := range []string{"900", "9000"} {
		near(t, capacities(t, uncached, "workload.rate", "workload.rate="+start)[0], 2000, 0.04)
	}
}

func TestCapacityOfOtherKindsOfKey(t *testing.T) {
	skipIfShort(t)
	const halfBusy = `expect = [{ metric = "db_utilization", max = 0.55 }]` // 3.6 workers are busy
	if c := capacities(t, uncached+halfBusy, "db.workers", "db.workers=64")[0]; c.Find != results.Lowest || string(c.Value) != "7" || string(c.FailsAt) != "6" {
		t.Errorf("workers: %+v", c)
	}
	if c := capacities(t, uncached+halfBusy, "db.query.mean")[0]; !strings.HasPrefix(string(c.Value), `"4.`) || *c.Headroom < 1.18 || *c.Headroom > 1.26 {
		t.Errorf("query time: %s, %v times the file's", c.Value, *c.Headroom)
	}
	// A row read 9 times a second is found 9T/(1+9T) of the time, which is 0.9 at T = 1s.
	c := capacities(t, strings.Replace(uncached, "no-cache", "ttl-only", 1)+`expect = [{ metric = "hit_ratio", min = 0.9 }]`, "strategy.ttl", "workload.skew=0")[0]
	if c.Find != results.Lowest || *c.Headroom < 550 || *c.Headroom > 650 {
		t.Errorf("TTL: the %s is %s", c.Find, c.Value)
	}
}

func TestCapacityNamesWhatRanOut(t *testing.T) {
	skipIfShort(t)
	for resource, set := range map[string][]string{
		"connection pool":        {"app.db_pool=1"},
		"busiest Redis shard":    {`strategy.use=["ttl-only"]`, "redis.service=1ms"},
		"the strategy's limiter": {`strategy.use=["no-cache", "db-limit"]`},
	} {
		if c := capacities(t, uncached, "workload.rate", append(set, "workload.rate=400")...)[0]; c.Resources[0].Name != resource || !c.Resources[0].Saturated {
			t.Errorf("want %s, got %+v", resource, c.Resources)
		}
	}
}

// At 80% load, some of 200 seconds are over 85% busy by chance. Under an event, the worst second is the story.
func TestSaturationIsJudgedOnTheWorstSecondOnlyIfThatIsNoChance(t *testing.T) {
	skipIfShort(t)
	c := capacities(t, uncached+`expect = [{ metric = "db_utilization", max = 0.8 }]`, "workload.rate", "duration=200s", "seeds=1", "workload.rate=400", "db.workers=2")[0]
	if db := c.Resources[0]; db.Saturated || db.WorstSecond || db.Value != *c.Failed[0].Value {
		t.Errorf("it fails at a utilization of %v, and has %+v", *c.Failed[0].Value, db)
	}
	for _, burst := range [][]string{
		{`workload.shape=spike`, "workload.rate=100", "workload.peak_rate=1000", "workload.peak_from=2s", "workload.peak_until=4s"},
		{`strategy.use=["ttl-only"]`, "data.start=cold", "data.rows=3000", "workload.skew=0"},
	} {
		c = capacities(t, uncached+`expect = [{ metric = "db_queue_peak", max = 300 }]`, "workload.rate", burst...)[0]
		if db := c.Resources[0]; db.Name != "database workers" || !db.Saturated || !db.WorstSecond {
			t.Errorf("%s: %+v", burst[0], c.Resources)
		}
	}
}

func TestEachStrategyAndSweepPointHasItsOwnCapacityAtAnyJobs(t *testing.T) {
	e := parse(t, `
duration = "1s"
seeds = 1
data.rows = 100
workload = [{ rate = 500, writes = 0.1 }]
strategy = [{ use = ["no-cache"] }, { use = ["ttl-only"] }]
sweep = { "workload.writes" = [0.1, 0.5], "workload.rate" = [500, 600] }
expect = [{ metric = "db_qps", max = 1000 }, { strategy = "ttl-only", metric = "db_qps", relative_to = "no-cache", max = 0.15 }]
`, Options{})
	one, err := e.FindCapacity(t.Context(), CapacityOptions{Vary: "workload.rate", Jobs: 1})
	if err != nil || len(one.Rows) != 4 {
		t.Fatal(one, err)
	}
	near(t, one.Rows[0], 1000, 0.08)
	near(t, one.Rows[1], 10_000, 0.08)
	if one.Failed() != 1 || one.Rows[3].Value != nil || one.Rows[3].Failed[0].RelativeTo == "" {
		t.Errorf("half the requests write, so no rate can pass: %+v", one.Rows[3])
	}
	if four, err := e.FindCapacity(t.Context(), CapacityOptions{Vary: "workload.rate", Jobs: 4}); err != nil || !reflect.DeepEqual(one, four) {
		t.Errorf("four jobs found something else: %v", err)
	}
}

func TestCapacityRefusesWhatItCannotVary(t *testing.T) {
	for vary, want := range map[string]string{"workload.rat": "did you mean `workload.rate`", "app.db_pool": "--set app.db_pool=", "data.start": "needs a number", "seeds": "no part"} {
		_, err := parse(t, uncached, Options{}).FindCapacity(t.Context(), CapacityOptions{Vary: vary})
		if _, input := errors.AsType[InputError](err); !input || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", vary, err)
		}
	}
}

// The database's 2,000 queries a second are 1.33 times the 1,500 of the spike and the second workload together.
func TestScalingARateKeepsTheTrafficsShape(t *testing.T) {
	skipIfShort(t)
	text := strings.Replace(uncached, "{ rate = 900 }", `{ rate = 200, shape = "spike", peak_rate = 1000, peak_from = "1s" }, { rate = 500 }`, 1)
	c := capacities(t, text+`expect = [{ metric = "db_qps", from = "1s", max = 2000 }]`, "workload.rate")[0]
	if near(t, c, 200*2000/1500, 0.04); !c.Holds {
		t.Error("the file's own rates should pass")
	}
	_, err := parse(t, strings.Replace(uncached, "rate = 900", "clients = 4", 1), Options{}).FindCapacity(t.Context(), CapacityOptions{Vary: "workload.rate"})
	if err == nil || !strings.Contains(err.Error(), "workload.clients") {
		t.Errorf("a closed loop: %v", err)
	}
}
