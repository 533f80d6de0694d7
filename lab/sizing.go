package lab

import (
	"time"

	"example.com/cachelab/workloads"
)

// Capacity is what an experiment's settings imply, in operations a second.
// It is +Inf where operations take no time.
type Capacity struct {
	// Offered is the requests a second with every workload at its peak, and every trace at its mean.
	Offered float64
	// DBReads and DBWrites are the most that the database serves of either alone.
	DBReads, DBWrites float64
	// ShardGets is the most GETs that hit which one shard serves, and RedisGets which all do.
	ShardGets, RedisGets float64
}

// Capacities returns the capacity at each sweep point.
func (e *Experiment) Capacities() (all []Capacity) {
	perSecond := func(servers int, each time.Duration) float64 { return float64(servers) / each.Seconds() }
	for _, p := range e.plan.Points {
		c := p.Config
		get := c.Redis.GetCost(c.Data.ValueSize)
		capacity := Capacity{
			DBReads:   perSecond(c.DB.Workers, c.DB.Query.Average()),
			DBWrites:  perSecond(c.DB.Workers, c.DB.Write.Average()),
			ShardGets: perSecond(1, get),
			RedisGets: perSecond(c.Redis.Shards, get),
		}
		if c.DB.ReplicaLag > 0 {
			capacity.DBReads = perSecond(c.DB.ReplicaWorkers, c.DB.Query.Average())
		}
		for _, w := range c.Workloads {
			rate := w.Base().Rate
			if synthetic, ok := w.Settings.(workloads.Synthetic); ok {
				rate = max(synthetic.Timing().OpeningRate(), synthetic.Timing().PeakRate)
			} else if trace, ok := w.Settings.(*workloads.Trace); ok {
				rate = trace.MeanRate()
			}
			capacity.Offered += rate
		}
		all = append(all, capacity)
	}
	return all
}
