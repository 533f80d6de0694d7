package liveredis

import (
	"maps"
	"sync"
	"time"

	"example.com/cachelab/strategies"
)

// A ledger lists the keys that a port may have left on the server. So flushing
// and cleaning up never search a keyspace that is mostly someone else's.
type ledger struct {
	began   time.Time
	mutex   sync.Mutex
	keys    map[strategies.Key]record
	pruneAt int
}

type record struct {
	// entry is the last that was stored or seen. Commands that raced may have left another.
	entry                strategies.Entry
	entryUntil, keyUntil time.Duration
}

const (
	leastPruned = 1 << 18
	// A command may reach the server this long after it was noted.
	longestDelivery = time.Minute
)

func newLedger() *ledger {
	return &ledger{began: time.Now(), keys: map[strategies.Key]record{}, pruneAt: leastPruned}
}

func (l *ledger) now() time.Duration { return time.Since(l.began) }

func (l *ledger) mayWrite(key strategies.Key, ttl time.Duration) {
	now := l.now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	r := l.keys[key]
	r.keyUntil = max(r.keyUntil, now+ttl+longestDelivery)
	if l.keys[key] = r; len(l.keys) >= l.pruneAt {
		maps.DeleteFunc(l.keys, func(_ strategies.Key, r record) bool { return r.keyUntil < now })
		l.pruneAt = max(leastPruned, 2*len(l.keys))
	}
}

func (l *ledger) stored(key strategies.Key, entry strategies.Entry, ttl time.Duration) {
	until := l.now() + ttl
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.keys[key] = record{entry, until, max(until, l.keys[key].keyUntil)}
}

func (l *ledger) saw(key strategies.Key, entry strategies.Entry) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if r, known := l.keys[key]; known && r.entry != entry {
		r.entry = entry
		l.keys[key] = r
	}
}

// pick returns the keys that pass.
func (l *ledger) pick(passes func(strategies.Key) bool) (keys []strategies.Key) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for key := range l.keys {
		if passes(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l *ledger) cached(yield func(strategies.Key, strategies.Entry) bool) {
	now := l.now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for key, r := range l.keys {
		if r.entry.Has && now < r.entryUntil && !yield(key, r.entry) {
			return
		}
	}
}
