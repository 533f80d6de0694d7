package world

import (
	"cmp"
	"slices"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A preloader makes the caches of time zero. Entries get the strategy's own TTL
// rule, and go in directly, with back-dated times.
type preloader struct {
	*world
	stack    *strategies.Stack
	stream   *sim.Stream
	loadTime time.Duration
	fate     fate // of the key in hand
	// With limited room, entries wait here to go in, the most recently used first.
	limited bool
	waiting []preloaded
}

type preloaded struct {
	key   strategies.Key
	put   strategies.Put
	age   time.Duration
	idle  float64 // seconds
	reads float64 // a second
}

func (w *world) preload() {
	w.helper.enter(w.instances[0].life)
	cachesAll := slices.ContainsFunc(w.config.Workloads, func(wl Workload) bool { return wl.Kind.CachesAll })
	if !cachesAll && w.config.Data.Start == "cold" {
		return
	}
	p := &preloader{world: w, stack: w.helper.life.Stack, stream: sim.NewStream(w.Seed, "warm start"), loadTime: w.config.DB.Query.Average()}
	p.limited = w.config.Redis.MaxKeys > 0 || w.config.Redis.MaxMemory > 0
	rows, pages := p.openingTraffic()
	switch {
	case p.stack.Copies == 0:
	case cachesAll:
		p.cacheAll(rows)
	default:
		p.warm(rows, pages)
	}
	if p.installWaiting(); p.stack.Local != nil && !cachesAll {
		p.warmLocal(slices.Concat(rows.families, pages.families))
	}
}

// shape returns the Put that a fill of the key would send at time zero. It lasts until the next.
func (p *preloader) shape(key strategies.Key) *strategies.Put {
	c := &p.helper.call
	c.State = strategies.State{Key: key, Answer: p.db.Current(key)}
	p.stack.Prepare(c, p.loadTime)
	return &c.Put
}

func (p *preloader) add(e *preloaded) {
	switch {
	case !e.put.Entry.Has:
	case p.limited:
		p.waiting = append(p.waiting, *e)
	default:
		p.install(e)
	}
}

func (p *preloader) installWaiting() {
	type turn struct {
		idle  float64
		index int
	}
	turns := make([]turn, len(p.waiting))
	for i := range turns {
		turns[i] = turn{p.waiting[i].idle, i}
	}
	slices.SortFunc(turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.idle, b.idle), a.index-b.index) })
	for _, t := range turns {
		p.install(&p.waiting[t.index])
	}
}

func (p *preloader) install(e *preloaded) {
	if e.put.Entry.FreshUntil != 0 {
		e.put.Entry.FreshUntil -= e.age
	}
	p.redis.Preload(e.key, e.put, -e.age, -min(e.age, seconds(e.idle)), e.reads)
}

func (p *preloader) cacheAll(rows traffic) {
	for _, f := range rows.families {
		for i := range f.reads {
			key := f.key(i)
			for copy := range p.copies(f.reads[i]) {
				key.Copy = uint8(copy)
				p.add(&preloaded{key: key, put: *p.shape(key), idle: 1 / float64(f.reads[i])})
			}
		}
	}
}

// copies returns how many keys share those reads a second.
func (p *preloader) copies(reads float32) int {
	if !p.isHot(reads) {
		return 1
	}
	return p.stack.Copies
}

func (p *preloader) isHot(reads float32) bool {
	return float64(reads) >= p.stack.HotAbove*float64(len(p.instances))
}

// oldestEntry bounds the history of entries that nothing ever removes.
const oldestEntry = 2 * 365 * 24 * time.Hour

func seconds(s float64) time.Duration {
	return time.Duration(min(s, oldestEntry.Seconds()) * float64(time.Second))
}
