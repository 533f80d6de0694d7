package world

import (
	"cmp"
	"slices"
	"time"

	"example.com/cachelab/internal/judge"
	"example.com/cachelab/strategies"
)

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
	for _, t := range all {
		if len(t.families) > 0 {
			p.drawAll(t)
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

func (p *preloader) drawAll(t traffic) {
	var entries []preloaded // of one row or page
	isUnheard := slices.ContainsFunc(t.unheard, func(rates []float32) bool { return rates != nil })
	for i := range t.families[0].reads {
		for _, f := range t.families {
			reads, changes, copies := f.reads[i], f.changes[i], p.copies(f.reads[i])
			most := f.typical.mostPresence(float64(reads), float64(changes))
			for copy := range copies {
				if draw := p.stream.Float64(); draw < most && draw < p.fate.of(f.typical.at(reads, changes, copies)).presence() {
					entries = append(entries, preloaded{key: f.key(i)})
					e := &entries[len(entries)-1]
					e.key.Copy = uint8(copy)
					p.drawEntry(e, f.longest.at(reads, changes, copies))
				}
			}
		}
		if len(entries) > 0 {
			if len(entries) > 1 {
				slices.SortFunc(entries, func(a, b preloaded) int { return cmp.Compare(b.age, a.age) })
			}
			if isUnheard {
				p.outdate(entries, t.unheard, i)
			}
			for n := range entries {
				p.add(&entries[n])
			}
			entries = entries[:0]
		}
	}
}

func (p *preloader) drawEntry(e *preloaded, longest lifetime) {
	put := p.shape(e.key)
	l := longest.under(put)
	if l != longest {
		// An entry with a long TTL is the likelier to be found, in proportion to its life.
		most := p.fate.of(longest).life
		for tries := 0; l != longest && tries < 100 && p.stream.Float64()*most >= p.fate.of(l).life; tries++ {
			put = p.shape(e.key)
			l = longest.under(put)
		}
	}
	age := p.fate.of(l).drawAge(p.stream)
	if e.put, e.age, e.reads = *put, seconds(age), l.reads; p.limited {
		e.idle = l.drawIdle(p.stream, age)
	}
}

// outdate gives the i-th row or page the writes that its entries, the oldest first, have outlived.
// After each fill, only the first write to each part matters.
func (p *preloader) outdate(entries []preloaded, unheard [][]float32, i int) {
	type write struct {
		part uint8
		at   time.Duration
	}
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
