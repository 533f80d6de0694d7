package explore

import (
	"example.com/cachelab/strategies"
)

// A memory is a state of all that an instance's processes share.
type memory struct {
	id hash
	// parts has the fingerprint of each strategies.Memory, and last that of the signals.
	parts []hash
	holds []holding
}

// A holding is an entry in an instance's own cache.
type holding struct {
	key   strategies.Key
	entry strategies.Entry
}

// A footprint has a bit for each part of a memory. Parts that share a bit are taken for one.
type footprint uint8

const (
	signalsPart footprint = 1 << 7
	everyPart   footprint = 1<<8 - 1
)

func partBit(memory int) footprint { return 1 << (memory % 7) }

func (m *memory) bit(part int) footprint {
	if part == len(m.parts)-1 {
		return signalsPart
	}
	return partBit(part)
}

// seenThrough stands for all that a step with this footprint can have learned of the memory.
func (m *memory) seenThrough(used footprint) (h hash) {
	for i, part := range m.parts {
		if used&m.bit(i) != 0 {
			h = h.with(part)
		}
	}
	return h
}

func (m *memory) changedSince(before *memory) (changed footprint) {
	for i, part := range m.parts {
		if part != before.parts[i] {
			changed |= m.bit(i)
		}
	}
	return changed
}

func (m *memory) seal() *memory {
	m.id = m.seenThrough(everyPart)
	return m
}

// look reports false if some of the memory can't be seen, or if its parts aren't apart.
func (in *liveInstance) look() (m *memory, seen bool) {
	m, seen = new(memory), true
	for i := range in.heaps {
		m.parts = append(m.parts, in.heaps[i].sum())
		seen = seen && !in.heaps[i].opaque
		for _, other := range in.heaps[:i] {
			seen = seen && !in.heaps[i].overlaps(&other)
		}
	}
	m.parts = append(m.parts, hash(in.signals))
	for _, entries := range in.stack.Holds {
		for key, entry := range entries {
			m.holds = append(m.holds, holding{key, entry})
		}
	}
	return m.seal(), seen
}
