package metrics

import (
	"math"
	"slices"
	"time"
)

// peaks follows load over peak windows. One that the edge of a scope cuts short
// is still spread over its whole span, so it never overstates.
type peaks struct {
	queries int64           // in the open peak window
	busy    []time.Duration // likewise, by shard

	ended           bool
	dbQPS, redisUse float64
}

func (p *peaks) add(load *Load, shardsBusy []time.Duration) {
	if p.busy == nil {
		p.busy = make([]time.Duration, len(shardsBusy))
	}
	p.queries += load.DBReads + load.DBWrites
	for i, busy := range shardsBusy {
		p.busy[i] += busy
	}
}

// end closes the open peak window, and raises the highs of another by it.
func (p *peaks) end(span time.Duration, highs *peaks) {
	highs.ended = true
	highs.dbQPS = max(highs.dbQPS, float64(p.queries)*float64(time.Second)/float64(span))
	highs.redisUse = max(highs.redisUse, float64(slices.Max(p.busy))/float64(span))
	p.queries = 0
	clear(p.busy)
}

// orMean returns a high, which can't truly be below the mean.
func (p *peaks) orMean(high, mean float64) float64 {
	if !p.ended {
		return math.NaN()
	}
	return max(high, mean)
}
