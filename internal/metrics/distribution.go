package metrics

import (
	"math"
	"math/bits"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Longer values, of over four years, are recorded as this.
const longest = 1 << 57

// Significant digits of histograms. The timeline has many, so they are coarser.
const (
	fineDigits   = 3
	coarseDigits = 2
)

// A Distribution summarises durations. Its mean and maximum are exact.
type Distribution struct {
	digits    int // zero keeps no histogram
	histogram *hdr.Histogram
	count     int64
	sum       [2]uint64 // 128 bits, so that the order of adding doesn't matter
	max       time.Duration
}

func (d *Distribution) record(values []time.Duration) {
	if d.histogram == nil && d.digits > 0 && len(values) > 0 {
		d.histogram = hdr.New(1, longest, d.digits)
	}
	d.count += int64(len(values))
	for _, v := range values {
		d.add([2]uint64{0, uint64(v)})
		d.max = max(d.max, v)
		if d.histogram != nil {
			_ = d.histogram.RecordValue(int64(min(v, longest))) // in range
		}
	}
}

func (d *Distribution) add(sum [2]uint64) {
	low, carry := bits.Add64(d.sum[1], sum[1], 0)
	d.sum = [2]uint64{d.sum[0] + sum[0] + carry, low}
}

func (d *Distribution) merge(other *Distribution) {
	switch {
	case other.count == 0:
		return
	case d.histogram == nil:
		d.histogram = other.histogram.Clone()
	default:
		d.histogram.Merge(other.histogram)
	}
	d.count += other.count
	d.max = max(d.max, other.max)
	d.add(other.sum)
}

func (d *Distribution) reset() {
	if d.count > 0 && d.histogram != nil {
		d.histogram.Reset()
	}
	*d = Distribution{digits: d.digits, histogram: d.histogram}
}

const nanosPerMilli = 1e6

func (d *Distribution) millis(nanos float64) float64 {
	if d.count == 0 {
		return math.NaN()
	}
	return nanos / nanosPerMilli
}

func (d *Distribution) meanMillis() float64 {
	return d.millis((float64(d.sum[0])*(1<<64) + float64(d.sum[1])) / float64(d.count))
}

func (d *Distribution) maxMillis() float64 { return d.millis(float64(d.max)) }

func (d *Distribution) percentileMillis(p float64) float64 {
	if d.histogram == nil {
		return math.NaN()
	}
	// The histogram answers with the top of a bucket, which may pass the maximum.
	return d.millis(float64(min(d.histogram.ValueAtPercentile(p), int64(d.max))))
}

// NewPacked returns an empty histogram of nanoseconds that takes little memory.
func NewPacked() *hdr.PackedHistogram { return hdr.NewPacked(1, longest, fineDigits) }

// AddTo adds the values to such a histogram.
func (d *Distribution) AddTo(packed *hdr.PackedHistogram) {
	if d.histogram != nil {
		packed.MergeFrom(d.histogram)
	}
}
