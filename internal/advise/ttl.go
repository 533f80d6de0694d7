package advise

import (
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// ttls says which TTLs a run can judge.
type ttls struct {
	// rungs are tried first, in rising order; zero is "never". Others are allowed between least and most.
	rungs       []time.Duration
	least, most time.Duration
	usual       time.Duration
	note        string
}

var usualTTLs = []time.Duration{time.Second, 10 * time.Second, time.Minute, 10 * time.Minute, time.Hour}

func (t *ttls) allow(ttl time.Duration) bool {
	return slices.Contains(t.rungs, ttl) || t.least <= ttl && ttl <= t.most
}

// newTTLs takes any TTL only after a warm start, which draws the entries' ages from it. Otherwise
// the entries are all young, and one that outlasts the run would never be seen to expire.
func newTTLs(plan *experiment.Experiment, fixed []time.Duration, oldest time.Duration) ttls {
	if len(fixed) > 0 {
		return ttls{rungs: slices.Compact(slices.Sorted(slices.Values(fixed))), least: 1, usual: fixed[0]}
	}
	var (
		own              []time.Duration
		cold, massExpiry bool
		run              = plan.Points[0].Config.Duration
	)
	for _, p := range plan.Points {
		cold, run = cold || p.Config.Data.Start == "cold", min(run, p.Config.Duration)
		massExpiry = massExpiry || slices.ContainsFunc(p.Config.Workloads, func(w world.Workload) bool { return w.Kind.CachesAll })
	}
	for _, s := range plan.Points[0].Strategies {
		if s.TTL > 0 && s.TTL < run || !cold && !massExpiry {
			own = append(own, s.TTL)
		}
	}
	half := max(time.Millisecond, (run / 2).Truncate(time.Millisecond))
	t := ttls{least: min(half, 100*time.Millisecond), most: slices.Max(append(own, usualTTLs...)), usual: append(own, half)[0]}
	switch {
	case massExpiry:
		if len(own) == 0 {
			t.usual = half + plan.Points[0].Config.Warmup/2
		}
		t.least, t.most = 1, 0
		t.note = "The TTL sets the time of the mass expiry, so it was not searched."
	case cold:
		t.most = slices.Max(append(own, half))
		t.note = fmt.Sprintf("The run starts cold, so it can't judge a TTL above %s; lengthen `duration` to try one.", schema.FormatDuration(t.most))
	}
	// Just under the oldest staleness allowed, a TTL is a cure by itself.
	others := slices.Concat(usualTTLs, []time.Duration{half, (oldest * 9 / 10).Truncate(time.Millisecond)})
	t.rungs = slices.Concat(own, []time.Duration{t.usual}, slices.DeleteFunc(others, func(ttl time.Duration) bool { return !t.allow(ttl) }))
	slices.Sort(t.rungs)
	t.rungs = slices.Compact(t.rungs)
	return t
}

// hotRowExpiry is a mechanism that makes the most read row expire soon. A warm start shows what a long
// TTL costs on average, but a run seldom holds the one instant at which that row's readers all miss.
var hotRowExpiry = strategies.Mechanism{
	Name:  "advise-hot-row-expiry",
	Layer: strategies.LayerNull, // after jitter, and before a refresh rule reads the TTL
	New:   func(strategies.Setup) strategies.Settings { return &expirySettings{} },
}

type expirySettings struct {
	After time.Duration `key:"after"`
}

func (e *expirySettings) Install(s *strategies.Stack) {
	var hottest []int64
	s.Start = append(s.Start, func(c *strategies.Call) (err error) {
		hottest, err = c.DB.Hottest(1)
		return err
	})
	s.Shape = append(s.Shape, func(c *strategies.Call) {
		if c.Key.Space == strategies.SpaceRow && c.Put.TTL > e.After && slices.Contains(hottest, c.Key.ID) {
			c.Put.TTL = e.After
		}
	})
}
