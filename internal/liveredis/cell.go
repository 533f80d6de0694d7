package liveredis

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/pace"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Demand is what one cell will ask of the server.
type Demand struct {
	fakeredis.Uses
	Duration time.Duration
	// Instances and Shards are the experiment's; events name the shards.
	Instances, Shards int
	// PeakRate is in commands a second, and Bytes is the most memory that its keys take.
	PeakRate, Bytes float64
	LargestValue    float64
	MaxInFlight     int
	// Rewinds means that a failover takes commands back, which can't be done to a module's filter.
	Rewinds bool
}

// grace is how long a key may outlast its run, if that is killed.
const grace = 10 * time.Minute

const leastConnections = 32

// connections returns how many commands may be on the wire at once.
func (s *Server) connections(d Demand) int {
	const headroom = 4
	return cmp.Or(s.address.connections, min(mostConnections, max(leastConnections, int(headroom*d.PeakRate*s.roundTrip.Seconds()))))
}

// getsInPipeline bounds the bytes of one pipeline's replies, which count towards the server's maxmemory.
func (d Demand) getsInPipeline() int {
	const mostGets, mostBytes = 64, 64 << 10
	return int(max(1, min(mostGets, mostBytes/max(1, d.LargestValue))))
}

// readers returns how many tracked connections each instance has to each master.
func (s *Server) readers(d Demand) int {
	if !d.Tracking {
		return 0
	}
	return max(2, s.connections(d)/d.Instances)
}

// A Cell is one run's use of the server. It is the world's RealRedis.
type Cell struct {
	// Tick is told the run's time now and then, and Arrived how late each request was let in.
	Tick    func(now time.Duration)
	Arrived func(late time.Duration)
	// Waited is told, on any goroutine, how long each command waited for a connection.
	Waited func(time.Duration)

	couriers
	stop   context.CancelFunc
	demand Demand
	model  *fakeredis.Server

	watch    watch
	setUpErr error
}

// NewCell returns a Cell, which must be closed. When ctx ends, so does its run.
func (s *Server) NewCell(ctx context.Context, d Demand) (*Cell, error) {
	s.sweep()
	pacer, err := pace.New()
	if err != nil {
		return nil, err
	}
	ignore := func(time.Duration) {}
	c := &Cell{Tick: ignore, Arrived: ignore, Waited: ignore, demand: d}
	c.port, c.pacer, c.jobs, c.gets = s.newPort(d.Duration+grace), pacer, make(chan job, d.MaxInFlight), make([]getQueue, len(s.tags))
	for i := range c.gets {
		c.gets[i].most = d.getsInPipeline()
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	if c.port.holds.Store(d.Holds); d.Rewinds {
		c.port.filters.inModule = modules{}
	}
	return c, nil
}

// Cache implements fakeredis.Remote. It is for setting up, which goes no further once the server has failed.
func (c *Cell) Cache() strategies.Cache {
	if c.ctx.Err() != nil || c.port.trouble.first != nil {
		return nil
	}
	return c.port
}

// Start implements world.RealRedis. If the server fails, the run goes on, and its commands fail too.
func (c *Cell) Start(k *sim.Kernel, model *fakeredis.Server, over func() bool) {
	s := c.port.server
	c.model, c.waited = model, c.Waited
	c.setUpErr = cmp.Or(c.port.trouble.first, s.eachMaster(c.ctx, func(master *redis.Client) error { return warm(c.ctx, master, s.connections(c.demand)) }))
	c.subscribeAll()
	zero := time.Now()
	if c.setUpErr == nil {
		zero, c.setUpErr = c.upload()
	}
	if c.demand.Tracking {
		c.setUpErr = cmp.Or(c.setUpErr, c.port.openLines(c.ctx))
	}
	for range s.connections(c.demand) {
		c.running.Go(c.work)
	}
	c.pacer.Over = over
	c.pacer.Tick = func(now time.Duration) error {
		c.Tick(now)
		return c.ctx.Err()
	}
	c.pacer.Drive(k, zero)
}

func (c *Cell) subscribeAll() {
	c.subscribers = make([]*subscriber, c.model.Subscribers)
	errs := make([]error, len(c.subscribers))
	var dialling sync.WaitGroup
	for i := range c.subscribers {
		dialling.Go(func() {
			c.subscribers[i], errs[i] = c.port.subscribe(c.ctx, c.port.server.readers(c.demand), func(n strategies.Notice) {
				c.pacer.Post(func() { c.model.Relay(i, n) })
			})
		})
	}
	dialling.Wait()
	c.setUpErr = cmp.Or(c.setUpErr, cmp.Or(errs...))
}

// LetIn implements world.RealRedis.
func (c *Cell) LetIn() { c.Arrived(c.Behind()) }

// Behind implements world.RealRedis.
func (c *Cell) Behind() time.Duration { return c.pacer.Behind() }

// Flush implements world.RealRedis, on this cell's keys alone.
func (c *Cell) Flush(shard int, share float64) {
	c.alone(func() error {
		return c.port.remove(c.port.ledger.pick(func(key strategies.Key) bool {
			return fakeredis.ShardOf(key, c.demand.Shards) == shard && rand.Float64() < share
		}))
	})
}

// Snapshot implements world.RealRedis.
func (c *Cell) Snapshot(shard int) (promote func()) {
	r := c.port.rewinds.begin(func(key strategies.Key) bool { return fakeredis.ShardOf(key, c.demand.Shards) == shard })
	return func() {
		c.port.rewinds.end(r)
		c.alone(func() error { return c.port.restore(r) })
	}
}

// Cached implements world.RealRedis, from what the cell has stored and seen.
func (c *Cell) Cached() iter.Seq2[strategies.Key, strategies.Entry] { return c.port.ledger.cached }

// A Report is what the server had to say of a cell.
type Report struct {
	// Counters has the growth of some of INFO's, over all masters. It is nil if they can't be had.
	Counters map[string]float64
	HotKeys  []HotKey
	// Filter says how one was held, if there was any.
	Filter string
	// Troubles tell what went wrong. Leftovers is the one about keys that are still on the server.
	Troubles  []string
	Leftovers string
}

// Close removes the cell's keys, whether or not its run came to an end.
func (c *Cell) Close() (r Report) {
	p := c.port
	c.stop()
	close(c.jobs)
	c.running.Wait()
	for _, s := range c.subscribers {
		s.running.Wait()
	}
	r.Counters, r.HotKeys = c.watch.end(p)
	if l := p.filters.layouts[strategies.FilterKey]; l != nil && l.mark == nil {
		r.Filter = l.name + ".*"
	} else if l != nil {
		r.Filter = "plain commands"
	}
	note := func(err error, what string) {
		if err != nil {
			r.Troubles = append(r.Troubles, fmt.Sprintf("%s (%v)", what, p.server.address.scrub(err)))
		}
	}
	note(c.setUpErr, "the cache of time zero could not be set up")
	note(p.trouble.first, fmt.Sprintf("%d commands or connections failed", p.trouble.commands))
	if err := p.removeAll(); err != nil {
		note(err, fmt.Sprintf("keys under %s could not be removed; unless a later try does, they expire within %s", p.prefix, p.longestTTL))
		p.server.unswept = append(p.server.unswept, p)
		r.Leftovers = r.Troubles[len(r.Troubles)-1]
	}
	_ = c.pacer.Close() // nothing is lost
	return r
}
