package judge

import "time"

// A step is one rise of an item's floor.
type step struct {
	item     Item
	previous uint32 // the item's step before
	from     uint32 // the floor that it rose from
	at       time.Duration
}

// A log finds when a version was outdated. It keeps two generations of steps,
// which are numbered in one sequence, and two of the answers it has given.
type log struct {
	old, young           []step
	first                uint32 // the number of old[0]
	oldFound, youngFound map[uint64]time.Duration
	oldSince, youngSince time.Duration
}

func newLog() log {
	return log{oldFound: map[uint64]time.Duration{}, youngFound: map[uint64]time.Duration{}}
}

func (l *log) add(s step) uint32 {
	l.young = append(l.young, s)
	return l.first + uint32(len(l.old)+len(l.young)-1)
}

func (l *log) step(number uint32) *step {
	switch i := int(number - l.first); {
	case i < len(l.old):
		return &l.old[i]
	case i < len(l.old)+len(l.young):
		return &l.young[i-len(l.old)]
	}
	return nil
}

// outdatedAt returns a later time, and false, if it has forgotten.
func (l *log) outdatedAt(item Item, version, lastStep uint32) (at time.Duration, exact bool) {
	key := uint64(item)<<32 | uint64(version)
	if at, exact = l.youngFound[key]; exact {
		return at, true
	}
	at, exact = l.oldFound[key]
	for s := l.step(lastStep); !exact && s != nil && s.item == item; s = l.step(s.previous) {
		at, exact = s.at, s.from <= version
	}
	if !exact {
		return l.oldSince, false
	}
	l.youngFound[key] = at
	return at, true
}

func (l *log) forget(now time.Duration) {
	l.first += uint32(len(l.old))
	l.old, l.young = l.young, l.old[:0]
	clear(l.oldFound)
	l.oldFound, l.youngFound = l.youngFound, l.oldFound
	l.oldSince, l.youngSince = l.youngSince, now
}
