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
		Needs: NeedsCache,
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
	Order            string        `key:"order" try:"" oneof:"redis-first local-first" help:"local-first lets an instance refill from the old value in Redis"`
	ClearOnReconnect bool          `key:"clear_on_reconnect" try:"" help:"empty the cache after a gap in which messages may have been lost"`
	GuardFills       bool          `key:"guard_fills" try:"" help:"drop a fill or refresh if an invalidation came since it began"`

	newStore func(size int) LocalStore
}

func (l *localSettings) Check(Setup) error {
	if l.RefreshAfter >= l.TTL {
		return errors.New("`refresh_after` must be shorter than its `ttl`, or no entry lives to be refreshed")
	}
	return nil
}

func (l *localSettings) Shrink() string {
	l.Size = min(l.Size, fewKeys)
	return ""
}

const channelLocal = "local-cache"

type localTier struct {
	*localSettings
	memory        *Memory[localMemory]
	read, refresh Step
	leave         func(*Call, uint64, error)
}

type localMemory struct {
	store LocalStore
	// fetching has the keys that are being read from below.
	fetching keyMap[fetch]
	// clock counts invalidations, and clearedAt is its value at the last that took everything.
	clock, clearedAt uint64
}

type fetch struct {
	readers       int
	invalidatedAt uint64
}

// localKey ignores the copy: all are one value here.
func localKey(k Key) Key { return Key{ID: k.ID, Space: k.Space, Part: k.Part} }

func (l *localSettings) Install(s *Stack) {
	store := l.newStore(l.Size)
	t := &localTier{localSettings: l, read: s.Read, memory: NewMemory(s, localMemory{store: store})}
	t.leave, t.refresh = t.keep, t.fetch
	// Hooks are much cheaper than a step, but only a step sees each part of a row that is pieced together.
	isPieced := func(c *Call) bool { return s.Split && c.Key.Space == SpaceRow && c.Change.Part == 0 }
	s.Enter = append(s.Enter, func(c *Call) bool {
		if c.Cold || isPieced(c) {
			return false
		}
		served := t.serve(c)
		if !served {
			c.Defer(t.leave, t.begin(c))
		}
		return served
	})
	if len(s.Parts) > 0 {
		s.Read = func(c *Call) error {
			switch {
			case c.Cold || !isPieced(c):
				return t.read(c)
			case t.serve(c):
				return nil
			}
			return t.fetch(c)
		}
	}
	s.WrapChanges(t.tell)
	s.Listen, s.Tracks = append(s.Listen, t.hear), l.Invalidation == "tracking"
	s.Spare = func(c *Call) bool { return t.spare(s, c) }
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
		Size: int64(l.Size), TTL: l.TTL, Invalidated: l.Invalidation != "none", Refreshes: l.RefreshAfter > 0,
		Fresh:   func(now time.Duration) iter.Seq2[Key, Entry] { return storedSince(now - l.TTL) },
		Preload: func(c *Call, age time.Duration) { store.Add(localKey(c.Key), LocalEntry{c.Answer, -age}) },
	}
}

// serve answers from the store, if it can.
func (t *localTier) serve(c *Call) bool {
	memory := t.memory.Use(c)
	kept, found := memory.store.Get(localKey(c.Key))
	age := c.Now() - kept.storedAt
	if !found || age >= t.TTL {
		return false
	}
	if t.RefreshAfter > 0 && age >= t.RefreshAfter && memory.fetching.find(localKey(c.Key)) == nil {
		_ = c.Go(t.refresh) // if the backlog is full, a later read will ask again
	}
	c.Answer = kept.Entry
	c.Facts |= Hit | LocalHit
	return true
}

func (t *localTier) spare(s *Stack, c *Call) bool {
	key, last, facts := localKey(c.Key), uint8(0), Hit|LocalHit
	if s.Split && key.Space == SpaceRow {
		key.Part, last = max(c.Change.Part, 1), cmp.Or(c.Change.Part, uint8(len(s.Parts)))
	}
	for c.Parts = c.Parts[:0]; key.Part <= last; key.Part++ {
		kept, found := t.memory.Use(c).store.Peek(key)
		if !found {
			return false
		}
		if c.Answer = kept.Entry; c.Now()-kept.storedAt >= t.TTL {
			facts = Spared
		}
		if last > 0 && c.Change.Part == 0 {
			c.Parts = append(c.Parts, kept.Version)
		}
	}
	c.Facts |= facts
	return true
}

func (t *localTier) fetch(c *Call) error {
	began := t.begin(c)
	err := t.read(c)
	t.keep(c, began, err)
	return err
}

func (t *localTier) begin(c *Call) (clock uint64) {
	memory := t.memory.Use(c)
	memory.fetching.add(localKey(c.Key)).readers++
	return memory.clock
}

// keep ends a fetch. The race that its guard prevents:
//
//	reader  GET v1 ──────────────────── keep v1 locally, for its whole TTL
//	writer          commit v2, DEL, PUBLISH
func (t *localTier) keep(c *Call, began uint64, err error) {
	memory := t.memory.Use(c)
	f := memory.fetching.add(localKey(c.Key))
	overtaken := t.GuardFills && max(f.invalidatedAt, memory.clearedAt) > began
	if f.readers--; f.readers == 0 {
		memory.fetching.remove(localKey(c.Key))
	}
	if memory.fetching.count == 0 {
		memory.clock, memory.clearedAt = 0, 0 // nobody compares with them, and the explorer finds more instances alike
	}
	// Redis tracks only what was read from it.
	untracked := t.Invalidation == "tracking" && !c.Facts.Has(Hit)
	switch {
	case err != nil || overtaken || c.Answer.Marked || c.Facts.Has(Degraded|Spared):
	case c.Answer.Null || untracked:
		memory.store.Remove(localKey(c.Key))
	default:
		memory.store.Add(localKey(c.Key), LocalEntry{c.Answer, c.Now()})
	}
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
	memory := t.memory.Use(c)
	memory.store.Remove(localKey(key))
	if f := memory.fetching.find(localKey(key)); f != nil {
		memory.clock++
		f.invalidatedAt = memory.clock
	}
}

func (t *localTier) hear(c *Call, n Notice) {
	switch {
	case n.Channel == channelLocal || n.Channel == ChannelTracking:
		t.forget(c, n.Key)
	case n.Channel == ChannelFlushed || n.Channel == ChannelReconnected && t.ClearOnReconnect && t.Invalidation != "none":
		memory := t.memory.Use(c)
		memory.store.Purge()
		memory.clock++
		memory.clearedAt = memory.clock
	}
}
