// Package world wires one run together: workloads, app instances with their
// strategy, Redis, the database, the judge and the recorder.
package world

import (
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/sim"
	"example.com/cachelab/workloads"
)

// Config is everything about a run but its strategy and seed.
type Config struct {
	Timing
	Data      Data
	App       App
	Redis     fakeredis.Config
	DB        fakedb.Config
	Workloads []Workload
	Events    []Event
	TraceKeys *workloads.Keys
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
	ValueSize int64  `key:"value_size" unit:"bytes" max:"512MB" help:"of a cached row"`
	Start     string `key:"start" oneof:"warm cold" help:"the cache at time zero: as this traffic would leave it, or empty; a trace starts cold"`
}

// App is an experiment's [app] table.
type App struct {
	Instances   int           `key:"instances" min:"1" max:"4096" help:"each has its own singleflight group and limiters"`
	Timeout     time.Duration `key:"timeout" zero:"never" min:"1us" help:"after this a request fails"`
	MaxInFlight int           `key:"max_in_flight" min:"1" max:"1e6" help:"the cap on each backlog: requests, Redis commands, background tasks"`
}

// A Workload is one [[workload]] table.
type Workload struct {
	Kind workloads.Kind
	workloads.Settings
}

// DefaultConfig returns the defaults, with no workloads.
func DefaultConfig() Config {
	return Config{
		Timing: Timing{Duration: time.Minute, Window: 100 * time.Millisecond, PeakWindow: 100 * time.Millisecond},
		Data:   Data{Rows: 100_000, ValueSize: 1 << 10, Start: "warm"},
		App:    App{Instances: 4, Timeout: time.Second, MaxInFlight: 100_000},
		Redis:  fakeredis.DefaultConfig(),
		DB:     fakedb.DefaultConfig(),
	}
}

// Requests returns how many requests a run is expected to have.
func (c *Config) Requests() (sum float64) {
	for _, w := range c.Workloads {
		base := w.Base()
		n := base.Rate * max(0, base.End(c.Duration)-base.From).Seconds()
		if trace, ok := w.Settings.(*workloads.Trace); ok {
			n = min(n, float64(trace.Requests))
		}
		sum += n
	}
	return sum
}

// lastEventEnd returns sim.Never if there are no events.
func (c *Config) lastEventEnd() time.Duration {
	if len(c.Events) == 0 {
		return sim.Never
	}
	var end time.Duration
	for _, e := range c.Events {
		_, until := e.Span()
		end = max(end, until)
	}
	return end
}
