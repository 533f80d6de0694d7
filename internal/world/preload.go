package world

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// A preloader makes the cache of time zero. Entries get the strategy's own TTL
// rule, and go into Redis directly, with back-dated times.
type preloader struct {
	*world
	setter        *worker
	stream        *sim.Stream
	loadTime      time.Duration
	reads, writes []float32 // a second, by row
	// With limited room, entries wait here to go in by order of last use.
	limited bool
	waiting []preloaded
}

type preloaded struct {
	key      strategies.Key
	put      strategies.Put
	age      time.Duration
	idle     float64
	lastUsed time.Duration
}

func (w *world) preload(setter *worker) {
	cachesAll := slices.ContainsFunc(w.config.Workloads, func(wl Workload) bool { return wl.Kind.CachesAll })
	if setter.stack.Copies == 0 || !cachesAll && w.config.Data.Start == "cold" {
		return
	}
	p := &preloader{world: w, setter: setter, stream: sim.NewStream(w.Seed, "warm start"), loadTime: w.config.DB.Query.Average()}
	p.findRates()
	var room int64
	room, p.limited = w.config.Redis.Room(w.config.Data.ValueSize)
	if cachesAll {
		p.cacheAll()
	} else {
		p.warm(room)
	}
	slices.SortStableFunc(p.waiting, func(a, b preloaded) int { return cmp.Compare(b.idle, a.idle) })
	for _, e := range p.waiting {
		p.install(e)
	}
}

// findRates adds up the traffic that the run opens with. A workload that joins later is a surprise to the cache.
func (p *preloader) findRates() {
	p.reads, p.writes = make([]float32, p.config.Data.Rows), make([]float32, p.config.Data.Rows)
	opening := sim.Never
	for _, wl := range p.config.Workloads {
		if _, ok := wl.Settings.(workloads.Steady); ok {
			opening = min(opening, wl.Base().From)
		}
	}
	for _, wl := range p.config.Workloads {
		if steady, ok := wl.Settings.(workloads.Steady); ok && wl.Base().From == opening {
			steady.AddRates(p.scene, p.reads, p.writes)
		}
	}
}

// shape returns the Put that a fill of the row would send at time zero.
func (p *preloader) shape(key strategies.Key) strategies.Put {
	c := &p.setter.call
	c.State = strategies.State{Key: key, Answer: p.db.Row(key.ID)}
	p.setter.stack.Prepare(c, p.loadTime)
	return c.Put
}

func (p *preloader) add(e preloaded) {
	switch {
	case !e.put.Entry.Has:
	case p.limited:
		p.waiting = append(p.waiting, e)
	default:
		p.install(e)
	}
}

func (p *preloader) install(e preloaded) {
	if e.put.Entry.FreshUntil != 0 {
		e.put.Entry.FreshUntil -= e.age
	}
	p.redis.Preload(e.key, e.put, -e.age, e.lastUsed)
}

func (p *preloader) cacheAll() {
	for row, reads := range p.reads {
		for copy := range p.setter.stack.Copies {
			key := strategies.Key{ID: int64(row + 1), Copy: uint8(copy)}
			p.add(preloaded{key: key, put: p.shape(key), idle: 1 / float64(reads)})
		}
	}
}

func (l lifetime) under(put strategies.Put) lifetime {
	l.ttl, l.fresh = forever, forever
	if put.TTL > 0 {
		l.ttl = put.TTL.Seconds()
	}
	if put.Entry.FreshUntil > 0 {
		l.fresh = put.Entry.FreshUntil.Seconds()
	}
	return l
}

// at returns the lifetime of one copy of a row with these rates.
func (p *preloader) at(l lifetime, reads, writes float32) lifetime {
	l.reads, l.removals = float64(reads)/float64(p.setter.stack.Copies), float64(writes)
	if p.setter.stack.KeepsOutdated {
		l.removals = 0
	}
	return l
}

// warm leaves the cache in the steady state of the opening traffic.
func (p *preloader) warm(room int64) {
	typical, longest := p.sampleTTLs()
	if p.limited {
		typical.evictAfter = p.evictionAge(typical, room)
		longest.evictAfter = typical.evictAfter
	}
	var copies []preloaded
	for row, reads := range p.reads {
		if reads == 0 {
			continue
		}
		id, writes := int64(row+1), p.writes[row]
		presence := p.at(typical, reads, writes).presence()
		copies = copies[:0]
		for copy := range p.setter.stack.Copies {
			if p.stream.Float64() < presence {
				copies = append(copies, p.drawEntry(strategies.Key{ID: id, Copy: uint8(copy)}, p.at(longest, reads, writes)))
			}
		}
		if p.setter.stack.KeepsOutdated && writes > 0 {
			p.outdate(id, copies, float64(writes))
		}
		for _, e := range copies {
			p.add(e)
		}
	}
}

// sampleTTLs returns the mean and the longest of the strategy's TTLs, which may be random.
func (p *preloader) sampleTTLs() (typical, longest lifetime) {
	const samples = 256 // a power of two, so that the mean of equal values is exact
	typical.evictAfter, longest.evictAfter = forever, forever
	for range samples {
		l := lifetime{}.under(p.shape(strategies.Key{ID: 1}))
		typical.ttl, typical.fresh = typical.ttl+l.ttl/samples, typical.fresh+l.fresh/samples
		longest.ttl, longest.fresh = max(longest.ttl, l.ttl), max(longest.fresh, l.fresh)
	}
	return typical, longest
}

// evictionAge finds the idle time at which the rows' presences add up to the room.
func (p *preloader) evictionAge(l lifetime, room int64) float64 {
	// Rows whose rates agree to 3% are counted together.
	const kept, middle = 0xfffc0000, 0x00020000
	classes := map[uint64]float64{}
	for row, reads := range p.reads {
		if reads > 0 {
			classes[uint64(math.Float32bits(reads)&kept|middle)<<32|uint64(math.Float32bits(p.writes[row])&kept|middle)]++
		}
	}
	order := slices.Sorted(maps.Keys(classes))
	low, high := 1e-9, float64(forever)
	for high > 1.001*low {
		l.evictAfter = math.Sqrt(low * high)
		keys := 0.0
		for _, class := range order {
			keys += classes[class] * p.at(l, math.Float32frombits(uint32(class>>32)), math.Float32frombits(uint32(class))).presence()
		}
		if keys*float64(p.setter.stack.Copies) > float64(room) {
			high = l.evictAfter
		} else {
			low = l.evictAfter
		}
	}
	return high
}

// oldestEntry bounds the history of entries that nothing ever removes.
const oldestEntry = 2 * 365 * 24 * time.Hour

func seconds(s float64) time.Duration {
	return time.Duration(min(s, oldestEntry.Seconds()) * float64(time.Second))
}

func (p *preloader) drawEntry(key strategies.Key, longest lifetime) preloaded {
	// An entry with a long TTL is the likelier to be found, in proportion to its life.
	put := p.shape(key)
	for tries := 0; longest.under(put) != longest && tries < 100; tries++ {
		life, _ := longest.under(put).mean()
		if most, _ := longest.mean(); p.stream.Float64()*most < life {
			break
		}
		put = p.shape(key)
	}
	l := longest.under(put)
	age := l.drawAge(p.stream)
	e := preloaded{key: key, put: put, age: seconds(age)}
	if p.limited {
		e.idle = l.drawIdle(p.stream, age)
		e.lastUsed = -seconds(e.idle)
	}
	return e
}

// outdate gives a row the writes that its entries have outlived.
func (p *preloader) outdate(id int64, copies []preloaded, writes float64) {
	slices.SortFunc(copies, func(a, b preloaded) int { return cmp.Compare(b.age, a.age) })
	for len(copies) > 0 {
		writtenAt := -copies[0].age + seconds(p.stream.ExpFloat64()/writes)
		version, endless := p.db.Row(id).Version, copies[0].age == oldestEntry
		for len(copies) > 0 && -copies[0].age <= writtenAt {
			copies[0].put.Entry.Version, copies = version, copies[1:]
		}
		if writtenAt >= 0 {
			return
		}
		if endless {
			writtenAt = 0 // its true age has no bound, so count from the start of the run
		}
		p.judge.Returned(id, p.db.Bump(id).Version, writtenAt)
	}
}
