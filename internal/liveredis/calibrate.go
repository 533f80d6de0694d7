package liveredis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Trips            int
	TripP50, TripP99 time.Duration
	// ServiceFromCPU is false if INFO wouldn't tell the CPU time, which leaves only upper bounds.
	ServiceFromCPU bool
	// MemoryScale is the model's count of a key's bytes over the server's, and is already in MaxMemory.
	MemoryScale float64
}

const (
	burst            = 300 * time.Millisecond
	burstConnections = 16
	bigValue         = 256 << 10
)

// keys returns how many to read. A few would stay in the processors' caches, and be quicker than a real keyspace.
func (t Trial) keys() int64 { return max(4, min(10_000, 4<<20/t.ValueSize)) }

// Calibrate sends three short bursts as fast as they go, and then times GETs as a live run would send them.
func (s *Server) Calibrate(ctx context.Context, t Trial) (c Calibration, err error) {
	d := Demand{Duration: t.Duration, Shards: len(s.tags), PeakRate: t.Rate, MaxInFlight: 1 << 16, LargestValue: float64(t.ValueSize)}
	d.Bytes = float64(t.keys()*fakeredis.KeyBytes(t.ValueSize)) + float64(len(s.tags))*(1+burstConnections)*bigValue
	if err := s.Fits(ctx, d); err != nil {
		return c, err
	}
	if err := s.Check(ctx, d); err != nil {
		return c, err
	}
	c.Config = fakeredis.Config{Shards: len(s.tags), Eviction: fakeredis.DefaultConfig().Eviction}
	p := s.newPort(time.Minute)
	defer func() { _ = p.removeAll() }() // the keys expire
	each := c.measureThread(ctx, p, s.Check(ctx, Demand{Conditions: true}) == nil)
	c.measureMemory(ctx, p, t.ValueSize)
	if err := cmp.Or(ctx.Err(), p.trouble.first); err != nil {
		return c, s.cannot("calibration", err)
	}
	if most := 0.5 / (each + c.GetCost(t.ValueSize) - c.Service).Seconds(); t.Rate > most {
		return c, Refusal{fmt.Errorf("at that rate and size GETs would queue, and the wait would pass for the network's; keep --rate under %.0f, half of what was reached", most)}
	}
	trips, err := s.timeTrips(ctx, d, t)
	if err != nil {
		return c, err
	}
	c.Trips, c.TripP50, c.TripP99 = len(trips), time.Duration(stat.Quantile(0.5, stat.Empirical, trips, nil)), time.Duration(stat.Quantile(0.99, stat.Empirical, trips, nil))
	c.Service = min(c.Service, c.TripP50/2)
	c.Network = oneWay(c.TripP50-c.GetCost(t.ValueSize), c.TripP99-c.GetCost(t.ValueSize))
	return c, nil
}

// unobserved is the Observer of a client that keeps its own time.
type unobserved struct{}

func (unobserved) MaySend() error                    { return nil }
func (unobserved) CommandEnded(time.Duration, error) {}
func (unobserved) Overflowed()                       {}

// timeTrips returns nanoseconds, in order, from when each GET was really sent until its caller ran again.
func (s *Server) timeTrips(ctx context.Context, d Demand, t Trial) (trips []float64, err error) {
	cell, err := s.NewCell(ctx, d)
	if err != nil {
		return nil, err
	}
	k := sim.New()
	model, stream := fakeredis.New(k, fakeredis.Config{Shards: d.Shards}, t.keys(), 1), sim.NewStream(1, "calibration")
	for id := range t.keys() {
		model.Preload(strategies.Key{ID: id + 1}, sized(t.ValueSize), 0, 0, 0)
	}
	model.RelayTo(cell)
	var arrival func()
	arrival = func() {
		k.Go(func(p *sim.Proc) {
			sent := time.Now()
			_, _ = model.NewClient(p, unobserved{}).Get(strategies.Key{ID: 1 + stream.Int64N(t.keys())}) // the cell's report has any error
			trips = append(trips, float64(time.Since(sent)))
		})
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
	slices.Sort(trips)
	return trips, err
}

func sized(bytes int64) strategies.Put {
	return strategies.Put{Entry: strategies.Entry{Has: true, Version: 1, Size: uint32(bytes)}}
}

// flood sends a command as fast as it will go, and returns how many went and the time for each.
func flood(send func() error) (sent float64, each time.Duration) {
	var count atomic.Int64
	var senders sync.WaitGroup
	began := time.Now()
	for range burstConnections {
		senders.Go(func() {
			for count.Add(1); send() == nil && time.Since(began) < burst; {
				count.Add(1)
			}
		})
	}
	senders.Wait()
	return float64(count.Load()), time.Since(began) / time.Duration(count.Load())
}

// floodCPU returns the server's own count of its time for each command of a flood, if it will tell, since this machine
// may be the slower of the two. INFO counts each as so many commands; any more are other clients', taken to cost usual.
func (p *port) floodCPU(ctx context.Context, master int, counted float64, usual time.Duration, send func() error) (cpuEach, each time.Duration, told bool) {
	before := p.server.infos(ctx)
	sent, each := flood(send)
	after := p.server.infos(ctx)
	if before == nil || after == nil {
		return each, each, false
	}
	grown := func(name string) float64 { return after[master].numbers[name] - before[master].numbers[name] }
	cpu := float64(time.Second) * cmp.Or(grown("used_cpu_user_main_thread")+grown("used_cpu_sys_main_thread"), grown("used_cpu_user")+grown("used_cpu_sys"))
	others := max(0, grown("total_commands_processed")-counted*sent)
	switch {
	case cpu <= 0:
		return each, each, false
	case usual == 0:
		return min(each, time.Duration(cpu/(sent+others))), each, true
	}
	return min(each, max(usual, time.Duration((cpu-others*float64(usual))/sent))), each, true
}

// measureThread returns the time for each small GET in a flood. It leaves errors to the port, which keeps the first.
func (c *Calibration) measureThread(ctx context.Context, p *port, scripts bool) (smallGet time.Duration) {
	key := strategies.Key{ID: 1}
	get := func() error { return p.check(p.server.client.Get(ctx, p.of(key)).Err()) }
	small := sized(1)
	_, _ = p.Put(key, small)
	c.Service, smallGet, c.ServiceFromCPU = p.floodCPU(ctx, p.master(key), 1, 0, get)
	if c.ScriptService, small.IfNewer = c.Service, true; scripts {
		const commandsInFill = 3 // the script, its GET and its SET
		c.ScriptService, _, _ = p.floodCPU(ctx, p.master(key), commandsInFill, c.Service, func() error {
			_, err := p.Put(key, small)
			return cmp.Or(err, ctx.Err())
		})
	}
	_, _ = p.Put(key, sized(bigValue))
	_, each := flood(get)
	c.Bandwidth = 8 * bigValue / max(each-c.Service, time.Microsecond).Seconds()
	return smallGet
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
