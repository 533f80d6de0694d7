package lab

import (
	"fmt"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/world"
)

// A cell is one run: a strategy at a sweep point, on one seed.
type cell struct {
	row  *row
	seed int // from zero
	// number counts through the rows, and within each through its seeds.
	number int
	// adjust, if set, adds listeners to the run.
	adjust func(*world.Cell)
}

func cellsOf(rows []*row) (cells []*cell) {
	for _, r := range rows {
		for seed := range r.seeds {
			cells = append(cells, &cell{row: r, seed: seed, number: len(cells)})
		}
	}
	return cells
}

func (c *cell) worldSeed() int64 { return c.row.detail.FirstSeed + int64(c.seed) }

func (c *cell) String() string {
	return fmt.Sprintf("strategy %q (%s), seed %d", c.row.strategy.Name, c.row.strategy.Mechanisms(), c.worldSeed())
}

// A measurement is all that a row needs of one cell. It is exact, so a cell
// that comes from a checkpoint or a shard counts just as one that has run here.
type measurement struct {
	Cell              int       // its number
	Readings          []reading // by scope
	Window            time.Duration
	Timeline          []float64
	Latency, StaleAge buckets
	HotKeys, BigKeys  []world.NamedKey // of the first seed only
	Uses              fakeredis.Uses
}

// A reading is one seed's metrics in one scope.
type reading struct {
	Values   []float64 // as in metrics.Catalog
	CutShort bool
}

// buckets are the parts of a histogram that aren't empty.
type buckets struct{ Nanos, Counts []int64 }

func bucketsOf(d *metrics.Distribution) (b buckets) {
	for nanos, count := range d.Buckets() {
		b.Nanos, b.Counts = append(b.Nanos, nanos), append(b.Counts, count)
	}
	return b
}

func (b buckets) addTo(h *hdr.PackedHistogram) {
	for i, nanos := range b.Nanos {
		_ = h.RecordValues(min(nanos, h.HighestTrackableValue()), b.Counts[i]) // in range
	}
}

func (c *cell) measure(measured world.Measurements) *measurement {
	m := &measurement{
		Cell: c.number, Uses: measured.Uses, Readings: make([]reading, len(measured.Tallies)), Window: measured.Timeline.Window, Timeline: measured.Timeline.Values(),
		Latency: bucketsOf(&measured.Tallies[0].Latency), StaleAge: bucketsOf(measured.Tallies[0].StaleAges()),
	}
	for i, tally := range measured.Tallies {
		m.Readings[i] = reading{make([]float64, len(metrics.Catalog)), tally.StaleAgeCutShort}
		for at, metric := range metrics.Catalog {
			m.Readings[i].Values[at] = metric.Of(tally)
		}
	}
	if config := c.row.point.Config; c.seed == 0 {
		m.HotKeys, m.BigKeys = config.NameKeys(measured.HotKeys), config.NameKeys(measured.BigKeys)
	}
	return m
}

// record adds a measurement of the cell to its row.
func (c *cell) record(m *measurement) {
	r := c.row
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if c.seed == 0 {
		r.hotKeys, r.bigKeys = m.HotKeys, m.BigKeys
	}
	r.seeds[c.seed], r.detail.Timelines[c.seed] = m.Readings, metrics.TimelineOf(m.Window, m.Timeline)
	m.Latency.addTo(r.detail.Latency)
	m.StaleAge.addTo(r.detail.StaleAge)
}
