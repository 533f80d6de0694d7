// Package world wires one run together: workloads, app instances with their
// strategy, Redis, the database, the judge and the recorder.
package world

import (
	"slices"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/fakequeue"
	"example.com/cachelab/sim"
	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// Config is everything about a run but its strategy and seed.
type Config struct {
	Timing
	Data      Data
	App       App
	Redis     fakeredis.Config
	DB        fakedb.Config
	Queue     fakequeue.Config
	Workloads []Workload
	Events    []Event
	TraceKeys *traces.Keys
}

// Timing holds the top-level keys about time.
type Timing struct {
	Duration   time.Duration `key:"duration" min:"1ms" max:"720h" help:"how long requests arrive; with a trace, by default its length"`
	Warmup     time.Duration `key:"warmup" help:"the first part of duration, left out of the summary"`
	Window     time.Duration `key:"window" min:"1us" help:"the timeline's step; unless set, it widens if a run would pass 10,000 windows, or all runs 500,000"`
	PeakWindow time.Duration `key:"peak_window" min:"1ms" help:"the span of peak metrics"`
}

// Data is an experiment's [data] table.
type Data struct {
	Rows      int64  `key:"rows" min:"1" max:"1e8" help:"rows in the database; with a trace, by default its distinct keys"`
	ValueSize int64  `key:"value_size" unit:"bytes" max:"512MB" help:"of a cached row; with parts, their sum; with a trace that records sizes, their mean"`
	SizeP99   int64  `key:"value_size_p99" unit:"bytes" zero:"same" min:"1B" max:"512MB" help:"makes sizes lognormal over rows, with value_size as their median"`
	BigRows   int64  `key:"big_rows" max:"1e6" help:"the most read rows that have big_size instead"`
	BigSize   int64  `key:"big_size" unit:"bytes" max:"512MB" help:"of those"`
	GroupSize int64  `key:"group_size" zero:"none" min:"1" max:"1e6" help:"rows on each list page; a page is as big as they are, and costs one query"`
	Start     string `key:"start" oneof:"warm cold" help:"the cache at time zero: as this traffic would leave it, or empty; a trace starts cold"`
	Parts     []Part
}

// A Part is one [[data.part]] table.
type Part struct {
	Name string `key:"name" help:"for a workload's part, and for split.ttl"`
	Size int64  `key:"size" unit:"bytes" min:"1B" max:"512MB" help:"its share of a row"`
}

// App is an experiment's [app] table.
type App struct {
	Instances    int           `key:"instances" min:"1" max:"4096" help:"each has its own local cache, singleflight group, breaker and limiters"`
	Timeout      time.Duration `key:"timeout" zero:"never" min:"1us" help:"after this an attempt at a request fails"`
	RedisTimeout time.Duration `key:"redis_timeout" zero:"never" min:"1us" help:"after this one command fails, and the request goes on without it"`
	Retries      int           `key:"retries" max:"1000" help:"further attempts that a client makes after a failure"`
	RetryBackoff time.Duration `key:"retry_backoff" max:"1h" help:"a client waits a random time up to this before its first retry, and up to twice as long before each next"`
	RetryBudget  *float64      `key:"retry_budget" zero:"unlimited" max:"1000" help:"retries allowed for each request, over all clients; up to 10 can be saved up"`
	DBPool       int           `key:"db_pool" zero:"unlimited" min:"1" max:"1e6" help:"connections on each instance; queries queue for one"`
	MaxInFlight  int           `key:"max_in_flight" min:"1" max:"1e6" help:"the cap on each backlog: requests, Redis commands, background tasks, messages"`
}

// A Workload is one [[workload]] table.
type Workload struct {
	Kind workloads.Kind
	workloads.Settings
}

// DefaultConfig returns the defaults, with no workloads.
func DefaultConfig() Config {
	return Config{
		Duration: time.Minute, Window: 100 * time.Millisecond, PeakWindow: 100 * time.Millisecond,
		Data:  Data{Rows: 100_000, ValueSize: 1 << 10, BigSize: 1 << 20, Start: "warm"},
		App:   App{Instances: 4, Timeout: time.Second, RetryBackoff: 50 * time.Millisecond, MaxInFlight: 100_000},
		Redis: fakeredis.DefaultConfig(),
		DB:    fakedb.DefaultConfig(),
		Queue: fakequeue.DefaultConfig(),
	}
}

// Requests returns how many requests a run is expected to have.
func (c *Config) Requests() (sum float64) {
	for _, w := range c.Workloads {
		sum += w.Requests(c.Duration)
	}
	return sum
}

// SpareRows returns how many ids are set aside for inserts.
func (c *Config) SpareRows() (sum int64) {
	for _, w := range c.Workloads {
		sum += workloads.SpareRows(w.Settings, c.Duration)
	}
	return sum
}

// Scene returns what the workloads share in the run with that seed.
func (c *Config) Scene(seed int64) *workloads.Scene {
	scene := &workloads.Scene{
		Seed: seed, Rows: c.Data.Rows, GroupSize: c.Data.GroupSize, Duration: c.Duration,
		TraceKeys: c.TraceKeys, Spare: map[string]workloads.IDRange{},
	}
	first := c.Data.Rows + 1
	for _, w := range c.Workloads {
		spare := workloads.IDRange{First: first, Count: workloads.SpareRows(w.Settings, c.Duration)}
		scene.Spare[w.Base().Name], first = spare, first+spare.Count
	}
	return scene
}

// PartNumber returns a part's place from 1, or zero if there is none of that name.
func (d *Data) PartNumber(name string) uint8 {
	return uint8(1 + slices.IndexFunc(d.Parts, func(p Part) bool { return p.Name == name }))
}

// lastEventEnd returns sim.Never if there are no events.
func (c *Config) lastEventEnd() time.Duration {
	if len(c.Events) == 0 {
		return sim.Never
	}
	var end time.Duration
	for _, e := range c.Events {
		_, until := e.Span(c)
		end = max(end, until)
	}
	return end
}
