package metrics

import (
	"math"
	"time"
)

// A Counter is something that requests do or meet.
type Counter int

// The counters.
const (
	Reads Counter = iota
	Writes
	Failures
	Timeouts
	Rejected
	Degraded
	Retries
	Overflow
	LostWrites
	LocalHits
	SpareReads
	DirtyReads
	Messages
	Notices
	OrphanWrites
	Hits
	NullHits
	Filtered
	FalsePositives
	Rebuilds
	LockWaits
	AnsweredReads
	StaleReads
	StaleAgesCutShort
	WrongNotFound
	BackwardReads
	FailedDeletes
	DBReads
	DBWrites
	DBRefused
	DBWasted
	DBSlow
	RedisCommands
	RedisErrors
	counters
)

// Counts holds a number for each Counter.
type Counts [counters]int64

// CountIf adds one to a counter if it happened.
func (c *Counts) CountIf(counter Counter, happened bool) {
	var n int64
	if happened {
		n = 1 // this form compiles without a branch
	}
	c[counter] += n
}

func (c *Counts) add(other *Counts) {
	for i, n := range other {
		c[i] += n
	}
}

func (c *Counts) requests() int64 { return c[Reads] + c[Writes] }

// A Series is a kind of duration that is recorded.
type Series int

// The series.
const (
	ReadLatency Series = iota
	WriteLatency
	StaleAge
	// PlainHits are fresh hits that took one command. Each stands for all the counts and latencies of such a read.
	PlainHits
	// Those from here on are load, and count an attack's too.
	RedisLatency
	PoolWait
	InvalidationLag
	series
)

// Load is what the servers did over some time, whoever asked.
type Load struct {
	DBReads, DBWrites, RedisCommands int64
	RedisGets, RedisHits             int64
	BytesIn, BytesOut                int64
	Evicted, Expired                 int64
	// DBBusy and DBAvailable are nanoseconds summed over the workers: of the primary, then of the replica.
	DBBusy, DBAvailable                  [2]float64
	DBQueuePeak, MemoryPeak, BacklogPeak int64
}

func (l *Load) add(m *Load) {
	l.DBReads += m.DBReads
	l.DBWrites += m.DBWrites
	l.RedisCommands += m.RedisCommands
	l.RedisGets += m.RedisGets
	l.RedisHits += m.RedisHits
	l.BytesIn += m.BytesIn
	l.BytesOut += m.BytesOut
	l.Evicted += m.Evicted
	l.Expired += m.Expired
	for i := range l.DBBusy {
		l.DBBusy[i] += m.DBBusy[i]
		l.DBAvailable[i] += m.DBAvailable[i]
	}
	l.BacklogPeak = max(l.BacklogPeak, m.BacklogPeak)
	l.DBQueuePeak = max(l.DBQueuePeak, m.DBQueuePeak)
	l.MemoryPeak = max(l.MemoryPeak, m.MemoryPeak)
}

// AllWorkloads is the Workload of a Scope that leaves none out.
const AllWorkloads = -1

// A Scope is the requests that arrive in a half-open span of time.
type Scope struct {
	From, Until time.Duration
	Workload    int
}

func (s Scope) covers(from, until time.Duration) bool { return s.From <= from && until <= s.Until }

// A Tally is everything recorded about one Scope.
type Tally struct {
	Scope
	// Latency joins the reads' and the writes'.
	Latency Distribution
	// StaleAgeCutShort means the run ended with a stale entry older than any read of one.
	StaleAgeCutShort bool

	all     Counts
	victims Counts // leaves out attacks, unless the scope is one
	series  [series]Distribution
	sinks   [series]*Distribution // where each series goes, if anywhere
	load    Load

	peaks           peaks
	recoverySeconds float64
	staleEntryAge   time.Duration
	realRedis       bool
}

func newTally(scope Scope, realRedis bool) *Tally {
	t := &Tally{Scope: scope, realRedis: realRedis, recoverySeconds: math.NaN()}
	for s := range t.series {
		t.series[s].precision, t.sinks[s] = fine, &t.series[s]
	}
	return t
}

// newWindow returns a tally for the timeline, which keeps one small histogram.
func newWindow(realRedis bool) *Tally {
	t := &Tally{realRedis: realRedis, Latency: Distribution{precision: coarse}}
	t.sinks = [series]*Distribution{ReadLatency: &t.Latency, PlainHits: &t.Latency, WriteLatency: &t.Latency, StaleAge: &t.series[StaleAge]}
	return t
}

// A window's peaks are those of the peak windows that end in it.
func (t *Tally) reopen(scope Scope) {
	t.Latency.reset()
	*t = Tally{Scope: scope, Latency: t.Latency, sinks: t.sinks, realRedis: t.realRedis}
}

// StaleAges returns the ages of the stale reads.
func (t *Tally) StaleAges() *Distribution { return &t.series[StaleAge] }

func (t *Tally) seconds() float64 { return (t.Until - t.From).Seconds() }
