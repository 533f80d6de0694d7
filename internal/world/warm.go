package world

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/cachelab/internal/judge"
	"example.com/cachelab/strategies"
)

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

func (l lifetime) at(reads, changes float32, sharedBy int) lifetime {
	l.reads, l.removals = float64(reads)/float64(sharedBy), float64(changes)
	return l
}

// warm leaves Redis in the steady state of the opening traffic.
func (p *preloader) warm(all ...traffic) {
	var families []*family
	for _, t := range all {
		families = append(families, t.families...)
	}
	for _, f := range families {
		p.sampleTTLs(f)
	}
	if p.limited {
		p.fitRoom(families)
	}
	var entries []preloaded
	for _, t := range all {
		for i := 0; len(t.families) > 0 && i < len(t.families[0].reads); i++ {
			entries = entries[:0]
			for _, f := range t.families {
				entries = p.drawEntries(entries, f, i)
			}
			p.outdate(entries, t.unheard, i)
			for _, e := range entries {
				p.add(e)
			}
		}
	}
}

func (p *preloader) sampleTTLs(f *family) {
	const samples = 256 // a power of two, so that the mean of equal values is exact
	f.typical = lifetime{evictAfter: forever, refills: p.stack.OnWrite == strategies.Replaces && f.space == strategies.SpaceRow}
	f.longest = f.typical
	for range samples {
		l := lifetime{}.under(p.shape(f.key(0)))
		f.typical.ttl, f.typical.fresh = f.typical.ttl+l.ttl/samples, f.typical.fresh+l.fresh/samples
		f.longest.ttl, f.longest.fresh = max(f.longest.ttl, l.ttl), max(f.longest.fresh, l.fresh)
	}
}

// A class counts keys whose rates agree to 3%.
type class struct {
	family         *family
	reads, changes float32
	keys, bytes    float64
}

func (p *preloader) classes(families []*family) (all []class) {
	const kept, middle = 0xfffc0000, 0x00020000
	round := func(rate float32) uint32 { return math.Float32bits(rate)&kept | middle }
	for _, f := range families {
		byRates := map[uint64]class{}
		for i, reads := range f.reads {
			r, w := round(reads), round(f.changes[i])
			c := byRates[uint64(r)<<32|uint64(w)]
			byRates[uint64(r)<<32|uint64(w)] = class{f, math.Float32frombits(r), math.Float32frombits(w), c.keys + 1, c.bytes + float64(p.db.Size(f.key(i)))}
		}
		for _, rates := range slices.Sorted(maps.Keys(byRates)) {
			all = append(all, byRates[rates])
		}
	}
	return all
}

// evictionAge finds the idle time at which the keys that are present just overflow the room.
func evictionAge(classes []class, present func(c class, evictAfter float64) float64, overflows func(keys, bytes float64) bool) float64 {
	low, high := 1e-9, float64(forever)
	for high > 1.001*low {
		var keys, bytes float64
		middle := math.Sqrt(low * high)
		for _, c := range classes {
			share := present(c, middle)
			keys, bytes = keys+share*c.keys, bytes+share*c.bytes
		}
		if overflows(keys, bytes) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (p *preloader) fitRoom(families []*family) {
	age := evictionAge(p.classes(families), func(c class, evictAfter float64) float64 {
		l, copies := c.family.typical, p.copies(c.reads)
		l.evictAfter = evictAfter
		return float64(copies) * l.at(c.reads, c.changes, copies).presence()
	}, p.config.Redis.Overflows)
	for _, f := range families {
		f.typical.evictAfter, f.longest.evictAfter = age, age
	}
}

func (p *preloader) drawEntries(entries []preloaded, f *family, i int) []preloaded {
	key, copies := f.key(i), p.copies(f.reads[i])
	presence := f.typical.at(f.reads[i], f.changes[i], copies).presence()
	for copy := range copies {
		if key.Copy = uint8(copy); p.stream.Float64() < presence {
			entries = append(entries, p.drawEntry(key, f.longest.at(f.reads[i], f.changes[i], copies)))
		}
	}
	return entries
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
	e := preloaded{key: key, put: put, age: seconds(age), reads: l.reads}
	if p.limited {
		e.idle = l.drawIdle(p.stream, age)
	}
	return e
}

// outdate gives the i-th row or page the writes that its entries have outlived.
// After each fill, only the first write to each part matters.
func (p *preloader) outdate(entries []preloaded, unheard [][]float32, i int) {
	type write struct {
		part uint8
		at   time.Duration
	}
	slices.SortFunc(entries, func(a, b preloaded) int { return cmp.Compare(b.age, a.age) })
	for n := range entries {
		e, next := &entries[n], time.Duration(0)
		if n+1 < len(entries) {
			next = -entries[n+1].age
		}
		key := strategies.Key{ID: e.key.ID, Space: e.key.Space}
		e.put.Entry.Version = p.db.Current(key).Version
		var writes []write
		for part, rates := range unheard {
			if rates != nil && rates[i] > 0 {
				if at := -e.age + seconds(p.stream.ExpFloat64()/float64(rates[i])); at < next {
					writes = append(writes, write{uint8(part), at})
				}
			}
		}
		slices.SortFunc(writes, func(a, b write) int { return cmp.Compare(a.at, b.at) })
		for _, w := range writes {
			if e.age == oldestEntry {
				w.at = 0 // its true age has no bound, so count from the start of the run
			}
			change := judge.Change{ID: key.ID, Part: w.part, Version: p.db.Backdate(key)}
			if key.Space == strategies.SpacePage {
				change = judge.Change{Page: key.ID, PageVersion: change.Version}
			}
			p.judge.Returned(change, w.at)
		}
	}
}

// warmLocal fills each instance's own cache with what Redis has, or else with the row.
func (p *preloader) warmLocal(families []*family) {
	tier := p.stack.Local
	lifeOf := func(reads, changes float32, evictAfter float64) lifetime {
		if !p.isHot(reads) {
			reads = 0
		}
		if !tier.Invalidated {
			changes /= float32(len(p.instances)) // it hears only of its own
		}
		return lifetime{ttl: tier.TTL.Seconds(), fresh: forever, evictAfter: evictAfter}.at(reads, changes, len(p.instances))
	}
	evictAfter := evictionAge(p.classes(families),
		func(c class, evictAfter float64) float64 { return lifeOf(c.reads, c.changes, evictAfter).presence() },
		func(keys, _ float64) bool { return keys > float64(tier.Size) })
	c := &p.helper.call
	for _, f := range families {
		for i, reads := range f.reads {
			l := lifeOf(reads, f.changes[i], evictAfter)
			// The gaps between the instances that have it are geometric.
			missing := math.Log1p(-l.presence())
			for at := p.stream.ExpFloat64() / -missing; at >= 0 && at < float64(len(p.instances)); at = math.Floor(at) + 1 + p.stream.ExpFloat64()/-missing {
				in, inRedis := p.instances[int(at)].life, false
				c.Key = f.key(i)
				if c.Answer, inRedis = p.redis.Peek(c.Key); !inRedis {
					c.Answer = p.db.Current(c.Key)
				}
				if in.Tracks && !inRedis {
					continue
				}
				if in.Local.Preload(c, seconds(l.drawAge(p.stream))); in.Tracks {
					p.redis.Track(c.Key, in.tracker)
				}
			}
		}
	}
}
