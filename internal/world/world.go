package world

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// A Cell is one run: a configuration, a strategy and a seed.
type Cell struct {
	Config   *Config
	Strategy *strategies.Strategy
	Seed     int64
	// Scopes are what to measure.
	Scopes []metrics.Scope
	// Pulse, if set, is told the simulated time now and then. An error ends the run.
	Pulse func(now time.Duration) error
	// Witness, if set, is told how each request ended.
	Witness func(Outcome)
}

// Measurements are the result of a Cell.
type Measurements struct {
	Tallies  []*metrics.Tally // one for each scope
	Timeline metrics.Timeline
}

type world struct {
	Cell
	config       *Config
	kernel       *sim.Kernel
	scene        *workloads.Scene
	redis        *fakeredis.Server
	db           *fakedb.Server
	judge        *judge.Judge
	recorder     *metrics.Recorder
	stacks       []*strategies.Stack // by instance
	opensWithGet bool                // at every instance
	chance       *sim.Stream         // the strategy's

	workers    sim.Pool[worker]
	timers     sim.Pool[timer]
	requests   int // in flight
	background int // running or on a timer

	cut         sim.Event
	oldestStale time.Duration // of the entries cached as arrivals ended
	ended       bool          // arrivals have
	forgetAt    int           // the size at which the judge's memory is next cut down
}

// Run simulates the cell.
func Run(cell Cell) (_ Measurements, err error) {
	w := newWorld(cell)
	var feeds []*feed
	defer func() {
		for _, f := range feeds {
			err = errors.Join(err, f.source.Close())
		}
	}()
	for i, workload := range w.config.Workloads {
		source, err := workload.Open(w.scene)
		if err != nil {
			return Measurements{}, err
		}
		feeds = append(feeds, w.newFeed(i, source))
	}
	w.setUp(func() {
		w.cut.Fire = w.endPeriod
		w.kernel.Before(w.recorder.NextCut(), &w.cut)
		for _, event := range w.config.Events {
			event.schedule(w)
		}
		for _, f := range feeds {
			f.scheduleNext()
		}
		w.redis.StartActiveExpiry()
	})
	if err := w.kernel.Run(); err != nil {
		return Measurements{}, err
	}
	if !w.recorder.Idle() {
		return Measurements{}, errors.New("a mechanism waits for a signal that never comes")
	}
	tallies, timeline := w.recorder.Finish(w.oldestStale)
	return Measurements{tallies, timeline}, nil
}

func newWorld(cell Cell) *world {
	c, k := cell.Config, sim.New()
	w := &world{
		Cell: cell, config: c, kernel: k,
		scene:    &workloads.Scene{Seed: cell.Seed, Rows: c.Data.Rows, Duration: c.Duration, TraceKeys: c.TraceKeys},
		redis:    fakeredis.New(k, c.Redis, c.Data.Rows, cell.Seed),
		db:       fakedb.New(k, c.DB, c.Data.Rows, uint32(c.Data.ValueSize), cell.Seed),
		judge:    judge.New(c.Data.Rows),
		chance:   sim.NewStream(cell.Seed, "strategy"),
		forgetAt: leastRemembered,
	}
	hostile := make([]bool, len(c.Workloads))
	for i, workload := range c.Workloads {
		hostile[i] = workload.Kind.Hostile
	}
	w.recorder = metrics.NewRecorder(metrics.Config{
		Duration: c.Duration, Window: c.Window, PeakWindow: c.PeakWindow,
		Scopes: cell.Scopes, Hostile: hostile, RecoverFrom: c.lastEventEnd(),
	})
	w.workers.New, w.timers.New = w.newWorker, w.newTimer
	w.redis.MaxInFlight = c.App.MaxInFlight
	w.db.OnCommit = func(commit fakedb.Commit) {
		if commit.Orphan {
			w.judge.Returned(commit.ID, commit.Version, k.Now())
		}
	}
	k.Pulse = w.pulse
	return w
}

// setUp builds the instances and the cache of time zero, then calls begin.
// It is a process, so that a mechanism's panic is caught like any other.
func (w *world) setUp(begin func()) {
	w.kernel.Go(func(p *sim.Proc) {
		setter := w.workerOn(p)
		setter.cache.Instant, setter.db.Instant = true, true
		setter.open(w.recorder.Account(0), strategies.Key{})
		for i := range w.config.App.Instances {
			w.stacks = append(w.stacks, w.Strategy.Stack(i))
		}
		w.opensWithGet = !slices.ContainsFunc(w.stacks, func(s *strategies.Stack) bool { return !s.OpensWithGet() })
		setter.stack = w.stacks[0]
		w.preload(setter)
		for _, stack := range w.stacks {
			setter.stack = stack
			for _, start := range stack.Start {
				if err := start(&setter.call); err != nil {
					w.kernel.Stop(fmt.Errorf("starting the strategy: %w", err))
				}
			}
		}
		if w.kernel.Now() > 0 {
			w.kernel.Stop(errors.New("a mechanism's Start step waited"))
		}
		setter.account.Release()
		w.redis.TakeUsage()
		begin()
	})
}

func (w *world) endPeriod() {
	db, redis := w.db.TakeUsage(), w.redis.TakeUsage()
	w.recorder.Cut(metrics.Load{
		DBReads: db.Reads, DBWrites: db.Writes, DBBusy: db.Busy, DBAvailable: db.Available, DBQueuePeak: db.QueuePeak,
		RedisCommands: redis.Commands, RedisGets: redis.Gets, RedisHits: redis.Hits,
		BytesIn: redis.BytesIn, BytesOut: redis.BytesOut,
		Evicted: redis.Evicted, Expired: redis.Expired, MemoryPeak: redis.MemoryPeak,
	}, redis.Busy)
	if w.ended = w.kernel.Now() == w.config.Duration; !w.ended {
		w.kernel.Before(w.recorder.NextCut(), &w.cut)
		return
	}
	// Nothing new begins from here, so the kernel runs out of events once the work in flight is done.
	w.redis.StopActiveExpiry()
	w.oldestStale = w.oldestStaleEntry()
}

const leastRemembered = 1 << 14

func (w *world) pulse() error {
	if w.judge.Remembered() >= w.forgetAt {
		held := 0
		for _, entries := range []iter.Seq2[strategies.Key, strategies.Entry]{w.redis.Cached(), w.redis.InTransit(), w.db.InTransit(), w.inCalls} {
			for key, entry := range entries {
				w.judge.OutdatedAt(key.ID, entry.Version)
				held++
			}
		}
		w.judge.Forget(w.kernel.Now())
		w.forgetAt = max(leastRemembered, held) // so that the search costs little per write
	}
	if w.Pulse == nil {
		return nil
	}
	return w.Pulse(min(w.kernel.Now(), w.config.Duration))
}

func (w *world) inCalls(yield func(strategies.Key, strategies.Entry) bool) {
	for _, worker := range w.workers.All() {
		if c := &worker.call; !yield(c.Key, c.Seen) || !yield(c.Key, c.Answer) {
			return
		}
	}
}

// oldestStaleEntry returns the age of the oldest outdated entry in the cache.
func (w *world) oldestStaleEntry() time.Duration {
	oldest := time.Duration(-1)
	for key, entry := range w.redis.Cached() {
		if at, outdated := w.judge.OutdatedAt(key.ID, entry.Version); outdated {
			oldest = max(oldest, w.kernel.Now()-at)
		}
	}
	return oldest
}
