package workloads

import (
	"math"
	"time"

	"example.com/cachelab/sim"
)

// poisson is a Source of independent arrivals, whose ids another function picks.
type poisson struct {
	stream      *sim.Stream
	now, end    float64 // nanoseconds; whole ones would bias a high rate
	meanGap     float64
	writesBelow uint64
	pick        func([]Request)
}

func newPoisson(scene *Scene, c *Common, writeShare float64, pick func([]Request)) *poisson {
	return &poisson{
		stream:      c.stream(scene, "arrivals"),
		now:         float64(c.From),
		end:         float64(c.End(scene.Duration)),
		meanGap:     float64(time.Second) / c.Rate,
		writesBelow: uint64(math.Round(writeShare * (1 << 32))),
		pick:        pick,
	}
}

func (c *Common) stream(scene *Scene, purpose string) *sim.Stream {
	return sim.NewStream(scene.Seed, "workload "+c.Name+": "+purpose)
}

func (p *poisson) Fill(batch []Request) (int, error) {
	n := 0
	for ; n < len(batch); n++ {
		p.now += p.meanGap * p.stream.ExpFloat64()
		if !(p.now < p.end) { // a rate of zero can give NaN
			break
		}
		x := p.stream.Uint64()
		batch[n] = Request{At: time.Duration(p.now), Route: uint32(x), Write: x>>32 < p.writesBelow}
	}
	p.pick(batch[:n])
	return n, nil
}

func (*poisson) Close() error { return nil }
