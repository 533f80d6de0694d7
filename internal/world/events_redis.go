package world

import (
	"cmp"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/strategies"
)

// OnShards is for events that can be confined to one shard.
type OnShards struct {
	Shard *int `key:"shard" zero:"all" help:"one shard, counting from 0"`
}

// Check implements EventSettings.
func (o OnShards) Check(c *Config) (string, error) {
	return checkIndex("shard", o.Shard, c.Redis.Shards, "redis.shards")
}

func (o OnShards) covers(shard int) bool { return o.Shard == nil || *o.Shard == shard }

func (o OnShards) each(f *faults, change func(*fakeredis.Fault)) {
	for shard := range f.redis {
		if o.covers(shard) {
			change(&f.redis[shard])
		}
	}
}

type flush struct {
	EventCommon
	OnShards
	Share float64 `key:"share" max:"1" help:"of the keys, picked at random"`
}

func (e *flush) Check(c *Config) (string, error) { return e.OnShards.Check(c) }

func (e *flush) schedule(w *world) {
	w.at(e.At, func() {
		for shard := range w.config.Redis.Shards {
			if e.covers(shard) {
				w.keys.Flush(shard, e.Share)
			}
		}
	})
}

type redisDown struct {
	Lasting
	OnShards
	Mode        string        `key:"mode" oneof:"refuse hang" help:"a command fails at once, or when the event ends; the data survives either"`
	Resubscribe time.Duration `key:"resubscribe" help:"after it, how long instances still hear no messages"`
}

func (e *redisDown) impose(f *faults, until time.Duration) {
	e.each(f, func(shard *fakeredis.Fault) {
		if shard.Down = true; e.Mode == "hang" {
			shard.HangsUntil = max(shard.HangsUntil, until)
		}
	})
}

func (e *redisDown) schedule(w *world) { w.disconnect(e, e.OnShards, e.Resubscribe) }

// disconnect cuts the instances off from some shards' messages for an event and a while after.
func (w *world) disconnect(e EventSettings, shards OnShards, resubscribe time.Duration) {
	at, until := e.Span(w.config)
	gap := &loseMessages{Lasting{EventCommon{At: at}, until + resubscribe}, shards, 1}
	w.conditions = append(w.conditions, gap)
	w.at(gap.Until, func() {
		for _, in := range w.instances {
			w.notify(in, strategies.Notice{Channel: strategies.ChannelReconnected})
		}
	})
}

type redisSlow struct {
	Lasting
	OnShards
	Factor float64       `key:"factor" min:"1" max:"1e6" help:"by which service and network times grow"`
	Delay  time.Duration `key:"delay" max:"1h" help:"added to each round trip as well"`
}

func (e *redisSlow) impose(f *faults, _ time.Duration) {
	e.each(f, func(shard *fakeredis.Fault) {
		shard.Slowdown, shard.Delay = cmp.Or(shard.Slowdown, 1)*e.Factor, shard.Delay+e.Delay
	})
}

type failover struct {
	Brief
	Shard       int           `key:"shard" help:"counting from 0"`
	Lag         time.Duration `key:"lag" help:"the commands of this long before it are lost, deletes included"`
	Resubscribe time.Duration `key:"resubscribe" help:"after it, how long instances still hear no messages"`
}

func (e *failover) Check(c *Config) (string, error) { return OnShards{&e.Shard}.Check(c) }

func (e *failover) impose(f *faults, _ time.Duration) { f.redis[e.Shard].Down = true }

func (e *failover) schedule(w *world) {
	var promote func()
	w.at(e.At-e.Lag, func() { promote = w.keys.Snapshot(e.Shard) })
	w.at(e.At, func() { promote() })
	w.disconnect(e, OnShards{&e.Shard}, e.Resubscribe)
}

type loseDeletes struct {
	Lasting
	OnShards
	Share float64 `key:"share" max:"1" help:"of the deletes"`
}

func (e *loseDeletes) impose(f *faults, _ time.Duration) {
	e.each(f, func(shard *fakeredis.Fault) { shard.LostDeletes = either(shard.LostDeletes, e.Share) })
}

type loseMessages struct {
	Lasting
	OnShards
	Share float64 `key:"share" max:"1" help:"of the messages to each instance, which is not told"`
}

func (e *loseMessages) impose(f *faults, _ time.Duration) {
	e.each(f, func(shard *fakeredis.Fault) { shard.LostNotices = either(shard.LostNotices, e.Share) })
}
