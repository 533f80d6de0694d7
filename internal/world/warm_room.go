package world

import (
	"maps"
	"math"
	"slices"
)

// This file finds what eviction leaves of a warm cache.

// A class counts keys whose rates agree to 3%.
type class struct {
	family         *family
	reads, changes float32
	keys, bytes    float64
}

func (p *preloader) classes(families []*family) (all []class) {
	for _, f := range families {
		if f.classes == nil {
			f.classes = p.classesOf(f)
		}
		all = append(all, f.classes...)
	}
	return all
}

func (p *preloader) classesOf(f *family) (sorted []class) {
	const kept, middle = 0xfffc0000, 0x00020000
	round := func(rate float32) uint32 { return math.Float32bits(rate)&kept | middle }
	byRates, countsBytes := map[uint64]*class{}, p.config.Redis.MaxMemory > 0
	for i, reads := range f.reads {
		r, w := round(reads), round(f.changes[i])
		c := byRates[uint64(r)<<32|uint64(w)]
		if c == nil {
			c = &class{family: f, reads: math.Float32frombits(r), changes: math.Float32frombits(w)}
			byRates[uint64(r)<<32|uint64(w)] = c
		}
		if c.keys++; countsBytes {
			c.bytes += float64(p.db.Size(f.key(i)))
		}
	}
	for _, rates := range slices.Sorted(maps.Keys(byRates)) {
		sorted = append(sorted, *byRates[rates])
	}
	return sorted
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
		return float64(copies) * p.fate.of(l.at(c.reads, c.changes, copies)).presence()
	}, p.config.Redis.Overflows)
	for _, f := range families {
		f.typical.evictAfter, f.longest.evictAfter = age, age
	}
}
