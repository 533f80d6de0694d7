package world

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/fakequeue"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/memory"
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
	// Inquiry, if set, finds the causes of stale reads.
	Inquiry *Inquiry
	// Window, if set, is shown the counts of each window of the timeline, once its requests have ended.
	Window func(*metrics.Counts)
	// Real, if set, makes the run live. Its Config must be OnRealRedis.
	Real RealRedis
}

// Measurements are the result of a Cell.
type Measurements struct {
	Tallies          []*metrics.Tally // one for each scope
	Timeline         metrics.Timeline
	HotKeys, BigKeys []fakeredis.Ranked
	Uses             fakeredis.Uses
}

type world struct {
	Cell
	config   *Config
	kernel   *sim.Kernel
	scene    *workloads.Scene
	redis    *fakeredis.Server
	keys     keyStore
	db       *fakedb.Server
	queue    *fakequeue.Queue
	judge    *judge.Judge
	recorder *metrics.Recorder
	chance   *sim.Stream // the strategy's
	routes   *sim.Stream // of messages and retries

	instances, up []*instance
	feeds         []*feed
	conditions    []EventSettings
	interrupts    bool // some event crashes or pauses an instance
	deploys       bool
	readsEarly    bool
	vouches       bool // some feed looks ahead

	workers  sim.Pool[worker]
	timers   sim.Pool[timer]
	receipts sim.Pool[receipt]
	// helper lends its Call to hooks that run outside any request.
	helper      *worker
	requests    int // in flight
	background  int // running or on a timer
	retryTokens float64

	cut         func()
	ended       bool // arrivals have
	backlogPeak int
	oldestStale time.Duration // of the entries cached as arrivals ended
	forgetAt    int           // the size at which the judge's memory is next cut down
}

// Run simulates the cell.
func Run(cell Cell) (_ Measurements, err error) {
	w := newWorld(cell)
	defer func() {
		for _, f := range w.feeds {
			err = errors.Join(err, f.source.Close())
		}
	}()
	for i, workload := range w.config.Workloads {
		source, err := workload.Open(w.scene)
		if err != nil {
			return Measurements{}, err
		}
		w.feeds = append(w.feeds, w.newFeed(i, source))
	}
	// A process, so that a mechanism's panic is caught like any other.
	w.kernel.Go(w.setUp)
	if err := w.kernel.Run(); err != nil {
		return Measurements{}, err
	}
	if !w.recorder.Idle() || w.workers.InUse() > 0 {
		return Measurements{}, errors.New("a mechanism waits for a signal that never comes")
	}
	tallies, timeline := w.recorder.Finish(w.oldestStale)
	return Measurements{tallies, timeline, w.redis.HotKeys(), w.redis.BigKeys(), w.redis.Uses}, nil
}

func newWorld(cell Cell) *world {
	c, k, scene := cell.Config, sim.New(), cell.Config.Scene(cell.Seed)
	schema := fakedb.Schema{Rows: c.Data.Rows, Spare: c.SpareRows(), GroupSize: c.Data.GroupSize, Size: c.Data.sizer(scene), Hottest: scene.Hottest}
	layout := judge.Layout{Rows: schema.Rows + schema.Spare, Parts: len(c.Data.Parts), Pages: schema.Pages()}
	w := &world{
		Cell: cell, config: c, kernel: k, scene: scene, forgetAt: leastRemembered, retryTokens: mostRetryTokens,
		redis:  fakeredis.New(k, c.Redis, layout.Rows, cell.Seed),
		db:     fakedb.New(k, c.DB, schema, cell.Seed),
		queue:  fakequeue.New(k, c.Queue, cell.Seed),
		judge:  judge.New(layout),
		chance: sim.NewStream(cell.Seed, "strategy"),
		routes: sim.NewStream(cell.Seed, "routes"),
	}
	hostile := make([]bool, len(c.Workloads)+1) // the last is for work that no request caused
	for i, workload := range c.Workloads {
		hostile[i] = workload.Kind.Hostile
	}
	w.recorder = metrics.NewRecorder(metrics.Config{
		Duration: c.Duration, Window: c.Window, PeakWindow: c.PeakWindow,
		Scopes: cell.Scopes, Hostile: hostile, RecoverFrom: c.lastEventEnd(), RealRedis: cell.Real != nil, OnWindow: cell.Window,
	})
	if w.keys = w.redis; cell.Real != nil {
		w.keys = cell.Real
		w.redis.RelayTo(cell.Real)
	}
	// Untouched memory is free, and copying isn't. Few runs cache more keys than this.
	if keys := min(layout.Rows, int64(c.Requests()/2)); memory.Has(4 * keys * fakeredis.KeyBytes(0)) {
		w.redis.Reserve(keys)
	}
	w.workers.New, w.timers.New, w.receipts.New = w.newWorker, w.newTimer, func() *receipt { return &receipt{world: w} }
	w.redis.MaxInFlight, w.db.MaxRecords, w.queue.MaxMessages = c.App.MaxInFlight, c.App.MaxInFlight, c.App.MaxInFlight
	w.redis.Timeout, w.redis.Deliver, w.queue.Handle = c.App.RedisTimeout, w.deliver, w.consume
	k.Pulse = w.pulse
	return w
}

func (w *world) systemAccount() *metrics.Account { return w.recorder.Account(len(w.feeds)) }

// setUp builds the instances and the cache of time zero, and sets everything going.
func (w *world) setUp(p *sim.Proc) {
	for i := range w.config.App.Instances {
		in := &instance{index: i}
		in.life, w.instances, w.up = w.newLife(in), append(w.instances, in), append(w.up, in)
	}
	first := w.instances[0].life
	if w.anyLife(func(l *life) bool { return len(l.Listen) > 0 }) {
		w.redis.Subscribers, w.redis.Uses.Notices = len(w.instances), true
		w.redis.Uses.Tracking = w.anyLife(func(l *life) bool { return l.Tracks })
	}
	if w.Inquiry != nil {
		w.openInquiry(first.Stack)
	}
	w.db.OnCommit = func(c fakedb.Commit) { w.logCommit(c, first.Follows) }

	w.helper = w.workerOn(p)
	w.helper.cache.Instant, w.helper.db.Instant, w.helper.account = true, true, w.systemAccount()
	for _, in := range w.instances {
		w.helper.enter(in.life)
		for _, start := range in.life.Start {
			if err := start(&w.helper.call); err != nil {
				w.kernel.Stop(fmt.Errorf("starting the strategy: %w", err))
			}
		}
	}
	if w.kernel.Now() > 0 {
		w.kernel.Stop(errors.New("a mechanism's Start step waited"))
	}
	w.preload()
	w.helper.cache.Instant, w.helper.db.Instant = false, false
	w.redis.TakeUsage()

	w.cut = w.endPeriod
	w.kernel.Before(w.recorder.NextCut(), w.cut)
	w.at(w.config.Warmup, w.redis.ForgetHotKeys)
	w.scheduleEvents()
	w.scheduleJobs()
	w.readsEarly = w.canReadEarly()
	for _, f := range w.feeds {
		f.start()
	}
	w.startRedis()
}

func (w *world) endPeriod() {
	db, redis := w.db.TakeUsage(), w.redis.TakeUsage()
	w.noteBacklog()
	w.recorder.Cut(metrics.Load{
		DBReads: db.Reads, DBWrites: db.Writes, DBBusy: db.Busy, DBAvailable: db.Available, DBQueuePeak: db.QueuePeak,
		RedisCommands: redis.Commands, RedisGets: redis.Gets, RedisHits: redis.Hits,
		BytesIn: redis.BytesIn, BytesOut: redis.BytesOut,
		Evicted: redis.Evicted, Expired: redis.Expired, MemoryPeak: redis.MemoryPeak, BacklogPeak: int64(w.backlogPeak),
	}, redis.Busy)
	w.backlogPeak = 0
	if w.ended = w.kernel.Now() == w.config.Duration; !w.ended {
		w.kernel.Before(w.recorder.NextCut(), w.cut)
		return
	}
	// Nothing new begins from here, so the kernel runs out of events once the work in flight is done.
	w.redis.StopActiveExpiry()
	w.oldestStale = w.oldestStaleEntry()
}

func (w *world) noteBacklog() {
	w.backlogPeak = max(w.backlogPeak, w.queue.Backlog()+w.db.Records()+w.judge.Owing())
}

const leastRemembered = 1 << 14

func (w *world) pulse() error {
	if w.judge.Remembered() >= w.forgetAt {
		held := 0
		for _, entries := range append(w.caches(), w.redis.InTransit(), w.db.Holds(), w.queue.Holds(), w.inCalls) {
			for key, entry := range entries {
				key.Space %= strategies.Spaces
				w.judge.Held(key, entry.Version)
				if held++; w.Inquiry != nil {
					w.Inquiry.tracer.Held(key, entry.Version)
				}
			}
		}
		if w.judge.Forget(w.kernel.Now()); w.Inquiry != nil {
			w.Inquiry.tracer.Forget(w.judge.Parts)
		}
		w.forgetAt = max(leastRemembered, 2*held) // so that the search costs little per write
	}
	if w.Pulse == nil {
		return nil
	}
	return w.Pulse(min(w.kernel.Now(), w.config.Duration))
}

func (w *world) caches() []iter.Seq2[strategies.Key, strategies.Entry] {
	all := []iter.Seq2[strategies.Key, strategies.Entry]{w.keys.Cached()}
	for _, in := range w.up {
		all = append(all, in.life.Holds...)
	}
	return all
}

func (w *world) inCalls(yield func(strategies.Key, strategies.Entry) bool) {
	for _, worker := range w.workers.All() {
		if c := &worker.call; !yield(c.Key, c.Seen) || !yield(c.Key, c.Answer) {
			return
		}
	}
}

// oldestStaleEntry returns the age of the oldest outdated entry that a read could still be given.
func (w *world) oldestStaleEntry() time.Duration {
	oldest := time.Duration(-1)
	consider := func(key strategies.Key, entry strategies.Entry) bool {
		if at, outdated := w.judge.Held(key, entry.Version); outdated {
			oldest = max(oldest, w.kernel.Now()-at)
		}
		return true
	}
	inUse := map[strategies.Space]bool{}
	for _, in := range w.up {
		if inUse[in.life.prefix] = true; in.life.Local != nil {
			in.life.Local.Fresh(w.kernel.Now())(consider)
		}
	}
	for key, entry := range w.keys.Cached() {
		if prefix := key.Space &^ (strategies.Spaces - 1); inUse[prefix] {
			key.Space -= prefix
			consider(key, entry)
		}
	}
	return oldest
}
