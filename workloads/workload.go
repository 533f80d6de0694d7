// Package workloads makes request streams: when each request arrives, what it
// asks for, and whether it writes. A stream depends only on the seed and the
// workload's name, so every strategy meets the same requests.
package workloads

import "time"

// A Request is one arrival.
type Request struct {
	At time.Duration
	// ID is a row, from 1 up, or an id that doesn't exist.
	ID int64
	// Route is uniformly random, and picks the app instance.
	Route uint32
	Write bool
}

// A Source yields a workload's requests in order of time. It works in batches,
// so that the processor can overlap their cache misses.
type Source interface {
	// Fill returns how many requests it wrote. Fewer than asked means the end.
	Fill([]Request) (int, error)
	Close() error
}

// Common holds the keys that every kind of workload takes.
type Common struct {
	Name  string        `key:"name" help:"for expectations and paths; by default the kind"`
	Rate  float64       `key:"rate" max:"1e9" help:"requests a second"`
	From  time.Duration `key:"from" help:"when it starts"`
	Until time.Duration `key:"until" zero:"end" min:"1ns" help:"when it stops"`
}

// Base returns the common keys.
func (c *Common) Base() *Common { return c }

// End returns when the workload stops, in a run of the given length.
func (c *Common) End(duration time.Duration) time.Duration {
	if c.Until == 0 {
		return duration
	}
	return min(c.Until, duration)
}

// Settings is a pointer to a struct of a workload's keys.
type Settings interface {
	Base() *Common
	Open(*Scene) (Source, error)
}

// A Checker is Settings that can be wrong in ways that tags don't express.
type Checker interface {
	// Check returns the key at fault, and why.
	Check(rows int64) (key string, err error)
}

// A Steady workload has a long-run rate for each row, which a warm start needs.
type Steady interface {
	// AddRates adds the reads and writes a second of each row, indexed by id-1.
	AddRates(scene *Scene, reads, writes []float32)
}

// A Scene is what the workloads of one run share.
type Scene struct {
	Seed     int64
	Rows     int64
	Duration time.Duration
	// TraceKeys gives the id of each key in the run's traces.
	TraceKeys *Keys
}

// A Kind declares one kind of workload.
type Kind struct {
	Name, Summary string
	// Hostile requests count as load, but not in goodput, ratios or latencies.
	Hostile bool
	// CachesAll asks for every row to be cached at time zero.
	CachesAll bool
	// New returns the default settings.
	New func() Settings
}

const defaultRate = 1000

// Kinds returns every kind of workload. The first is the default.
func Kinds() []Kind { return []Kind{zipfKind, attackKind, massExpiryKind, hotKeyKind, traceKind} }
