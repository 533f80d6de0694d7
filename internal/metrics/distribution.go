package metrics

import (
	"iter"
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
	// bins are an HdrHistogram's buckets. The library's own take six times the work for each
	// value, and more to build and clear than a small run takes. Those beyond min and max are empty.
	bins []int64

	count int64
	moments
}

type moments struct {
	sum      [2]uint64 // 128 bits, so that the order of adding doesn't matter
	min, max time.Duration
}

// A batch is some values, with what every Distribution wants to know of them.
type batch struct {
	values []time.Duration
	moments
}

func newBatch(values []time.Duration) batch {
	var high, low, carry uint64
	least, most := values[0], values[0]
	for _, v := range values {
		low, carry = bits.Add64(low, uint64(v), 0)
		high, least, most = high+carry, min(least, v), max(most, v)
	}
	return batch{values, moments{[2]uint64{high, low}, least, most}}
}

func (p precision) bin(v time.Duration) int {
	shift := bits.Len64(uint64(v)>>((p.bits-1)&63)|1) - 1
	return shift<<((p.bits-1)&63) + int(v>>(shift&63))
}

// top returns the greatest value in a bin.
func (p precision) top(bin int) int64 {
	shift := max(0, bin>>(p.bits-1)-1)
	return int64(bin-shift<<(p.bits-1)+1)<<shift - 1
}

// used returns the bins that may hold values, and the number of the first.
func (d *Distribution) used() (first int, bins []int64) {
	if d.count == 0 || d.digits == 0 {
		return 0, nil
	}
	return d.bin(d.min), d.bins[d.bin(d.min) : d.bin(d.max)+1]
}

// include makes room for more values, and books all of them but their bins.
func (d *Distribution) include(count int64, m *moments) {
	if d.count == 0 {
		d.min = m.min
	}
	low, carry := bits.Add64(d.sum[1], m.sum[1], 0)
	d.count, d.moments = d.count+count, moments{[2]uint64{d.sum[0] + m.sum[0] + carry, low}, min(d.min, m.min), max(d.max, m.max)}
	if d.digits > 0 && d.bin(d.max) >= len(d.bins) {
		d.bins = append(d.bins, make([]int64, d.bin(d.max)+1-len(d.bins))...)
	}
}

func (d *Distribution) record(b *batch) {
	if d.include(int64(len(b.values)), &b.moments); d.digits == 0 {
		return
	}
	p, bins := d.precision, d.bins
	for _, v := range b.values {
		bins[p.bin(v)]++
	}
}

// merge takes the other's precision, which must be its own if it has one.
func (d *Distribution) merge(other *Distribution) {
	if other.count == 0 {
		return
	}
	d.precision = other.precision
	d.include(other.count, &other.moments)
	first, bins := other.used()
	for i, n := range bins {
		d.bins[first+i] += n
	}
}

func (d *Distribution) reset() {
	_, bins := d.used()
	clear(bins)
	*d = Distribution{precision: d.precision, bins: d.bins}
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

// percentileMillis answers as the library does, with the top of a bucket, but never above the maximum.
func (d *Distribution) percentileMillis(p float64) float64 {
	rank := max(1, int64(p/100*float64(d.count)+0.5))
	first, bins := d.used()
	for i, n := range bins {
		if rank -= n; rank <= 0 {
			return d.millis(float64(min(d.top(first+i), int64(d.max))))
		}
	}
	return math.NaN()
}

// NewPacked returns an empty histogram of nanoseconds that takes little memory.
func NewPacked() *hdr.PackedHistogram { return hdr.NewPacked(1, longest, fine.digits) }

// Buckets yields the top of each bucket that isn't empty, in nanoseconds, and its count.
func (d *Distribution) Buckets() iter.Seq2[int64, int64] {
	return func(yield func(nanos, count int64) bool) {
		first, bins := d.used()
		for i, n := range bins {
			if n > 0 && !yield(min(d.top(first+i), longest), n) {
				return
			}
		}
	}
}
