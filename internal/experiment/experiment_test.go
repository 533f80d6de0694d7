package experiment

import (
	"context"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"example.com/cachelab/experiments"
	"example.com/cachelab/strategies"
)

func load(ctx context.Context, text string, set ...string) (*Experiment, error) {
	return Load(ctx, File{"x.toml", []byte(text)}, Options{Set: set, Registry: strategies.Builtin()})
}

func mustLoad(t *testing.T, text string, set ...string) *Experiment {
	t.Helper()
	e, err := load(t.Context(), text, set...)
	if err != nil {
		t.Fatalf("%v\nin %s", err, text)
	}
	return e
}

// In these tables, "; " stands for a line break.
func lines(text string) string { return strings.ReplaceAll(text, "; ", "\n") }

func TestEachMistakeGetsOneErrorWithItsLineKeyAndMend(t *testing.T) {
	for text, want := range map[string]string{
		``:                           "x.toml: the file sets nothing",
		`seeds = 1; duration = 60s`:  "x.toml:2: not valid TOML",
		`seeds = 1; seeds = 2`:       "x.toml:2: not valid TOML",
		`seeds = 1; Seeds = 2`:       "x.toml:2: Seeds: `seeds` on line 1 is the same key",
		`[[workload]]; skwe = 1`:     "x.toml:2: workload.skwe: unknown key; did you mean `skew`?",
		`[reddis]; shards = 1`:       "x.toml:1: reddis: unknown key; did you mean `redis`?",
		`[workload]; rate = 1`:       "x.toml:1: workload: expected a list of tables; head each one [[workload]]",
		`[[db]]; workers = 1`:        "x.toml:1: db: expected a table",
		`duration = 60`:              `x.toml:1: duration: 60 has no unit; write "60s" or "60ms"`,
		`duration = "60"`:            `duration: "60" has no unit`,
		`duration = "-5s"`:           `duration: "-5s" is too low`,
		`duration = "1 5s"`:          `duration: expected a duration`,
		`duration = 10:00:00`:        `duration: expected a duration`,
		`warmup = "1m"`:              "warmup: 1m leaves nothing to measure",
		`window = "1us"`:             "window: the timelines may have at most",
		`name = "../up"`:             `name: "../up" can't name a folder`,
		`title = "a\u001b[2J"`:       "title: expected one line of text",
		`seeds = 1.5`:                "seeds: expected a whole number",
		`seeds = "3"`:                "seeds: expected a number without quotes",
		`[data]; rows = 0`:           "x.toml:2: data.rows: 0 is too low: the least is 1",
		`data.rows = 1e30`:           "data.rows: 1e30 is too high: the limit is 100_000_000",
		`data.value_size = "1Kbit"`:  "data.value_size: expected a size",
		`data.start = "wram"`:        "did you mean `warm`?",
		`app.timeout = "0s"`:         `it can also be "never"`,
		`redis.bandwidth = "1GBps"`:  "redis.bandwidth: expected bits a second",
		`redis.max_memory = "1KB"`:   "redis.max_memory: split over 1 shards, this leaves one without room",
		`db.query = { p50 = "1ms" }`: `db.query: expected "2ms", { p50`,

		`db.query = { p50 = "9ms", p99 = "1ms" }`:          `p99 ("1ms") is below p50 ("9ms")`,
		`[[workload]]; rate = nan`:                         "x.toml:2: workload.rate: expected a finite number",
		`[[workload]]; rate = inf`:                         "workload.rate: expected a finite number",
		`[[workload]]; rate = 1e9`:                         "at most 10 billion requests",
		`[[workload]]; writes = 5`:                         "workload.writes: 5 is too high: the limit is 1",
		`[[workload]]; kind = "zipff"; skew = 1`:           "x.toml:2: workload.kind: unknown kind \"zipff\"; did you mean `zipf`?",
		`[[workload]]; kind = "attack"; skew = 1`:          "workload.skew: unknown key",
		`[[workload]]; from = "9s"; until = "5s"`:          "x.toml:3: workload.until: 5s is not after `from`",
		`[[workload]]; kind = "hot-key"; keys = 1e6`:       "workload.keys: 1000000 is more than `data.rows`",
		`[[workload]]; kind = "trace"`:                     "a trace needs a `file`",
		`[[workload]]; kind = "trace"; file = "no.txt"`:    "x.toml:3: workload.file: open no.txt",
		`[[workload]]; kind = "trace"; file = "."`:         "is not a regular file",
		`[[event]]; at = "1s"`:                             "x.toml:1: event: `kind` is missing",
		`[[event]]; kind = "flush"; at = "60s"`:            "event.at: 1m is not before the end",
		`[[event]]; kind = "flush"; shard = 1`:             "event.shard: there is no shard 1",
		`[[event]]; kind = "redis-down"; shard = 1`:        "event.shard: there is no shard 1",
		`[[event]]; kind = "redis-slow"; shard = 1`:        "event.shard: there is no shard 1",
		`[[event]]; kind = "failover"; shard = 1`:          "event.shard: there is no shard 1",
		`[[event]]; kind = "lose-deletes"; shard = 1`:      "event.shard: there is no shard 1",
		`[[event]]; kind = "lose-messages"; shard = 1`:     "event.shard: there is no shard 1",
		`[[strategy]]; use = ["leese"]`:                    "x.toml:2: strategy.use: unknown mechanism \"leese\"; did you mean `lease`?",
		`[[strategy]]; use = "lease"`:                      "strategy.use: expected a list",
		`[[strategy]]; use = ["lease+bloom"]`:              `one by one: ["lease", "bloom"]`,
		`[[strategy]]; name = "lease"`:                     "`name` is only a label",
		`[[strategy]]; use = ["ttl-only", "no-cache"]`:     "`ttl-only` and `no-cache` are each a write policy",
		`[[strategy]]; use = ["lock", "lease"]`:            "`lock` and `lease` are each a permit",
		`[[strategy]]; use = ["lock", "lock"]`:             "`lock` is listed twice",
		`[[strategy]]; use = ["no-cache", "lease"]`:        "`lease` has nothing to act on: `no-cache` caches nothing",
		`[[strategy]]; use = ["xfetch"]; ttl = "never"`:    "`xfetch` has nothing to act on: `ttl` is \"never\"",
		`[[strategy]]; lease.timeout = "1s"`:               "x.toml:2: strategy.lease: `lease` is not in this strategy's `use`",
		`[[strategy]]; use = ["lease"]; lease.pol = "1s"`:  "x.toml:3: strategy.lease.pol: unknown key; did you mean `poll`?",
		`[[strategy]]; use = ["lease"]; lease.poll = "0s"`: "strategy.lease.poll: \"0s\" is too low",
		`[[strategy]]; [[strategy]]`:                       `x.toml:2: strategy.name: another strategy is called "write-then-delete"`,

		`[[workload]]; clients = 5; rate = 1`:                                          "x.toml:3: workload.rate: a workload has a `rate` or `clients`, not both",
		`[[workload]]; shape = "ramp"`:                                                 "a ramp needs a `peak_rate`",
		`[[workload]]; writes = 0.6; inserts = 0.6`:                                    "add up to 1.2",
		`[[workload]]; list_reads = 0.5`:                                               "set `data.group_size`",
		`[[data.part]]; name = "price"; [[workload]]; part = "prise"`:                  "x.toml:4: workload.part: no [[data.part]] is called \"prise\"; did you mean `price`?",
		`data.value_size = 5; [[data.part]]; name = "a"`:                               "a row is as big as its parts",
		`[[data.part]]; name = "a"; [[strategy]]; use = ["split"]; split.ttl.b = "1s"`: `strategy.split.ttl: unknown key "b"`,
		`[[event]]; kind = "crash"; instance = 4`:                                      "there is no instance 4",
		`[[event]]; kind = "db-down"; at = "9s"; until = "5s"`:                         "event.until: 5s is not after `at`",
		`[[strategy]]; name = "Lease"`:                                                 "`name` is only a label",
		`redis.max_memory = "64KB"; [[strategy]]; use = ["bloom"]`:                     "x.toml:3: strategy.use: `bloom`: its 119814 bytes are over half",
		`[[strategy]]; use = ["local-cache"]; local-cache.refresh_after = "1m"`:        "`refresh_after` must be shorter than its `ttl`",
		`[sweep]; "db.query" = ["1ms"]; "db.write.p99" = ["1s"]`:                       "`db.write` follows the swept `db.query`",

		`[sweep]; "workload.rat" = [1]`:                                   "x.toml:2: sweep.workload.rat: nothing in this experiment has that key; did you mean `workload.rate`?",
		`[sweep]; "workload.rate" = 1`:                                    "expected a list of 1 to",
		`[sweep]; "workload.rate" = [; 1,; -2]`:                           "x.toml:4: workload.rate: -2 is too low",
		`[sweep]; "strategy.ttl" = ["1m", "60s"]`:                         `"60s" is listed twice`,
		`[sweep]; seeds = [1, 2]`:                                         "can't be swept",
		`[sweep]; "db.query" = ["1ms"]; "db.query.p99" = ["1s"]`:          "the sweep of `db.query` sets this key too",
		`seeds = 60_000; [sweep]; "db.workers" = [1, 2]`:                  "at most 100,000 cells",
		`[[expect]]; metric = "hit_rate"; min = 0`:                        "x.toml:2: expect.metric: unknown metric \"hit_rate\"; did you mean `hit_ratio`?",
		`[[expect]]; metric = "reads"`:                                    "give a `min`, a `max` or both",
		`[[expect]]; max = 1`:                                             "`metric` is missing",
		`[[expect]]; metric = "reads"; min = 2; max = 1`:                  "2 is above `max`",
		`[[expect]]; metric = "stale_ratio"; max = 5`:                     "for 5% write 0.05",
		`[[expect]]; metric = "recovery_s"; max = 5`:                      "needs an [[event]]",
		`[[expect]]; metric = "reads"; max = 1; strategy = "x"`:           `no strategy is called "x"`,
		`[[expect]]; metric = "reads"; max = 1; workload = "x"`:           `no workload is called "x"`,
		`[[expect]]; metric = "reads"; max = 1; until = "2m"`:             "2m is after the end of the run",
		`[[expect]]; metric = "reads"; max = 1; where = { a = 1 }`:        "`a` is not a key of [sweep]",
		`[[expect]]; metric = "evicted_keys"; max = 1; workload = "zipf"`: "has no value for one workload",

		`sweep.db.workers = [1]; [[expect]]; metric = "reads"; max = 1; where.db.workers = 2`: "x.toml:5: expect.where: this matches no cell",
		"# " + strings.Repeat("x", MaxFileBytes):                                              "at most 1 MB",
	} {
		_, err := load(t.Context(), lines(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOnePassReportsEveryMistakeInOrder(t *testing.T) {
	_, err := load(t.Context(), lines(`duration = 5; [[expect]]; metric = "x"; max = 1; [[workload]]; rate = nan; [[strategy]]; use = ["y"]; [db]; queu = 1`))
	var places []string
	for line := range strings.Lines(err.Error()) {
		places = append(places, strings.Split(line, ":")[1])
	}
	if got := strings.Join(places, " "); got != "1 3 6 8 10" {
		t.Errorf("lines %s in:\n%v", got, err)
	}
}

func TestAFileMeansTheSameHoweverItWasTypedOrSaved(t *testing.T) {
	clean := lines(`title = "商品"; duration = "90s"; [data]; rows = 1000000; value_size = "1MB"; start = "cold"; [redis]; service = "100us"; bandwidth = "1Gbps"; [[strategy]]; use = ["lease"]; lease.polls = 16`)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	variants := []string{"\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n\r\n")}
	for _, change := range [][2]string{
		{"1000000", "1e6"}, {"1000000", "1_000_000"}, {"= 16", "= 0x10"}, {"100us", "100µs"}, {"100us", "100μs"}, {"100us", "0.1 ms"},
		{"90s", "1m 30s"}, {"90s", "1.5m"}, {"1MB", "1 MB"}, {"1MB", "1024kb"}, {"1MB", "1MiB"}, {`"1MB"`, "1048576"}, {"1Gbps", "1000 Mbit/s"},
		{"rows", "Rows"}, {"[data]", "[DATA]"}, {"cold", "Cold"}, {`["lease"]`, `[ 'Lease', ]`}, {"lease.polls", "[strategy.lease]\npolls"},
	} {
		variants = append(variants, strings.Replace(clean, change[0], change[1], 1))
	}
	for _, variant := range variants {
		if mustLoad(t, variant).TOML() != mustLoad(t, clean).TOML() {
			t.Errorf("this means something else:\n%s", variant)
		}
	}
}

func TestPaths(t *testing.T) {
	text := lines(`[[workload]]; [[workload]]; kind = "attack"; [[strategy]]; name = "a.b"; use = ["lease"]; [[strategy]]; use = ["null-cache"]`)
	for set, want := range map[string]struct {
		line  string
		times int
	}{
		"workload.rate=7":                       {"rate = 7\n", 2},
		"workload.skew=0.5":                     {"skew = 0.5\n", 1},
		"workload.attack.rate=7":                {"rate = 7\n", 1},
		"strategy.a.b.ttl=7s":                   {`ttl = "7s"`, 1},
		"strategy.lease.timeout=7s":             {`lease.timeout = "7s"`, 1},
		"strategy.null-cache.null-cache.ttl=7s": {`null-cache.ttl = "7s"`, 1},
		"db.query.p99=70ms":                     {`= { p50 = "2ms", p99 = "70ms" }`, 2}, // and db.write, which follows it
		`db.write={ samples = ["1ms", "7ms"] }`: {`samples = ["1ms", "7ms"]`, 1},
		"title=a = b":                           {`title = "a = b"`, 1},
		"strategy.null-cache.ttl=7s":            {`null-cache.ttl = "7s"`, 1},
		"workload.rate":                         {"expected KEY=VALUE", 0},
		"strategy.lock.poll=1s":                 {"nothing in this experiment has", 0},
		"db.workers=lots":                       {"--set db.workers=lots: db.workers: expected a number", 0},
	} {
		e, err := load(t.Context(), text, set)
		if want.times == 0 && (err == nil || !strings.Contains(err.Error(), want.line)) {
			t.Errorf("%s: got %v, want %q", set, err, want.line)
		} else if want.times > 0 && (err != nil || strings.Count(e.TOML(), want.line) != want.times) {
			t.Errorf("%s: want %q %d times (%v)", set, want.line, want.times, err)
		}
	}
}

func TestTheDefaultWindowWidensOnALongRun(t *testing.T) {
	for duration, want := range map[string]time.Duration{"1000s": 100 * time.Millisecond, "1001s": 200 * time.Millisecond, "24h": 10 * time.Second} {
		if c := mustLoad(t, "seeds = 1", "duration="+duration).Points[0].Config; c.Window != want || c.PeakWindow != 100*time.Millisecond {
			t.Errorf("%s: window %v, peak window %v", duration, c.Window, c.PeakWindow)
		}
	}
}

// Whatever loads must print as a file that loads to the same thing.
func FuzzLoad(f *testing.F) {
	for _, name := range experiments.Names() {
		text, _ := experiments.Text(name)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "trace") {
			t.Skip("it would read the machine's files")
		}
		if e, err := load(t.Context(), text); err == nil && mustLoad(t, e.TOML()).TOML() != e.TOML() {
			t.Errorf("this changes when it is loaded again:\n%s", e.TOML())
		}
	})
}
