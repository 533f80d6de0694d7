package strategies

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"time"
)

var localCache = LocalCacheWith("local-cache", func(size int) LocalStore { return newLRU[LocalEntry](size) })

// A LocalStore is the bounded map in a local cache, with its eviction policy.
// It must be deterministic, and must not read the wall clock.
type LocalStore interface {
	Get(Key) (LocalEntry, bool)
	// Peek is a Get that doesn't count as a use.
	Peek(Key) (LocalEntry, bool)
	Add(Key, LocalEntry) (evicted bool)
	Remove(Key) (removed bool)
	Keys() []Key
	Purge()
}

// A LocalEntry is a value in a local cache.
type LocalEntry struct {
	Entry
	storedAt time.Duration
}

// LocalCacheWith returns local-cache under another name, with another store than LRU.
func LocalCacheWith(name string, newStore func(size int) LocalStore) Mechanism {
	return Mechanism{
		Name:    name,
		Summary: "Each instance keeps recent rows in its own memory",
		Help: "A local hit takes no time and spares Redis, which makes it the strongest answer to a hot key. Each instance " +
			"is stale until it hears of a write, and for its whole TTL if the message is lost. A restart empties it.",
		Role:  "local cache",
		Layer: LayerLocal,
		New: func(Setup) Settings {
			return &localSettings{Size: 10_000, TTL: 10 * time.Second, Invalidation: "pubsub", Order: "redis-first", ClearOnReconnect: true, GuardFills: true, newStore: newStore}
		},
	}
}

type localSettings struct {
	Size             int           `key:"size" min:"1" max:"1e7" help:"entries on each instance"`
	TTL              time.Duration `key:"ttl" min:"1ms" help:"how long one is served"`
	RefreshAfter     time.Duration `key:"refresh_after" zero:"never" min:"1ms" help:"a hit on an entry this old reloads it in the background"`
	Invalidation     string        `key:"invalidation" oneof:"pubsub tracking none" help:"how other instances hear of a write; tracking is Redis's client-side caching"`
	Order            string        `key:"order" oneof:"redis-first local-first" help:"local-first lets an instance refill from the old value in Redis"`
	ClearOnReconnect bool          `key:"clear_on_reconnect" help:"empty the cache after a gap in which messages may have been lost"`
	GuardFills       bool          `key:"guard_fills" help:"drop a fill or refresh if an invalidation came since it began"`

	newStore func(size int) LocalStore
}

func (l *localSettings) Check(Setup) error {
	if l.RefreshAfter >= l.TTL {
		return errors.New("`refresh_after` must be shorter than its `ttl`, or no entry lives to be refreshed")
	}
	return nil
}

const channelLocal = "local-cache"

type localTier struct {
	*localSettings
	memory        *Memory[localMemory]
	read, refresh Step
}

type localMemory struct {
	store LocalStore
	// fetching has the keys that are being read from below.
	fetching map[Key]fetch
	clears   int
}

type fetch struct{ readers, invalidations int }

// localKey ignores the copy: all are one value here.
func localKey(k Key) Key { return Key{ID: k.ID, Space: k.Space, Part: k.Part} }

func (l *localSettings) Install(s *Stack) {
	store := l.newStore(l.Size)
	t := &localTier{localSettings: l, read: s.Read, memory: NewMemory(s, localMemory{store: store, fetching: map[Key]fetch{}})}
	t.refresh, s.Read = t.fetch, t.serve
	s.WrapChanges(t.tell)
	s.Listen, s.Tracks = append(s.Listen, t.hear), l.Invalidation == "tracking"
	s.Spare = func(c *Call) Entry {
		key := localKey(c.Key)
		if s.Split && key.Space == SpaceRow {
			key.Part = c.Change.Part
		}
		kept, _ := t.memory.Use(c).store.Peek(key)
		return kept.Entry
	}
	storedSince := func(since time.Duration) iter.Seq2[Key, Entry] {
		return func(yield func(Key, Entry) bool) {
			for _, key := range store.Keys() {
				if kept, _ := store.Peek(key); kept.storedAt > since && !yield(key, kept.Entry) {
					return
				}
			}
		}
	}
	s.Holds = append(s.Holds, storedSince(math.MinInt64))
	s.Local = &LocalTier{
		Size: int64(l.Size), TTL: l.TTL, Invalidated: l.Invalidation != "none",
		Fresh:   func(now time.Duration) iter.Seq2[Key, Entry] { return storedSince(now - l.TTL) },
		Preload: func(c *Call, age time.Duration) { store.Add(localKey(c.Key), LocalEntry{c.Answer, -age}) },
	}
}

func (t *localTier) serve(c *Call) error {
	if c.Cold {
		return t.read(c)
	}
	memory, key := t.memory.Use(c), localKey(c.Key)
	kept, found := memory.store.Get(key)
	age := c.Now() - kept.storedAt
	if !found || age >= t.TTL {
		return t.fetch(c)
	}
	if t.RefreshAfter > 0 && age >= t.RefreshAfter && memory.fetching[key].readers == 0 {
		_ = c.Go(t.refresh) // if the backlog is full, a later read will ask again
	}
	c.Answer = kept.Entry
	c.Facts |= Hit | LocalHit
	return nil
}

// The race that the guard prevents:
//
//	reader  GET v1 ──────────────────── keep v1 locally, for its whole TTL
//	writer          commit v2, DEL, PUBLISH
func (t *localTier) fetch(c *Call) error {
	memory, key := t.memory.Use(c), localKey(c.Key)
	before, clears := memory.fetching[key], memory.clears
	memory.fetching[key] = fetch{before.readers + 1, before.invalidations}

	err := t.read(c)

	memory = t.memory.Use(c)
	after := memory.fetching[key]
	if memory.fetching[key] = (fetch{after.readers - 1, after.invalidations}); after.readers == 1 {
		delete(memory.fetching, key)
	}
	overtaken := t.GuardFills && (after.invalidations != before.invalidations || memory.clears != clears)
	// Redis tracks only what was read from it.
	untracked := t.Invalidation == "tracking" && !c.Facts.Has(Hit)
	switch {
	case err != nil || overtaken || c.Answer.Marked:
	case c.Answer.Null || untracked:
		memory.store.Remove(key)
	default:
		memory.store.Add(key, LocalEntry{c.Answer, c.Now()})
	}
	return err
}

func (t *localTier) tell(next Step) Step {
	drop := func(c *Call) error {
		t.forget(c, c.Key)
		if t.Invalidation != "pubsub" {
			return nil
		}
		return c.Cache.Publish(Notice{Channel: channelLocal, Key: c.Key})
	}
	if t.Order == "local-first" {
		next, drop = drop, next
	}
	return func(c *Call) error { return cmp.Or(next(c), drop(c)) }
}

func (t *localTier) forget(c *Call, key Key) {
	memory, key := t.memory.Use(c), localKey(key)
	memory.store.Remove(key)
	if f, ok := memory.fetching[key]; ok {
		memory.fetching[key] = fetch{f.readers, f.invalidations + 1}
	}
}

func (t *localTier) hear(c *Call, n Notice) {
	switch {
	case n.Channel == channelLocal || n.Channel == ChannelTracking:
		t.forget(c, n.Key)
	case n.Channel == ChannelFlushed || n.Channel == ChannelReconnected && t.ClearOnReconnect && t.Invalidation != "none":
		memory := t.memory.Use(c)
		memory.store.Purge()
		memory.clears++
	}
}
