package liveredis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// A Trial says how to measure a server.
type Trial struct {
	// Rate is the GETs a second at which round trips are timed, for Duration, on values of ValueSize.
	Rate      float64
	Duration  time.Duration
	ValueSize int64
}

// A Calibration is the model of a server, with what it rests on.
type Calibration struct {
	fakeredis.Config
	Trips               int
	TripP50, TripP99    time.Duration
	ServiceIsUpperBound bool // because INFO wouldn't tell the server's CPU time
	// MemoryScale is the model's count of a key's bytes over the server's, and is already in MaxMemory.
	MemoryScale float64
}

const (
	burst            = 400 * time.Millisecond
	burstConnections = 16
	bigValue         = 256 << 10
	keysTimed        = 16
)

// Calibrate times GETs as a live run would send them, and then sends two short bursts as fast as they go.
func (s *Server) Calibrate(ctx context.Context, t Trial) (c Calibration, err error) {
	d := Demand{Duration: t.Duration, Shards: len(s.tags), PeakRate: t.Rate, MaxInFlight: 1 << 16, Bytes: keysTimed*float64(t.ValueSize) + bigValue}
	if err := cmp.Or(s.Fits(ctx, d), s.Check(ctx, d)); err != nil {
		return c, err
	}
	c.Config = fakeredis.Config{Shards: len(s.tags), Eviction: fakeredis.DefaultConfig().Eviction}
	trips, err := s.timeTrips(ctx, d, t)
	if err != nil {
		return c, err
	}
	p := s.newPort(time.Minute)
	defer func() { _ = p.removeAll() }() // the keys expire
	c.measureThread(ctx, p)
	c.measureMemory(ctx, p, t.ValueSize)
	if err := cmp.Or(ctx.Err(), p.trouble.first); err != nil {
		return c, s.cannot("calibration", err)
	}
	slices.Sort(trips)
	c.Trips, c.TripP50, c.TripP99 = len(trips), time.Duration(stat.Quantile(0.5, stat.Empirical, trips, nil)), time.Duration(stat.Quantile(0.99, stat.Empirical, trips, nil))
	c.Service = min(c.Service, c.TripP50/2)
	c.Network = oneWay(c.TripP50-c.GetCost(t.ValueSize), c.TripP99-c.GetCost(t.ValueSize))
	return c, nil
}

// A stopwatch is the Observer that keeps the times of commands, in nanoseconds.
type stopwatch []float64

func (*stopwatch) MaySend() error { return nil }
func (*stopwatch) Overflowed()    {}

func (s *stopwatch) CommandEnded(waited time.Duration, _ error) { *s = append(*s, float64(waited)) }

func (s *Server) timeTrips(ctx context.Context, d Demand, t Trial) (trips stopwatch, err error) {
	cell, err := s.NewCell(ctx, d)
	if err != nil {
		return nil, err
	}
	k := sim.New()
	model, stream := fakeredis.New(k, fakeredis.Config{Shards: d.Shards}, keysTimed, 1), sim.NewStream(1, "calibration")
	for id := range int64(keysTimed) {
		model.Preload(strategies.Key{ID: id + 1}, sized(t.ValueSize), 0, 0, 0)
	}
	model.RelayTo(cell)
	var idle []*sim.Proc
	arrival := new(sim.Event)
	arrival.Fire = func() {
		if len(idle) == 0 {
			var client *fakeredis.Client
			var p *sim.Proc
			p = k.NewProc(func() {
				_, _ = client.Get(strategies.Key{ID: 1 + stream.Int64N(keysTimed)}) // the cell's report has any error
				idle = append(idle, p)
			})
			client, idle = model.NewClient(p, &trips), append(idle, p)
		}
		idle[len(idle)-1].Start()
		idle = idle[:len(idle)-1]
		if next := k.Now() + time.Duration(stream.ExpFloat64()/t.Rate*float64(time.Second)); next < t.Duration {
			k.At(next, arrival)
		}
	}
	k.At(0, arrival)
	cell.Start(k, model, func() bool { return false })
	err = k.Run()
	if report := cell.Close(); err == nil && len(report.Troubles) > 0 {
		err = errors.New("the server failed while it was measured: " + report.Troubles[0])
	}
	return trips, err
}

func sized(bytes int64) strategies.Put {
	return strategies.Put{Entry: strategies.Entry{Has: true, Version: 1, Size: uint32(bytes)}}
}

// flood returns the time that each GET of a value took when they were sent as fast as they would go.
func (p *port) flood(ctx context.Context, key strategies.Key, bytes int64) time.Duration {
	_, _ = p.Put(key, sized(bytes)) // the port keeps the first error
	var gets atomic.Int64
	var senders sync.WaitGroup
	began := time.Now()
	for range burstConnections {
		senders.Go(func() {
			for gets.Add(1); p.check(p.server.client.Get(ctx, p.of(key)).Err()) == nil && time.Since(began) < burst; {
				gets.Add(1)
			}
		})
	}
	senders.Wait()
	return time.Since(began) / time.Duration(gets.Load())
}

// measureThread prefers the server's own count of CPU time, since this machine may be the slower of the two.
func (c *Calibration) measureThread(ctx context.Context, p *port) {
	key := strategies.Key{ID: 1}
	before := p.server.infos(ctx)
	each := p.flood(ctx, key, 1)
	after := p.server.infos(ctx)
	c.Service, c.ServiceIsUpperBound = each, true
	if before != nil && after != nil {
		grown := func(name string) float64 {
			return after[p.master(key)].numbers[name] - before[p.master(key)].numbers[name]
		}
		cpu := cmp.Or(grown("used_cpu_user_main_thread")+grown("used_cpu_sys_main_thread"), grown("used_cpu_user")+grown("used_cpu_sys"))
		if commands := grown("total_commands_processed"); cpu > 0 && commands > 0 {
			c.Service, c.ServiceIsUpperBound = min(each, time.Duration(cpu/commands*float64(time.Second))), false
		}
	}
	c.Bandwidth = 8 * bigValue / max(p.flood(ctx, key, bigValue)-c.Service, time.Microsecond).Seconds()
}

// measureMemory gives the model as much room as holds the same number of keys.
func (c *Calibration) measureMemory(ctx context.Context, p *port, valueSize int64) {
	free := 0.0
	for _, info := range p.server.infos(ctx) {
		if info.numbers["maxmemory"] == 0 {
			return
		}
		free, c.Eviction = free+max(0, info.numbers["maxmemory"]-info.numbers["used_memory"]), cmp.Or(info.policy, c.Eviction)
	}
	const expiryBytes = 40 // which MEMORY USAGE leaves out
	key := strategies.Key{ID: 1}
	_, _ = p.Put(key, sized(valueSize))
	if c.MemoryScale = 1; free > 0 {
		if usage := p.server.client.MemoryUsage(ctx, p.of(key)).Val(); usage > 0 {
			c.MemoryScale = float64(fakeredis.KeyBytes(valueSize)) / float64(usage+expiryBytes)
		}
		c.MaxMemory = max(1<<10, int64(free*c.MemoryScale))
	}
}

// oneWay finds the lognormal of which two draws add up to those percentiles.
func oneWay(p50, p99 time.Duration) sim.Latency {
	const unit, draws = float64(time.Millisecond), 20_000
	p50 = max(p50, time.Microsecond)
	sums := make([]float64, draws)
	low, high, median := 1.0, 1e4, 0.0
	for high > 1.005*low {
		spread := math.Sqrt(low * high)
		sampler := sim.Latency{P50: time.Duration(unit), P99: time.Duration(spread * unit)}.Sampler(sim.NewStream(1, "fit"))
		for i := range sums {
			sums[i] = float64(sampler.Draw() + sampler.Draw())
		}
		slices.Sort(sums)
		if median = sums[draws/2]; sums[draws*99/100]/median > float64(p99)/float64(p50) {
			high = spread
		} else {
			low = spread
		}
	}
	own := float64(p50) * unit / median
	return sim.Latency{P50: time.Duration(own), P99: time.Duration(own * low)}
}
