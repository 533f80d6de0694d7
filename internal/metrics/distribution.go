package metrics

import (
	"math"
	"math/bits"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Longer values, of over four years, are recorded as this.
const longest = 1 << 57

// A precision is a histogram's significant digits, and the bits of a value that it needs for them.
type precision struct{ digits, bits int }

// The timeline has many histograms, so they are coarser.
var (
	fine   = precision{3, 11}
	coarse = precision{2, 8}
)

// A Distribution summarises durations. Its mean and maximum are exact.
type Distribution struct {
	precision // zero keeps no histogram
	histogram *hdr.Histogram
	// bins count values by the histogram's own buckets until it is read, which takes
	// a sixth of the work of recording each there. None is used above the maximum.
	bins []int64

	count int64
	sum   [2]uint64 // 128 bits, so that the order of adding doesn't matter
	max   time.Duration
}

// A batch is some values, with what every Distribution wants to know of them.
type batch struct {
	values []time.Duration
	sum    [2]uint64
	max    time.Duration
}

func newBatch(values []time.Duration) batch {
	var high, low, carry uint64
	var most time.Duration
	for _, v := range values {
		low, carry = bits.Add64(low, uint64(v), 0)
		high, most = high+carry, max(most, v)
	}
	return batch{values, [2]uint64{high, low}, most}
}

func (p precision) bin(v time.Duration) int {
	shift := bits.Len64(uint64(v) >> (p.bits & 63))
	return shift<<((p.bits-1)&63) + int(v>>(shift&63))
}

func (d *Distribution) record(b *batch) {
	d.count, d.max = d.count+int64(len(b.values)), max(d.max, b.max)
	if d.add(b.sum); d.digits == 0 || len(b.values) == 0 {
		return
	}
	if more := d.bin(d.max) + 1 - len(d.bins); more > 0 {
		d.bins = append(d.bins, make([]int64, more)...)
	}
	p, bins := d.precision, d.bins
	for _, v := range b.values {
		bins[p.bin(v)]++
	}
}

// settled returns the histogram with every value in it, or nil if there is none.
func (d *Distribution) settled() *hdr.Histogram {
	if d.histogram == nil && len(d.bins) > 0 {
		d.histogram = hdr.New(1, longest, d.digits)
	}
	for i, n := range d.bins {
		if n > 0 {
			shift := max(0, i>>(d.bits-1)-1)
			_ = d.histogram.RecordValues(min(int64(i-shift<<(d.bits-1))<<shift, longest), n) // in range
		}
	}
	d.bins = d.bins[:0]
	return d.histogram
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
		d.histogram = other.settled().Clone()
	default:
		d.histogram.Merge(other.settled())
	}
	d.count += other.count
	d.max = max(d.max, other.max)
	d.add(other.sum)
}

func (d *Distribution) reset() {
	if d.count > 0 && d.histogram != nil {
		d.histogram.Reset()
	}
	*d = Distribution{precision: d.precision, histogram: d.histogram, bins: d.bins[:0]}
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
	if d.settled() == nil {
		return math.NaN()
	}
	// The histogram answers with the top of a bucket, which may pass the maximum.
	return d.millis(float64(min(d.histogram.ValueAtPercentile(p), int64(d.max))))
}

// NewPacked returns an empty histogram of nanoseconds that takes little memory.
func NewPacked() *hdr.PackedHistogram { return hdr.NewPacked(1, longest, fine.digits) }

// AddTo adds the values to such a histogram.
func (d *Distribution) AddTo(packed *hdr.PackedHistogram) {
	if d.settled() != nil {
		packed.MergeFrom(d.histogram)
	}
}
