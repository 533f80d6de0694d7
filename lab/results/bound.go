package results

import (
	"math"
	"time"
)

// A Bound is the 95% upper limit on a fault that was never seen.
//
// It counts bursts, not requests. One lost delete makes every read of its row stale for a
// whole TTL, and one stall fails every request in it, so "none in a million reads" is far
// less than a million trials. Nothing can bound the size of a burst that never came.
type Bound struct {
	// Bursts is the most that start for each Per, which is "write" or "second".
	Bursts float64 `json:"bursts"`
	Per    string  `json:"per"`
}

// The faults that have a Bound, and whether it takes a write to start a burst.
var faults = map[string]bool{
	"stale_reads": true, "stale_ratio": true, "dirty_reads": true, "lost_writes": true,
	"wrong_not_found": false, "error_ratio": false, "degraded_ratio": false,
}

// BoundUnseen gives a Bound to each fault that none of the seeds saw, in that much time each.
func (r *Row) BoundUnseen(seeds int, measured time.Duration) {
	// A Poisson count with a higher mean than this, about 3, is zero less than 5% of the time.
	most := -math.Log(0.05) / float64(seeds)
	for name, ofWrites := range faults {
		switch stat, writes := r.Metrics[name], r.Metrics["writes"]; {
		case stat == nil || stat.Max > 0:
		case ofWrites && writes != nil && writes.Mean > 0:
			stat.Unseen = &Bound{most / writes.Mean, "write"}
		default:
			stat.Unseen = &Bound{most / measured.Seconds(), "second"}
		}
	}
}
