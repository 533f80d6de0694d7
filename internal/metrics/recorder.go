// Package metrics records what happens in a run, and declares each metric.
//
// Whatever a request causes is booked to the moment it arrived, however late
// that happens. Time is cut into periods at every edge that any metric needs;
// a period stays open until its requests are done, and is then added to the
// tallies that cover it. Memory therefore follows the requests in flight.
package metrics

import (
	"slices"
	"time"

	"example.com/cachelab/sim"
)

// Config says what a Recorder measures.
type Config struct {
	Duration, Window, PeakWindow time.Duration
	Scopes                       []Scope
	// Hostile tells, for each workload, whether it is an attack. Work that no request
	// caused needs a workload of its own.
	Hostile []bool
	// RecoverFrom is the end of the last event, or sim.Never without one.
	RecoverFrom time.Duration
	// RealRedis leaves the metrics that look inside the simulated one without a value.
	RealRedis bool
	// OnWindow, if set, is shown each window's counts as it closes.
	OnWindow func(*Counts)
}

// An Account takes the records of one workload's requests in one period.
type Account struct {
	Counts
	samples  [series][]time.Duration
	period   *period
	workload int
	hostile  bool
}

type period struct {
	recorder    *Recorder
	from, until time.Duration
	previous    *period
	window      *Tally
	accounts    []Account
	holds       int
}

// Samples go to the histograms in batches, which is kinder to the processor's cache.
const batchSize = 512

// Record adds a duration to a series.
func (a *Account) Record(s Series, d time.Duration) {
	if a.samples[s] = append(a.samples[s], d); len(a.samples[s]) == batchSize {
		a.flush(s)
	}
}

// Hold keeps the account open until Release.
func (a *Account) Hold() { a.period.holds++ }

// Release ends a Hold. The account must not be used afterwards.
func (a *Account) Release() { a.period.holds-- }

// Workload returns the index of the account's workload.
func (a *Account) Workload() int { return a.workload }

// tallies calls add for each tally that covers the account.
func (a *Account) tallies(add func(t *Tally, victim bool)) {
	p := a.period
	add(p.window, !a.hostile)
	for _, t := range p.recorder.tallies {
		if own := t.Workload == a.workload; t.covers(p.from, p.until) && (own || t.Workload == AllWorkloads) {
			add(t, own || !a.hostile)
		}
	}
}

func (a *Account) flush(s Series) {
	if len(a.samples[s]) == 0 {
		return
	}
	b := newBatch(a.samples[s])
	a.tallies(func(t *Tally, victim bool) {
		if sink := t.sinks[s]; sink != nil && (victim || s >= RedisLatency) {
			sink.record(&b)
		} else if sink := t.sinks[RedisLatency]; sink != nil && s == PlainHits {
			sink.record(&b)
		}
	})
	if s == PlainHits {
		for _, counter := range [...]Counter{Reads, Hits, AnsweredReads, RedisCommands} {
			a.Counts[counter] += int64(len(b.values))
		}
	}
	a.samples[s] = a.samples[s][:0]
}

// A Recorder measures one run.
type Recorder struct {
	config  Config
	tallies []*Tally
	edges   []time.Duration // of the scopes, those still ahead, in order

	current  *period
	lateness time.Duration
	open     sim.Queue[*period]
	periods  sim.Pool[period]
	windows  sim.Pool[Tally]

	peaks    peaks // for the timeline
	recovery recovery
	timeline Timeline
}

// NewRecorder returns a recorder at time zero.
func NewRecorder(config Config) *Recorder {
	r := &Recorder{config: config, edges: []time.Duration{config.Duration}}
	r.recovery.from = config.RecoverFrom
	r.timeline = newTimeline(config.Window, config.Duration)
	for _, scope := range config.Scopes {
		r.tallies = append(r.tallies, newTally(scope, config.RealRedis))
		r.edges = append(r.edges, scope.From, scope.Until)
	}
	slices.Sort(r.edges)
	r.windows.New = func() *Tally { return newWindow(config.RealRedis) }
	r.periods.New = func() *period {
		p := &period{recorder: r, accounts: make([]Account, len(config.Hostile))}
		for i, hostile := range config.Hostile {
			p.accounts[i] = Account{period: p, workload: i, hostile: hostile}
		}
		return p
	}
	r.begin(0)
	return r
}

// Account returns the account for a workload's requests that arrive now.
// Once the run's time is up, that is the last one.
func (r *Recorder) Account(workload int) *Account { return &r.current.accounts[workload] }

// AllowLateness lets AccountAt look back so far.
func (r *Recorder) AllowLateness(d time.Duration) { r.lateness = d }

// AccountAt returns the account for a request that arrived a little earlier.
func (r *Recorder) AccountAt(workload int, arrival time.Duration) *Account {
	p := r.current
	for p.from > arrival {
		p = p.previous
	}
	return &p.accounts[workload]
}

// NextCut returns when Cut must be called next, ahead of anything else at that time.
func (r *Recorder) NextCut() time.Duration { return r.current.until }

// Cut ends the current period, given what the servers did in it.
func (r *Recorder) Cut(load Load, shardsBusy []time.Duration) {
	p := r.current
	r.bookLoad(p, &load, shardsBusy)
	if p.until == r.config.Duration {
		return
	}
	r.begin(p.until)
	r.closeSettled()
}

// Idle reports whether nothing holds an account.
func (r *Recorder) Idle() bool {
	r.lateness = 0
	r.closeSettled()
	return r.open.Front().holds == 0
}

func nextMultiple(after, step time.Duration) time.Duration { return after - after%step + step }

func (r *Recorder) begin(from time.Duration) {
	for r.edges[0] <= from {
		r.edges = r.edges[1:]
	}
	p, windowEnd := r.periods.Get(), min(nextMultiple(from, r.config.Window), r.config.Duration)
	p.from = from
	p.until = min(r.edges[0], windowEnd, nextMultiple(from, r.config.PeakWindow), r.recovery.nextEdge(from))
	if from%r.config.Window == 0 {
		p.window = r.windows.Get()
		p.window.reopen(Scope{from, windowEnd, AllWorkloads})
	} else {
		p.window = r.current.window
	}
	r.current, p.previous = p, r.current
	r.open.Push(p)
}

func (r *Recorder) bookLoad(p *period, load *Load, shardsBusy []time.Duration) {
	span := r.config.PeakWindow
	p.window.load.add(load)
	if r.peaks.add(load, shardsBusy); p.until%span == 0 || p.until == r.config.Duration {
		r.peaks.end(span, &p.window.peaks)
	}
	for _, t := range r.tallies {
		if t.covers(p.from, p.until) {
			t.load.add(load)
			if t.peaks.add(load, shardsBusy); p.until%span == 0 || p.until == t.Until {
				t.peaks.end(min(span, t.Until-t.From), &t.peaks)
			}
		}
	}
}

func (r *Recorder) closeSettled() {
	for r.open.Len() > 1 && r.open.Front().holds == 0 && r.open.Front().until+r.lateness <= r.current.from {
		r.closeOldest()
	}
}

func (r *Recorder) closeOldest() {
	p := r.open.Pop()
	for i := range p.accounts {
		a := &p.accounts[i]
		for s := range series {
			a.flush(s)
		}
		a.tallies(func(t *Tally, victim bool) {
			if t.all.add(&a.Counts); victim {
				t.victims.add(&a.Counts)
			}
		})
		if !a.hostile {
			r.recovery.count(p.from, a.requests(), a.Counts[Failures]+a.Counts[Degraded])
		}
		a.Counts = Counts{}
	}
	r.recovery.reach(p.until, p.until == r.config.Duration)
	if p.until == p.window.Until {
		if r.config.OnWindow != nil {
			r.config.OnWindow(&p.window.all)
		}
		r.timeline.add(p.window)
		r.windows.Put(p.window)
	}
	r.periods.Put(p)
}

// Finish returns a tally for each of the Scopes, and the timeline.
// oldestStale is the age of the oldest stale entry that is still cached.
func (r *Recorder) Finish(oldestStale time.Duration) ([]*Tally, Timeline) {
	for r.open.Len() > 0 {
		r.closeOldest()
	}
	for _, t := range r.tallies {
		t.series[ReadLatency].merge(&t.series[PlainHits])
		t.series[RedisLatency].merge(&t.series[PlainHits])
		t.Latency.merge(&t.series[ReadLatency])
		t.Latency.merge(&t.series[WriteLatency])
		t.recoverySeconds, t.staleEntryAge = r.recovery.seconds(), max(0, oldestStale)
		stillAging := t.Until == r.config.Duration && oldestStale >= t.StaleAges().max
		t.StaleAgeCutShort = t.StaleAges().count > 0 && (stillAging || t.victims[StaleAgesCutShort] > 0)
	}
	return r.tallies, r.timeline
}
