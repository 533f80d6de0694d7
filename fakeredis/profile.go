package fakeredis

import (
	"cmp"
	"slices"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

const (
	topKeys = 10
	// When the sample has this many keys, half of it is dropped and the rate of sampling halves.
	mostSampledKeys = 1 << 12
	mostSamples     = 1 << 15
)

// A Ranked key has a share of all commands, or a size in bytes.
type Ranked struct {
	Key   strategies.Key
	Value float64
}

// A profile finds the hottest keys from a sample of commands, and the biggest exactly.
type profile struct {
	stream  *sim.Stream
	counts  map[sparseKey]int
	samples int
	stride  int // the mean distance between samples
	skip    int
	biggest []Ranked
}

func newProfile(seed int64) profile {
	return profile{stream: sim.NewStream(seed, "redis profile"), counts: map[sparseKey]int{}, stride: 1}
}

func compareKeys(a, b strategies.Key) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(variant(a), variant(b)))
}

func (p *profile) count(key strategies.Key) {
	if p.skip--; p.skip < 0 {
		p.sample(key)
	}
}

func (p *profile) sample(key strategies.Key) {
	p.counts[sparseKeyOf(key)]++
	if p.samples++; len(p.counts) == mostSampledKeys || p.samples == mostSamples {
		p.samples, p.stride = 0, 2*p.stride
		salt := p.stream.Uint64() | 1
		for k, n := range p.counts {
			half := (n + int((uint64(k[0])^uint64(k[1])<<40)*salt>>63)) / 2 // rounded at random, whatever the map's order
			if p.counts[k], p.samples = half, p.samples+half; half == 0 {
				delete(p.counts, k)
			}
		}
	}
	p.skip = p.stream.IntN(2*p.stride - 1)
}

func (p *profile) noteSize(key strategies.Key, bytes int64) {
	if len(p.biggest) == topKeys && float64(bytes) <= p.biggest[topKeys-1].Value {
		return
	}
	p.biggest = slices.DeleteFunc(p.biggest, func(r Ranked) bool { return r.Key == key })
	p.biggest = top(append(p.biggest, Ranked{key, float64(bytes)}))
}

func top(keys []Ranked) []Ranked {
	slices.SortFunc(keys, func(a, b Ranked) int { return cmp.Or(cmp.Compare(b.Value, a.Value), compareKeys(a.Key, b.Key)) })
	return keys[:min(len(keys), topKeys)]
}

// ForgetHotKeys starts the count of commands afresh.
func (s *Server) ForgetHotKeys() {
	clear(s.profile.counts)
	s.profile.samples, s.profile.stride, s.profile.skip = 0, 1, 0
}

// HotKeys returns the keys with the greatest share of commands, the hottest first.
func (s *Server) HotKeys() (keys []Ranked) {
	for key, n := range s.profile.counts {
		if share := float64(n) / float64(s.profile.samples); len(keys) < topKeys || share >= keys[topKeys-1].Value {
			keys = top(append(keys, Ranked{key.key(), share}))
		}
	}
	return keys
}

// BigKeys returns the biggest values ever stored, in bytes, the biggest first.
func (s *Server) BigKeys() []Ranked { return s.profile.biggest }
