package experiment

import (
	"slices"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// A Point is one combination of swept values.
type Point struct {
	Values     []*schema.Node // by axis
	Config     *world.Config
	Strategies []*Strategy

	header Header
	root   *schema.Node // the file as it stands at this point
}

// WorkloadNames lists the point's workloads.
func (p *Point) WorkloadNames() []string {
	return namesOf(p.Config.Workloads, func(w world.Workload) string { return w.Base().Name })
}

// StrategyNames lists the point's strategies, which are the same at every point.
func (p *Point) StrategyNames() []string {
	return namesOf(p.Strategies, func(s *Strategy) string { return s.Name })
}

func (p *Point) eventNames() []string {
	return namesOf(p.Config.Events, func(e world.Event) string { return e.Base().Name })
}

// Steady reports whether the point has no events, and traffic that is the same throughout.
func (p *Point) Steady() bool {
	c := p.Config
	return len(c.Events) == 0 && !slices.ContainsFunc(c.Workloads, func(w world.Workload) bool {
		synthetic, ok := w.Settings.(workloads.Synthetic)
		return !ok || w.Kind.CachesAll || synthetic.Timing().Shape != "steady" || w.Base().From > 0 || w.Base().End(c.Duration) < c.Duration
	})
}

// Setup returns what the point's first strategy tells its mechanisms.
func (p *Point) Setup() strategies.Setup { return p.Strategies[0].setup(p.Config) }

// Work counts the requests of one seed under every strategy, and the keys to set up, which cost about as much each.
func (p *Point) Work() (sum float64) {
	for _, s := range p.Strategies {
		sum += p.Config.Requests() + float64(p.Config.Data.Rows+p.Config.SpareRows())*float64(s.KeysPerRow())
	}
	return sum
}

// TracePaths lists the files that the point replays.
func (p *Point) TracePaths() (paths []string) {
	for _, w := range p.Config.Workloads {
		if trace, ok := w.Settings.(*workloads.Trace); ok {
			paths = append(paths, trace.Path)
		}
	}
	return paths
}
