package world

import (
	"iter"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A keyStore is where the cache's keys are: the simulated shards, or a real server.
type keyStore interface {
	Flush(shard int, share float64)
	Snapshot(shard int) (promote func())
	Cached() iter.Seq2[strategies.Key, strategies.Entry]
}

// A RealRedis takes the simulated shards' place at time zero.
type RealRedis interface {
	fakeredis.Remote
	keyStore
	// Start copies the model's entries to the server, and from then on paces the
	// kernel by the wall clock. Once over is true, nothing is worth waiting for.
	Start(k *sim.Kernel, model *fakeredis.Server, over func() bool)
	// Behind returns how far the wall clock is ahead of the kernel's.
	Behind() time.Duration
	// LetIn is called as each request arrives.
	LetIn()
}

// OnRealRedis returns the configuration without what a real server decides for itself.
// The shards remain, since events name them.
func (c Config) OnRealRedis() *Config {
	c.Redis = fakeredis.Config{Shards: c.Redis.Shards}
	return &c
}

// LosesCommands reports whether some event takes back commands that Redis had accepted.
func (c *Config) LosesCommands() bool {
	for _, e := range c.Events {
		if f, ok := e.EventSettings.(*failover); ok && f.Lag > 0 {
			return true
		}
	}
	return false
}

func (w *world) startRedis() {
	if w.Real == nil {
		w.redis.StartActiveExpiry()
		return
	}
	w.Real.Start(w.kernel, w.redis, func() bool { return w.ended && w.requests == 0 })
}
