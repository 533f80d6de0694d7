// Package fakeredis models a sharded Redis: the network, one thread a shard,
// bandwidth, expiry and eviction. Its Client is the strategies.Cache port.
package fakeredis

import (
	"iter"
	"math"
	"math/bits"
	"time"

	"example.com/cachelab/internal/memory"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Config is an experiment's [redis] table.
type Config struct {
	Shards        int           `key:"shards" min:"1" max:"1024" help:"servers, each with one thread"`
	Network       sim.Latency   `key:"network" help:"one way, between app and shard"`
	Service       time.Duration `key:"service" max:"1h" help:"the thread's time for a command, bytes aside"`
	ScriptService time.Duration `key:"script_service" follows:"service" max:"1h" help:"its time for a script: a lease's claim, a conditional fill, a release, a tombstone; by default as service"`
	Bandwidth     float64       `key:"bandwidth" unit:"bits/s" zero:"unlimited" min:"1Kbps" help:"of each shard"`
	MaxKeys       int64         `key:"max_keys" zero:"unlimited" min:"1" help:"over all shards, split evenly"`
	MaxMemory     int64         `key:"max_memory" unit:"bytes" zero:"unlimited" min:"1KB" help:"over all shards, split evenly"`
	Eviction      string        `key:"eviction" oneof:"allkeys-lru allkeys-lfu allkeys-lrm allkeys-random volatile-lru volatile-lfu volatile-lrm volatile-random volatile-ttl noeviction exact-lru" help:"Redis's maxmemory-policy, or the textbook LRU"`
}

// DefaultConfig returns one shard in the same data centre.
func DefaultConfig() Config {
	return Config{
		Shards:        1,
		Network:       sim.Latency{P50: 100 * time.Microsecond, P99: 300 * time.Microsecond},
		Service:       10 * time.Microsecond,
		ScriptService: 10 * time.Microsecond,
		Bandwidth:     10e9,
		Eviction:      "allkeys-lru",
	}
}

// What a command, a reply and a stored key take besides the value.
const (
	commandBytes = 48
	replyBytes   = 8
	keyBytes     = 100
)

// KeyBytes returns the memory that a key takes with a value of that size.
func KeyBytes(valueSize int64) int64 { return keyBytes + valueSize }

func (c Config) nanosPerByte() float64 {
	if c.Bandwidth == 0 {
		return 0
	}
	return 8e9 / c.Bandwidth
}

// GetCost returns a shard's time for a GET that finds a value of this size.
func (c Config) GetCost(valueSize int64) time.Duration {
	return c.Service + transfer(commandBytes+replyBytes+valueSize, c.nanosPerByte())
}

func transfer(bytes int64, nanosPerByte float64) time.Duration {
	return time.Duration(float64(bytes)*nanosPerByte + 0.5)
}

// Overflows reports whether so many keys, with so many bytes of values, are more than there is room for.
func (c Config) Overflows(keys, valueBytes float64) bool {
	return c.MaxKeys > 0 && keys > float64(c.MaxKeys) || c.MaxMemory > 0 && keys*keyBytes+valueBytes > float64(c.MaxMemory)
}

// Usage is what the servers did over some time, as INFO would tell it.
type Usage struct {
	Commands, Gets, Hits int64
	BytesIn, BytesOut    int64
	Evicted, Expired     int64
	MemoryPeak           int64
	Busy                 []time.Duration // by shard
}

// A Server is all the shards.
type Server struct {
	// MaxInFlight caps the commands under way; more are refused.
	MaxInFlight int
	// Timeout, unless zero, is how long a client waits for a reply.
	Timeout time.Duration
	// Subscribers counts those who hear what is published; Deliver gives one of them a notice.
	Subscribers int
	Deliver     func(subscriber int, n strategies.Notice)
	Uses        Uses
	// Watch, if set, is asked for a Watcher, or nil, as each command is sent.
	Watch func(sender Observer) Watcher

	kernel                 *sim.Kernel
	network                sim.Sampler
	service, scriptService time.Duration
	nanosPerByte           float64
	shards                 []shard
	commands               sim.Pool[command]
	store                  store
	expiry                 func()
	busy                   []time.Duration
	chance                 *sim.Stream // of faults
	notices                sim.Pool[notice]
	profile                profile
	vouchedHits            int64 // that aren't in the usage yet, but for their values' bytes
	prefetch

	remote   Remote
	claiming map[strategies.Token]*errand // those on their way to it
}

// New returns an empty server. Keys of ids 1 to rows get a faster index.
func New(k *sim.Kernel, config Config, rows, seed int64) *Server {
	s := &Server{
		MaxInFlight:   math.MaxInt,
		kernel:        k,
		network:       config.Network.Sampler(sim.NewStream(seed, "redis network")),
		service:       config.Service,
		scriptService: config.ScriptService,
		nanosPerByte:  config.nanosPerByte(),
		shards:        make([]shard, config.Shards),
		busy:          make([]time.Duration, config.Shards),
		store:         newStore(rows, sim.NewStream(seed, "redis sampling")),
	}
	for i := range s.shards {
		s.shards[i].keyspace = newKeyspace(&s.store, config, i)
	}
	s.commands.New, s.notices.New, s.store.changed = s.newCommand, s.newNotice, s.tellTrackers
	s.chance, s.profile = sim.NewStream(seed, "redis faults"), newProfile(seed)
	s.expiry = s.expireSome
	return s
}

// InFlight counts the commands under way.
func (s *Server) InFlight() int { return s.commands.InUse() }

type shard struct {
	keyspace
	Fault
	faulty    bool
	busyUntil time.Duration
	work      time.Duration // accepted and not yet reported as Usage
}

const hashSlots = 16384

// ShardOf returns the shard that holds a key.
func (s *Server) ShardOf(key strategies.Key) int {
	if len(s.shards) == 1 {
		return 0
	}
	return ShardOf(key, len(s.shards))
}

// ShardOf returns which of n shards holds a key.
func ShardOf(key strategies.Key, n int) int {
	hi, lo := bits.Mul64(uint64(key.ID)^0xa0761d6478bd642f, uint64(key.ID)<<16^uint64(key.Space)<<8^uint64(key.Part)^0xe7037ed1a0b428db)
	slot := int((hi ^ lo) % hashSlots)
	return (slot*n/hashSlots + int(key.Copy)) % n
}

// TakeUsage returns the usage since it was last called. Busy is valid until the next call.
func (s *Server) TakeUsage() Usage {
	for i := range s.shards {
		sh := &s.shards[i]
		ahead := max(0, sh.busyUntil-s.kernel.Now())
		s.busy[i], sh.work = sh.work-ahead, ahead
	}
	usage := s.store.usage
	usage.Busy = s.busy
	usage.addHits(s.vouchedHits)
	s.vouchedHits = 0
	s.store.usage = Usage{MemoryPeak: s.store.memory}
	return usage
}

// Reserve makes room for about so many keys at once. Growing by steps would double the peak of memory.
func (s *Server) Reserve(keys int64) {
	each := float64(keys) / float64(len(s.shards))
	for i := range s.shards {
		ks := &s.shards[i].keyspace
		if room := min(int64(each+6*math.Sqrt(each)), ks.maxKeys, ks.maxBytes/keyBytes); room > int64(cap(ks.slots)) {
			ks.slots = append(memory.Table[slot](0, room), ks.slots...)
		}
	}
}

// Preload stores an entry, if there is room, as if it had been filled at filledAt
// and last used at usedAt. Both may be before zero. Preload the most recently used first.
func (s *Server) Preload(key strategies.Key, put strategies.Put, filledAt, usedAt time.Duration, readsPerSecond float64) {
	ks := &s.shards[s.ShardOf(key)].keyspace
	if put.TTL > 0 && expiryOf(filledAt, put.TTL) <= 0 || ks.lacksRoom(nowhere, int64(put.Entry.Size)) {
		return
	}
	ks.put(key, put, filledAt).use = ks.policy.backdated(filledAt, usedAt, readsPerSecond)
	s.profile.noteSize(key, int64(put.Entry.Size))
	if at := int32(len(ks.slots) - 1); ks.policy.order == exactLRU {
		ks.unlink(at)
		ks.slots[at].older, ks.slots[at].newer = nowhere, ks.oldest
		ks.relink(at)
	}
}

// Peek returns a key's entry without using it, and false if there is none.
func (s *Server) Peek(key strategies.Key) (strategies.Entry, bool) {
	at := s.store.position(key)
	if at == nowhere {
		return strategies.Entry{}, false
	}
	entry := s.shards[s.ShardOf(key)].slots[at].entry
	return entry, entry.Has
}

// Cached yields the row entries that a GET would find now.
func (s *Server) Cached() iter.Seq2[strategies.Key, strategies.Entry] {
	return func(yield func(strategies.Key, strategies.Entry) bool) {
		for i := range s.shards {
			for j := range s.shards[i].slots {
				slot := &s.shards[i].slots[j]
				if slot.entry.Has && slot.expiresAt > s.kernel.Now() && !yield(slot.key(), slot.entry) {
					return
				}
			}
		}
	}
}

// InTransit yields the entries in commands and replies, and some that were.
func (s *Server) InTransit() iter.Seq2[strategies.Key, strategies.Entry] {
	return func(yield func(strategies.Key, strategies.Entry) bool) {
		for _, c := range s.commands.All() {
			if !yield(c.Key, c.Put.Entry) || !yield(c.Key, c.Entry) {
				return
			}
		}
	}
}
