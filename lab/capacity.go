package lab

import "time"

// Capacity is what an experiment's settings imply, in operations a second.
// It is +Inf where operations take no time.
type Capacity struct {
	// Offered is the requests a second with every workload running.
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
		for _, w := range c.Workloads {
			capacity.Offered += w.Base().Rate
		}
		all = append(all, capacity)
	}
	return all
}
