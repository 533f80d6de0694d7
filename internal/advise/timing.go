package advise

import (
	"slices"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/workloads"
)

// After the warm-up, a screen keeps at least this much time, this much of each stretch, and this many requests.
const (
	leastScreen         = 10 * time.Second
	leastStretch        = 5 * time.Second
	leastScreenRequests = 200_000
)

// timing returns how a stage moves the file's times, and how long its world goes on after the last request.
func (s *Search) timing(stage results.Stage) (_ experiment.Clock, tail time.Duration) {
	unchanged := func(_ *experiment.Point, at time.Duration) time.Duration { return at }
	switch stage {
	case results.StageSeeds:
		return unchanged, 0
	case results.StageFresh:
		return unchanged, s.objective.tail
	default:
		return s.screenClock, s.objective.tail
	}
}

// screenClock shortens every stretch after the warm-up alike, so an attack or a spike keeps its rate and its share of the run.
func (s *Search) screenClock(p *experiment.Point, at time.Duration) time.Duration {
	c := p.Config
	if at <= c.Warmup || !s.canShorten(p) {
		return at
	}
	share := max(leastScreen.Seconds()/(c.Duration-c.Warmup).Seconds(), leastStretch.Seconds()/s.shortestStretch(p).Seconds(), leastScreenRequests/c.Requests())
	if share >= 1 {
		return at
	}
	return c.Warmup + time.Duration(share*float64(at-c.Warmup)).Round(time.Millisecond)
}

// canShorten is false if anything takes a time of its own, such as a recovery, or if the objective counts a total.
func (s *Search) canShorten(p *experiment.Point) bool {
	for _, w := range p.Config.Workloads {
		synthetic, ok := w.Settings.(workloads.Synthetic)
		if hot, isHot := w.Settings.(*workloads.HotKey); !ok || w.Kind.CachesAll || synthetic.Timing().Shape == "cycle" || isHot && hot.MoveEvery > 0 {
			return false
		}
	}
	return len(p.Config.Events) == 0 && p.Config.Data.Start != "cold" && !slices.ContainsFunc(s.objective.all, func(x *experiment.Expectation) bool {
		m := metrics.Catalog[metrics.Find(x.Metric)]
		isTotal := (m.Unit == metrics.Count || m.Unit == metrics.Bytes) && !m.Is(metrics.Peak) && x.RelativeTo == ""
		return isTotal && (x.Min != nil || *x.Max > 0)
	})
}

// shortestStretch returns the least time between two changes of the traffic, or of what is judged, after the warm-up.
func (s *Search) shortestStretch(p *experiment.Point) time.Duration {
	c := p.Config
	edges := []time.Duration{c.Warmup, c.Duration}
	for _, w := range c.Workloads {
		edges = append(edges, w.Base().From, w.Base().Until)
		if synthetic, ok := w.Settings.(workloads.Synthetic); ok {
			edges = append(edges, synthetic.Timing().PeakFrom, synthetic.Timing().PeakUntil)
		}
	}
	for _, x := range s.objective.all {
		edges = append(edges, x.Scope(p).From, x.Scope(p).Until)
	}
	edges = slices.DeleteFunc(edges, func(at time.Duration) bool { return at < c.Warmup || at > c.Duration })
	slices.Sort(edges)
	shortest := c.Duration
	for i, at := range edges[1:] {
		if at > edges[i] {
			shortest = min(shortest, at-edges[i])
		}
	}
	return shortest
}

// expiryPeriod is short enough for a row to expire within every stretch of the screen.
func (s *Search) expiryPeriod() time.Duration {
	shortest := longestTail
	for _, p := range s.plan.Points {
		shortest = min(shortest, s.screenClock(p, p.Config.Warmup+s.shortestStretch(p))-p.Config.Warmup)
	}
	return max(shortest/2, time.Millisecond).Truncate(time.Millisecond)
}
