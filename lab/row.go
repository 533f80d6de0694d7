package lab

import (
	"encoding/json"
	"math"
	"slices"
	"sync"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/results"
)

// A row gathers the seeds of one strategy at one sweep point. What it holds at
// the end doesn't depend on the order in which they finish.
type row struct {
	point    *experiment.Point
	strategy *experiment.Strategy
	params   results.Params
	// scopes has the summary's first.
	scopes []metrics.Scope

	mutex            sync.Mutex
	seeds            [][]reading // by seed, then scope
	detail           results.Detail
	hotKeys, bigKeys []world.NamedKey
}

func newRows(plan *experiment.Experiment) (rows []*row) {
	for _, p := range plan.Points {
		params := results.Params{}
		for a, axis := range plan.Axes {
			params[axis.Path] = json.RawMessage(p.Values[a].JSON())
		}
		for _, s := range p.Strategies {
			rows = append(rows, &row{
				point: p, strategy: s, params: params, scopes: scopesOf(plan, p, s.Name), seeds: make([][]reading, plan.Seeds),
				detail: results.Detail{
					Duration: p.Config.Duration, Warmup: p.Config.Warmup, Marks: marksOf(p.Config), FirstSeed: plan.Seed,
					Timelines: make([]metrics.Timeline, plan.Seeds), Latency: metrics.NewPacked(), StaleAge: metrics.NewPacked(),
				},
			})
		}
	}
	return rows
}

// workloadScopes returns none if they would repeat the summary.
func workloadScopes(p *experiment.Point) (scopes []metrics.Scope) {
	if all := p.Config.Workloads; len(all) > 1 || all[0].Kind.Hostile {
		for i := range all {
			scopes = append(scopes, p.Scope())
			scopes[i].Workload = i
		}
	}
	return scopes
}

func scopesOf(plan *experiment.Experiment, p *experiment.Point, strategy string) []metrics.Scope {
	scopes := append([]metrics.Scope{p.Scope()}, workloadScopes(p)...)
	for _, x := range plan.Expectations {
		if x.Covers(p) && (x.Judges(strategy) || x.RelativeTo == strategy) && !slices.Contains(scopes, x.Scope(p)) {
			scopes = append(scopes, x.Scope(p))
		}
	}
	return scopes
}

func marksOf(c *world.Config) (marks []results.Mark) {
	for _, e := range c.Events {
		at, until := e.Span(c)
		marks = append(marks, results.Mark{Name: e.Base().Name, At: at, Until: until})
	}
	for _, w := range c.Workloads {
		if base := w.Base(); base.From > 0 || base.End(c.Duration) < c.Duration {
			marks = append(marks, results.Mark{Name: base.Name, At: base.From, Until: base.End(c.Duration)})
		}
	}
	return marks
}

// stat summarises the m-th metric of the catalog. It also reports whether a seed gave "never".
func (r *row) stat(scope metrics.Scope, m int) (stat *results.Stat, never bool) {
	at, metric := slices.Index(r.scopes, scope), metrics.Catalog[m]
	values, cutShort := make([]float64, len(r.seeds)), false
	for seed, readings := range r.seeds {
		values[seed], cutShort = readings[at].Values[m], cutShort || readings[at].CutShort
	}
	if stat = results.NewStat(metric, values); stat != nil {
		stat.AtLeast = cutShort && metric.Is(metrics.OfStale) && metric.Is(metrics.Peak)
	}
	return stat, slices.Contains(values, math.Inf(1))
}

func (r *row) summary() results.Row {
	out := results.Row{Strategy: r.strategy.Name, Params: r.params, Metrics: results.Metrics{}, NoTimeout: r.point.Config.App.Timeout == 0}
	out.HottestKeys, out.BiggestKeys = []results.HotKey{}, []results.BigKey{}
	for _, k := range r.hotKeys {
		out.HottestKeys = append(out.HottestKeys, results.HotKey{Key: k.Name, Share: k.Value})
	}
	for _, k := range r.bigKeys {
		out.BiggestKeys = append(out.BiggestKeys, results.BigKey{Key: k.Name, Bytes: int64(k.Value)})
	}
	for m, metric := range metrics.Catalog {
		if !metric.Is(metrics.AfterEvent) || len(r.point.Config.Events) > 0 {
			stat, never := r.stat(r.point.Scope(), m)
			out.Metrics[metric.Name], out.NeverRecovers = stat, out.NeverRecovers || never
		}
	}
	for i, scope := range workloadScopes(r.point) {
		own := results.Metrics{}
		for m, metric := range metrics.Catalog {
			if !metric.Is(metrics.Shared) {
				own[metric.Name], _ = r.stat(scope, m)
			}
		}
		if out.Workloads == nil {
			out.Workloads = map[string]results.Metrics{}
		}
		out.Workloads[r.point.WorkloadNames()[i]] = own
	}
	out.BoundUnseen(len(r.seeds), r.detail.Duration-r.detail.Warmup)
	return out
}

func collect(plan *experiment.Experiment, rows []*row) *results.Results {
	out := &results.Results{
		TOML:   plan.TOML(),
		Format: results.Format, Experiment: plan.Name, Title: plan.Title, Seeds: plan.Seeds, FirstSeed: new(plan.Seed),
		Sweep: []string{}, Expectations: judgeAll(plan, rows),
	}
	for _, axis := range plan.Axes {
		out.Sweep = append(out.Sweep, axis.Path)
	}
	for _, r := range rows {
		out.Rows, out.Details = append(out.Rows, r.summary()), append(out.Details, r.detail)
	}
	out.SetBaseline(out.Rows[0].Strategy)
	return out
}
