package metrics

import (
	"math"
	"slices"
	"time"
)

// A Unit says how to read a metric's number.
type Unit string

// The units.
const (
	Count     Unit = "count"
	Ratio     Unit = "ratio"
	PerSecond Unit = "per second"
	Millis    Unit = "ms"
	Seconds   Unit = "s"
	Bytes     Unit = "bytes"
)

// Traits say where a metric exists and how seeds combine.
type Traits uint8

// The traits.
const (
	PerWindow  Traits = 1 << iota // it is on the timeline
	Peak                          // it is judged and shown by the worst seed, not the mean
	Shared                        // it describes a server, so it has no value per workload
	OfStale                       // it is a stale age, which needs a stale read
	AfterEvent                    // it covers the time after the last event, and no other scope
)

// A Metric declares one number that runs report.
type Metric struct {
	Name   string
	Group  string
	Unit   Unit
	Traits Traits
	Help   string
	// Of returns NaN if the metric has no value, and +Inf for "never".
	Of func(*Tally) float64
}

// Is reports whether the metric has any of the traits.
func (m Metric) Is(traits Traits) bool { return m.Traits&traits != 0 }

// Find returns the position in Catalog of the metric with that name, or -1.
func Find(name string) int {
	return slices.IndexFunc(Catalog, func(m Metric) bool { return m.Name == name })
}

// Names lists the metrics' names.
func Names() []string {
	names := make([]string, len(Catalog))
	for i, m := range Catalog {
		names[i] = m.Name
	}
	return names
}

func total(c Counter) func(*Tally) float64 {
	return func(t *Tally) float64 { return float64(t.all[c]) }
}

func rate(counters ...Counter) func(*Tally) float64 {
	return func(t *Tally) (sum float64) {
		for _, c := range counters {
			sum += float64(t.all[c])
		}
		return sum / t.seconds()
	}
}

// inModel is for what only a simulated Redis can tell. A real one's own counters mix in its other clients.
func inModel(of func(*Tally) float64) func(*Tally) float64 {
	return func(t *Tally) float64 {
		if t.realRedis {
			return math.NaN()
		}
		return of(t)
	}
}

// ratio is NaN for 0 of 0.
func ratio(part, whole int64) float64 { return float64(part) / float64(whole) }

func percentile(s Series, p float64) func(*Tally) float64 {
	return func(t *Tally) float64 { return t.series[s].percentileMillis(p) }
}

func latency(p float64) func(*Tally) float64 {
	return func(t *Tally) float64 { return t.Latency.percentileMillis(p) }
}

// Catalog lists every metric, in the order in which they are shown.
var Catalog = []Metric{
	{"requests", "Traffic", Count, PerWindow, "Requests that arrived, an attack's included.",
		func(t *Tally) float64 { return float64(t.all.requests()) }},
	{"reads", "Traffic", Count, 0, "Requests that read.", total(Reads)},
	{"writes", "Traffic", Count, 0, "Requests that write.", total(Writes)},
	{"goodput", "Traffic", PerSecond, PerWindow, "Requests that succeeded, a second. A stale answer is a success, and a default answer is not.",
		func(t *Tally) float64 {
			return float64(t.victims.requests()-t.victims[Failures]-t.victims[Degraded]) / t.seconds()
		}},
	{"error_ratio", "Traffic", Ratio, PerWindow, "Requests that failed for any reason, over requests.",
		func(t *Tally) float64 { return ratio(t.victims[Failures], t.victims.requests()) }},
	{"timeouts", "Traffic", Count, PerWindow, "Requests that failed because app.timeout passed.", total(Timeouts)},
	{"rejected", "Traffic", Count, PerWindow, "Requests that failed because a limiter or a full queue refused them.", total(Rejected)},
	{"degraded_ratio", "Traffic", Ratio, PerWindow, "Requests that were given a default answer, over requests.",
		func(t *Tally) float64 { return ratio(t.victims[Degraded], t.victims.requests()) }},
	{"unserved_ratio", "Traffic", Ratio, 0, "Requests that failed or were given a default answer, over requests.",
		func(t *Tally) float64 { return ratio(t.victims[Failures]+t.victims[Degraded], t.victims.requests()) }},
	{"retries", "Traffic", Count, PerWindow, "Further attempts that clients made after a failure.", total(Retries)},
	{"lost_writes", "Traffic", Count, PerWindow, "Writes that returned and then never committed, counted when that became certain.", total(LostWrites)},
	{"overflow", "Traffic", Count, PerWindow, "Requests, Redis commands, background tasks and messages dropped at app.max_in_flight.", total(Overflow)},
	{"orphan_writes", "Traffic", Count, 0, "Writes that committed though their caller saw a failure.", total(OrphanWrites)},

	{"hit_ratio", "Cache", Ratio, PerWindow, "Reads whose first look-up found a usable entry, over reads that weren't filtered. " +
		"Null and logically expired entries are hits; an early reload that the reader waits for is not.",
		func(t *Tally) float64 { return ratio(t.victims[Hits], t.victims[Reads]-t.victims[Filtered]) }},
	{"local_hit_ratio", "Cache", Ratio, PerWindow, "Hits in the instance's own cache, over reads that weren't filtered.",
		func(t *Tally) float64 { return ratio(t.victims[LocalHits], t.victims[Reads]-t.victims[Filtered]) }},
	{"spare_reads", "Cache", Count, 0, "Reads given an expired local value in place of an error or a default.", total(SpareReads)},
	{"null_hits", "Cache", Count, 0, "Hits on a cached \"not found\".", total(NullHits)},
	{"filtered", "Cache", Count, PerWindow, "Reads that a filter or validate answered with \"not found\".", total(Filtered)},
	{"filter_false_positives", "Cache", Count, 0, "Reads of a missing row that a filter took for an existing one.", total(FalsePositives)},
	{"rebuilds", "Cache", Count, PerWindow, "Loads whose result was stored in the cache.", total(Rebuilds)},
	{"lock_waits", "Cache", Count, PerWindow, "Misses that waited for another's lock or lease; a shared load counts once.", total(LockWaits)},

	{"stale_reads", "Staleness", Count, PerWindow, "Reads answered with a version older than one whose write had returned before they arrived.", total(StaleReads)},
	{"stale_ratio", "Staleness", Ratio, PerWindow, "Stale reads, over answered reads.",
		func(t *Tally) float64 { return ratio(t.victims[StaleReads], t.victims[AnsweredReads]) }},
	{"stale_age_p50_ms", "Staleness", Millis, OfStale, "The median age of stale reads: from the return of the first write that outdated the answer, to the read's arrival.", percentile(StaleAge, 50)},
	{"stale_age_p99_ms", "Staleness", Millis, OfStale, "The 99th percentile of that age.", percentile(StaleAge, 99)},
	{"stale_age_max_ms", "Staleness", Millis, OfStale | Peak | PerWindow, "The age of the oldest stale read; \"at least\" if an entry that old was still cached at the end.",
		func(t *Tally) float64 { return t.StaleAges().maxMillis() }},
	{"stale_entry_age_ms", "Staleness", Millis, Peak | Shared, "The age of the oldest outdated entry that is still cached when the run ends, whether or not it was read; 0 if there is none.",
		func(t *Tally) float64 { return float64(t.staleEntryAge) / float64(time.Millisecond) }},
	{"wrong_not_found", "Staleness", Count, 0, "Stale reads that answered \"not found\" for a row that existed. If it always had, they have no age.", total(WrongNotFound)},
	{"dirty_reads", "Staleness", Count, PerWindow, "Reads answered with a value that was never committed.", total(DirtyReads)},
	{"backward_reads", "Staleness", Count, 0, "Reads older than an answer that had been given before they arrived.", total(BackwardReads)},

	{"db_reads", "Database", Count, 0, "Read queries offered, refused ones too.", total(DBReads)},
	{"db_writes", "Database", Count, 0, "Write queries offered, refused ones too.", total(DBWrites)},
	{"db_read_qps", "Database", PerSecond, PerWindow, "Read queries offered, a second.", rate(DBReads)},
	{"db_qps", "Database", PerSecond, PerWindow, "All queries offered, a second.", rate(DBReads, DBWrites)},
	{"db_peak_qps", "Database", PerSecond, PerWindow | Peak | Shared, "Queries offered a second, in the busiest peak_window.",
		func(t *Tally) float64 {
			return t.peaks.orMean(t.peaks.dbQPS, float64(t.load.DBReads+t.load.DBWrites)/t.seconds())
		}},
	{"db_utilization", "Database", Ratio, PerWindow | Shared, "The share of the workers' time spent on queries, on the busier of the primary and the replica.",
		func(t *Tally) float64 {
			return max(t.load.DBBusy[0]/t.load.DBAvailable[0], t.load.DBBusy[1]/t.load.DBAvailable[1])
		}},
	{"db_queue_peak", "Database", Count, PerWindow | Peak | Shared, "The most queries that waited for a worker at once.",
		func(t *Tally) float64 { return float64(t.load.DBQueuePeak) }},
	{"db_refused", "Database", Count, 0, "Queries refused because db.queue was full.", total(DBRefused)},
	{"db_wasted", "Database", Count, PerWindow, "Queries served after their caller had stopped waiting.", total(DBWasted)},
	{"db_slow_queries", "Database", Count, 0, "Queries that took longer than db.slow_query, queueing included.", total(DBSlow)},
	{"db_pool_wait_p99_ms", "Database", Millis, 0, "The 99th percentile of the wait for a connection; it has no value without app.db_pool.", percentile(PoolWait, 99)},

	{"latency_mean_ms", "Latency", Millis, PerWindow, "From arrival to answer. A request that fails or gets a default answer counts as no less than app.timeout.",
		func(t *Tally) float64 { return t.Latency.meanMillis() }},
	{"latency_p50_ms", "Latency", Millis, PerWindow, "The median latency.", latency(50)},
	{"latency_p99_ms", "Latency", Millis, PerWindow, "The 99th percentile of latency.", latency(99)},
	{"latency_p999_ms", "Latency", Millis, 0, "The 99.9th percentile of latency.", latency(99.9)},
	{"latency_max_ms", "Latency", Millis, PerWindow | Peak, "The slowest request.",
		func(t *Tally) float64 { return t.Latency.maxMillis() }},
	{"read_p99_ms", "Latency", Millis, 0, "The 99th percentile of reads' latency.", percentile(ReadLatency, 99)},
	{"write_p99_ms", "Latency", Millis, 0, "The 99th percentile of writes' latency.", percentile(WriteLatency, 99)},

	{"redis_qps", "Redis", PerSecond, PerWindow, "Commands sent, a second.", rate(RedisCommands)},
	{"redis_errors", "Redis", Count, PerWindow, "Commands that failed, or had no reply when their caller stopped waiting.", total(RedisErrors)},
	{"redis_hit_ratio", "Redis", Ratio, PerWindow | Shared, "GETs that found an entry, over GETs, second looks and attacks included.",
		func(t *Tally) float64 { return ratio(t.load.RedisHits, t.load.RedisGets) }},
	{"redis_p95_ms", "Redis", Millis, 0, "The 95th percentile of the wait for a command, which ends at the reply or the request's timeout.", percentile(RedisLatency, 95)},
	{"redis_p99_ms", "Redis", Millis, 0, "The 99th percentile of that wait.", percentile(RedisLatency, 99)},
	{"redis_peak_utilization", "Redis", Ratio, PerWindow | Peak | Shared, "The busy share of the busiest shard's thread, in its busiest peak_window. A live run gives it no value.",
		inModel(func(t *Tally) float64 { return t.peaks.orMean(t.peaks.redisUse, 0) })},
	{"redis_bytes_in", "Redis", Bytes, Shared, "Bytes that the shards received.",
		func(t *Tally) float64 { return float64(t.load.BytesIn) }},
	{"redis_bytes_out", "Redis", Bytes, PerWindow | Shared, "Bytes in the shards' replies.",
		func(t *Tally) float64 { return float64(t.load.BytesOut) }},
	{"redis_memory_peak", "Redis", Bytes, PerWindow | Peak | Shared, "The most memory that keys took at once, over all shards. A live run gives it no value.",
		inModel(func(t *Tally) float64 { return float64(t.load.MemoryPeak) })},
	{"evicted_keys", "Redis", Count, PerWindow | Shared, "Keys evicted to make room. A live run gives it no value.",
		inModel(func(t *Tally) float64 { return float64(t.load.Evicted) })},
	{"expired_keys", "Redis", Count, PerWindow | Shared, "Keys reclaimed after their TTL. A live run gives it no value.",
		inModel(func(t *Tally) float64 { return float64(t.load.Expired) })},

	{"failed_deletes", "Invalidation", Count, 0, "Attempts to delete or overwrite a key, or to send the message for that, which failed.", total(FailedDeletes)},
	{"invalidation_lag_p99_ms", "Invalidation", Millis, 0, "The 99th percentile of the time from a commit to the end of each invalidation that followed it and succeeded.", percentile(InvalidationLag, 99)},
	{"messages", "Invalidation", Count, 0, "Deliveries from the message queue to its consumers, repeats included.", total(Messages)},
	{"notices", "Invalidation", Count, 0, "Messages from pub/sub and client tracking that reached an instance.", total(Notices)},
	{"queue_backlog_peak", "Invalidation", Count, PerWindow | Peak | Shared, "The most that waited at once: messages in the queue, an outbox or a retry table, and writes behind.",
		func(t *Tally) float64 { return float64(t.load.BacklogPeak) }},

	{"recovery_s", "Recovery", Seconds, AfterEvent | Shared, "From the end of the last event until 95% of the requests in every later second succeed. " +
		"A second widens to hold 1,000 requests. \"never\" if any seed never recovers; absent without events.",
		func(t *Tally) float64 { return t.recoverySeconds }},
}
