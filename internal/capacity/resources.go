package capacity

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/lab/results"
)

// A server is saturated when it is busy this share of the time: queues grow steeply from there.
const saturation = 0.85

// resources describes the database, Redis, and whatever else ran out.
func resources(p *experiment.Point, row *results.Row, detail *results.Detail) []results.Resource {
	c := p.Config
	read := func(name, metric string, saturated func(float64) bool) results.Resource {
		r := results.Resource{Name: name, Metric: metric}
		if stat := row.Metrics[metric]; stat != nil {
			r.Value = stat.Value(metrics.Catalog[metrics.Find(metric)])
		}
		r.Saturated = saturated(r.Value)
		return r
	}
	above := func(level float64) func(float64) bool { return func(x float64) bool { return x > level } }

	db := read("database workers", "db_utilization", above(saturation))
	// A mean would hide an event or a cold start. But of many steady seconds, some are busy by chance:
	// by up to five standard deviations, if queries vary as much as exponential ones do.
	chance := 5 * math.Sqrt(2/row.Metrics["db_qps"].Mean)
	if busiest := busiestSecond(detail); busiest > db.Value && (!p.Steady() || busiest > db.Value*(1+chance)) {
		db.Value, db.Saturated, db.WorstSecond = busiest, busiest > saturation, true
	}
	servers := []results.Resource{db, read("busiest Redis shard", "redis_peak_utilization", above(saturation))}
	if servers[1].Value > servers[0].Value {
		slices.Reverse(servers)
	}
	refused, dropped := read("database queue", "db_refused", above(0)), read("app.max_in_flight", "overflow", above(0))
	others := []results.Resource{
		read("connection pool", "db_pool_wait_p99_ms", above(c.DB.Query.Average().Seconds()*1000)),
		refused,
		// A backlog of more than a second of writes.
		read("message queue", "queue_backlog_peak", above(max(float64(c.Queue.Consumers), row.Metrics["writes"].Mean/(c.Duration-c.Warmup).Seconds()))),
		dropped,
		read("the strategy's limiter", "rejected", func(n float64) bool { return n > 0 && !refused.Saturated && !dropped.Saturated }),
		read("Redis memory", "evicted_keys", above(0)),
	}
	saturated := slices.DeleteFunc(slices.Concat(servers, others), func(r results.Resource) bool { return !r.Saturated })
	return append(saturated, slices.DeleteFunc(servers, func(r results.Resource) bool { return r.Saturated })...)
}

// busiestSecond returns the database's utilisation in the worst second after the warm-up.
func busiestSecond(detail *results.Detail) (most float64) {
	for _, timeline := range detail.Timelines {
		column := timeline.Column("db_utilization")[detail.Warmup/timeline.Window:]
		span := min(len(column), max(1, int(time.Second/timeline.Window)))
		for i := span; i <= len(column); i += span {
			if mean := floats.Sum(column[i-span:i]) / float64(span); mean > most { // a database that is down has none
				most = mean
			}
		}
	}
	return most
}

// climbing returns a failed verdict if steady traffic is building a backlog. Slight overload takes long to fill a
// queue or reach a timeout, so a short run would pass it. Its latency grows in a line, by 7/3 from the second quarter to the last.
func climbing(c *world.Config, row *results.Row, detail *results.Detail) []results.Verdict {
	var sums, windows [4]float64
	for _, timeline := range detail.Timelines {
		column := timeline.Column("latency_mean_ms")
		for i, latency := range column {
			if quarter := 4 * i / len(column); latency >= 0 { // a window without requests has none
				sums[quarter], windows[quarter] = sums[quarter]+latency, windows[quarter]+1
			}
		}
	}
	second, third, last := sums[1]/windows[1], sums[2]/windows[2], sums[3]/windows[3]
	// A few queries' time is within the noise of a healthy run.
	most := math.Ceil(max(1.75*second, second+5*c.DB.Query.Average().Seconds()*1000))
	if last > most && second < third && third < last {
		return []results.Verdict{{
			Claim:    "By default, latency must not be climbing when steady traffic ends: a longer run would fail.",
			Strategy: row.Strategy, Params: row.Params, Metric: "latency_mean_ms", From: schema.FormatDuration(c.Duration * 3 / 4),
			Max: &most, Value: &last,
		}}
	}
	return nil
}
