// Package workloads makes request streams: when each request arrives, what it
// asks for, and whether it writes. A stream depends only on the seed and the
// workload's name, so every strategy meets the same requests.
package workloads

import (
	"iter"
	"time"

	"example.com/cachelab/workloads/traces"
)

// MaxRows is the limit on a run's rows.
const MaxRows = traces.MaxKeys

// A Request is one arrival.
type Request struct {
	At time.Duration
	// ID is a row, from 1 up, or an id that doesn't exist.
	ID int64
	// Route is uniformly random, and picks the app instance and the client.
	Route uint32
	Kind  Ask
}

// An Ask is what a request wants.
type Ask uint8

// The asks. Those from Write on write.
const (
	Read     Ask = iota
	ReadList     // the list page that shows the row
	Write        // an update, or an insert if the row is missing
	Delete
	// External is added to a write that another service makes.
	External Ask = 1 << 2
)

// Writes reports whether the request writes.
func (r *Request) Writes() bool { return r.Kind >= Write }

// A Source yields a workload's requests in order of time. It works in batches,
// so that the processor can overlap their cache misses.
type Source interface {
	// Fill returns how many requests it wrote. Fewer than asked means the end.
	Fill([]Request) (int, error)
	Close() error
}

// Common holds the keys that every kind of workload takes.
type Common struct {
	Name    string        `key:"name" help:"for expectations and paths; by default the kind"`
	Rate    float64       `key:"rate" max:"1e9" help:"requests a second; a trace with times keeps them unless this is set"`
	From    time.Duration `key:"from" help:"when it starts"`
	Until   time.Duration `key:"until" zero:"end" min:"1ns" help:"when it stops"`
	Part    string        `key:"part" zero:"all" help:"the [[data.part]] that it reads and writes"`
	Bypass  bool          `key:"bypass" help:"its reads go straight to the primary database"`
	Core    bool          `key:"core" help:"degrade and key-limit leave it alone"`
	Sources int64         `key:"sources" min:"1" max:"1e7" help:"the clients that it comes from, for a limit on each"`
}

func newCommon() Common { return Common{Rate: defaultRate, Sources: 10_000} }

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
	// Requests returns about how many there are in a run of that length.
	Requests(duration time.Duration) float64
	Open(*Scene) (Source, error)
}

// A Checker is Settings that can be wrong in ways that tags don't express.
type Checker interface {
	// Check returns the key at fault, and why.
	Check(*Scene) (key string, err error)
}

// A Steady workload has a long-run rate for each row, which a warm start needs.
type Steady interface {
	// Rates yields those that it opens with, for all rows in order. It can be used once.
	Rates(*Scene) iter.Seq[*Rates]
	Shares() *Mix
}

// A Scene is what the workloads of one run share.
type Scene struct {
	Seed int64
	Rows int64 // at the start
	// GroupSize, unless zero, is the rows on a list page.
	GroupSize int64
	// Spare gives the ids that each workload, by name, may insert.
	Spare    map[string]IDRange
	Duration time.Duration
	// TraceKeys gives the id of each key in the run's traces.
	TraceKeys *traces.Keys
}

// An IDRange is Count ids from First up.
type IDRange struct{ First, Count int64 }

// Hottest returns the ids of the n most read rows.
func (s *Scene) Hottest(n int) []int64 {
	if s.TraceKeys != nil {
		return s.TraceKeys.Top(n, s.TraceKeys.Reads)
	}
	order, ids := s.order(byReads), make([]int64, min(int64(n), s.Rows))
	for i := range ids {
		ids[i] = order.id(int64(i + 1))
	}
	return ids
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
