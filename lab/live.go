package lab

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/exporter"
	"example.com/cachelab/internal/liveredis"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/results"
)

// LiveOptions change how a live run is watched.
type LiveOptions struct {
	// MetricsAddr, unless empty, is the HOST:PORT on which to serve /metrics for Prometheus while the run lasts.
	MetricsAddr string
	// Progress, if set, is told the share of the work that is done, several times a second.
	Progress func(done float64)
	// Say, if set, is told what the user should know before the run, or after one that has no results.
	Say func(text string)
	// BeforeCell, if set, is called while the run leaves the server idle. An error ends the run.
	BeforeCell func() error
}

// LiveDuration returns how long the cells take, one after another. Setting each up takes a little more.
func (e *Experiment) LiveDuration() (sum time.Duration) {
	for _, p := range e.plan.Points {
		sum += min(p.Config.Duration, (1<<62-sum)/time.Duration(e.Cells())) * time.Duration(len(p.Strategies)*e.plan.Seeds)
	}
	return sum
}

// RunLive runs every cell against the server, one at a time and by the wall clock, and removes the keys of each.
// What the server can't do or hold is an InputError, before the first cell. If the server
// fails later the run goes on, and its results are Troubled.
func (e *Experiment) RunLive(ctx context.Context, redis *Redis, options LiveOptions) (*results.Results, error) {
	for _, axis := range e.plan.Axes {
		if key, _, _ := strings.Cut(strings.ToLower(axis.Path), "."); key == "redis" {
			return nil, InputError{fmt.Errorf("a live run can't sweep `%s`, which the real server decides; pick one value with --set", axis.Path)}
		}
	}
	run := &liveRun{LiveOptions: options, server: redis.server, cells: e.Cells()}
	if options.MetricsAddr != "" {
		var err error
		if run.exporter, err = exporter.Listen(options.MetricsAddr); err != nil {
			return nil, fmt.Errorf("can't serve metrics: %w", err)
		}
		defer func() { _ = run.exporter.Close() }() // nothing is lost
		run.say("Metrics are at " + run.exporter.URL)
	}
	rows := newRows(e.plan)
	demands, err := e.rehearse(ctx, rows)
	if err == nil {
		err = run.admit(ctx, demands)
	}
	if err != nil {
		return nil, blameRefusal(err)
	}
	gathered := make([]liveRow, len(rows))
	// Seed by seed, so that a machine which drifts slows every strategy alike, and widens their intervals.
	cells := cellsOf(rows)
	slices.SortStableFunc(cells, func(a, b *cell) int { return a.seed - b.seed })
	for i, c := range cells {
		run.done = i
		if err := run.runCell(ctx, c, demands[c.number/e.plan.Seeds], &gathered[c.number/e.plan.Seeds]); err != nil {
			return nil, fmt.Errorf("%s: %w", c, err)
		}
	}
	out := collect(e.plan, rows)
	out.Live = &results.Live{Server: run.server.Name, Topology: run.server.Topology, Masters: run.server.Masters(), Atomics: run.server.Atomics(), Overridden: e.redisSettings()}
	for i := range gathered {
		out.Rows[i].Live = gathered[i].summary()
	}
	return out, nil
}

func (e *Experiment) redisSettings() (all []results.Setting) {
	defaults := schema.FieldsOf(new(fakeredis.DefaultConfig())).Encode()
	for _, m := range schema.FieldsOf(&e.plan.Points[0].Config.Redis).Encode().Members {
		all = append(all, results.Setting{Key: m.Key, Value: m.String(), Default: schema.Same(m.Node, defaults.Get(m.Key))})
	}
	return all
}

// rehearse simulates each row's first seed, to learn what it will ask of a server.
// No declaration could tell that of a user's own mechanism, or of an attack's nulls.
func (e *Experiment) rehearse(ctx context.Context, rows []*row) ([]liveredis.Demand, error) {
	demands := make([]liveredis.Demand, len(rows))
	cells := make([]*cell, len(rows))
	for i, r := range rows {
		point := *r.point
		point.Config = point.Config.OnRealRedis()
		point.Config.Redis.Network = fakeredis.DefaultConfig().Network
		cells[i] = &cell{row: &row{point: &point, strategy: r.strategy, scopes: r.scopes[:1], detail: r.detail}, number: i}
	}
	return demands, e.runCells(ctx, cells, RunOptions{}, func(m *measurement) error {
		c, timeline := rows[m.Cell].point.Config, metrics.TimelineOf(m.Window, m.Timeline)
		demands[m.Cell] = liveredis.Demand{
			Uses: m.Uses, Duration: c.Duration, Instances: c.App.Instances, Shards: c.Redis.Shards, MaxInFlight: c.App.MaxInFlight, Rewinds: c.LosesCommands(),
			PeakRate: slices.Max(timeline.Column("redis_qps")), Bytes: slices.Max(timeline.Column("redis_memory_peak")),
		}
		if at := slices.IndexFunc(m.BigKeys, func(k world.NamedKey) bool { return k.Name != "filter" }); at >= 0 {
			demands[m.Cell].LargestValue = m.BigKeys[at].Value
		}
		return nil
	})
}

type liveRun struct {
	LiveOptions
	server      *liveredis.Server
	exporter    *exporter.Exporter
	cells, done int
}

func (r *liveRun) say(text string) {
	if r.Say != nil {
		r.Say(text)
	}
}

func (r *liveRun) admit(ctx context.Context, demands []liveredis.Demand) error {
	if err := r.server.Fits(ctx, demands...); err != nil {
		return err
	}
	if err := r.server.Prepare(ctx); err != nil {
		return err
	}
	if err := r.server.Check(ctx, liveredis.Most(demands)); err != nil {
		return err
	}
	r.say(r.server.Footprint(ctx, demands...))
	return nil
}

func (r *liveRun) runCell(ctx context.Context, c *cell, demand liveredis.Demand, gathered *liveRow) error {
	if r.BeforeCell != nil {
		if err := r.BeforeCell(); err != nil {
			return err
		}
	}
	remote, err := r.server.NewCell(ctx, demand)
	if err != nil {
		return err
	}
	wc := world.Cell{Config: c.row.point.Config.OnRealRedis(), Strategy: c.row.strategy.Strategy, Seed: c.worldSeed(), Scopes: c.row.scopes, Real: remote}
	if remote.Arrived, remote.Waited = gathered.late.record, gathered.queued.record; r.exporter != nil {
		series := r.exporter.Series(c.row.strategy.Name, pointName(c.row.params))
		wc.Window, wc.Witness = series.Count, func(o world.Outcome) { series.Ended(o.Latency) }
		remote.Arrived = func(late time.Duration) {
			gathered.late.record(late)
			series.Arrived(late)
		}
	}
	if r.Progress != nil {
		remote.Tick = func(now time.Duration) {
			r.Progress((float64(r.done) + min(1, max(0, float64(now)/float64(demand.Duration)))) / float64(r.cells))
		}
	}
	measured, err := world.Run(wc)
	report := remote.Close()
	if err != nil {
		if report.Leftovers != "" {
			r.say(report.Leftovers)
		}
		return err
	}
	c.record(c.measure(measured))
	gathered.add(c, report)
	return nil
}

func pointName(params results.Params) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		parts = append(parts, key+"="+params.Text(key))
	}
	return strings.Join(parts, ",")
}
