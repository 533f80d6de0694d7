package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"example.com/cachelab/sim"
)

// Arrivals holds the keys that say when a synthetic workload's requests come.
type Arrivals struct {
	Common
	Shape     string        `key:"shape" oneof:"steady ramp spike cycle" help:"how the rate changes: in a line from rate to peak_rate, in a step there and back, or in a wave between them"`
	PeakRate  float64       `key:"peak_rate" zero:"none" above:"0" max:"1e9" help:"the other rate of a shape; it may be the lower"`
	PeakFrom  time.Duration `key:"peak_from" help:"when a ramp or spike begins"`
	PeakUntil time.Duration `key:"peak_until" zero:"end" min:"1ns" help:"when a ramp reaches its peak, or a spike ends"`
	Period    time.Duration `key:"period" min:"1ms" help:"of a cycle"`
	Clients   int           `key:"clients" zero:"open" min:"1" max:"1e6" help:"in place of a rate, a closed loop: each client sends a request when its last has ended"`
	Think     time.Duration `key:"think" help:"the mean of such a client's pause, which is exponential"`

	// RoundTrip is a guess at a closed loop's usual latency, from which its rate is estimated.
	RoundTrip time.Duration
}

// A Synthetic workload has Arrivals.
type Synthetic interface{ Timing() *Arrivals }

// Timing implements Synthetic.
func (a *Arrivals) Timing() *Arrivals { return a }

func newArrivals() Arrivals {
	return Arrivals{Common: newCommon(), Shape: "steady", Period: time.Minute}
}

// Check implements Checker.
func (a *Arrivals) Check(scene *Scene) (string, error) {
	from, until := a.peakSpan(scene.Duration)
	switch shaped := a.Shape != "steady"; {
	case a.Clients > 0 && a.Rate > 0:
		return "rate", errors.New("a workload has a `rate` or `clients`, not both")
	case a.Clients > 0 && shaped:
		return "shape", errors.New("a closed loop of `clients` has no rate to shape")
	case a.Clients == 0 && a.Think > 0:
		return "think", errors.New("only a closed loop thinks; set `clients`")
	case shaped && a.PeakRate == 0:
		return "shape", fmt.Errorf("a %s needs a `peak_rate`", a.Shape)
	case !shaped && a.PeakRate > 0:
		return "peak_rate", errors.New("this needs a `shape`: ramp, spike or cycle")
	case shaped && a.Shape != "cycle" && from >= until:
		return "peak_from", errors.New("the peak must begin before `peak_until` and the end of the workload")
	}
	return "", nil
}

func (a *Arrivals) peakSpan(duration time.Duration) (from, until time.Duration) {
	if a.PeakUntil == 0 {
		return max(a.PeakFrom, a.From), a.End(duration)
	}
	return max(a.PeakFrom, a.From), a.PeakUntil
}

// InstantRound is what a closed loop's round takes if it would take no time, as with a local hit and no thinking.
const InstantRound = 100 * time.Microsecond

// OpeningRate returns the requests a second that it starts with, or a closed loop's likely rate.
func (a *Arrivals) OpeningRate() float64 {
	if a.Clients > 0 {
		return float64(a.Clients) / cmp.Or(a.Think+a.RoundTrip, InstantRound).Seconds()
	}
	return a.Rate
}

// A profile is a rate over time, in requests a second at times in nanoseconds.
type profile struct {
	*Arrivals
	from, until float64 // of the peak
}

func (a *Arrivals) profile(duration time.Duration) profile {
	from, until := a.peakSpan(duration)
	return profile{a, float64(from), float64(until)}
}

func (p *profile) rateAt(t float64) float64 {
	var way float64 // from rate to the peak
	switch p.Shape {
	case "ramp":
		way = max(0, min((t-p.from)/(p.until-p.from), 1))
	case "spike":
		if t >= p.from && t < p.until {
			way = 1
		}
	case "cycle":
		way = (1 - math.Cos(2*math.Pi*(t-float64(p.From))/float64(p.Period))) / 2
	}
	return p.OpeningRate() + way*(p.PeakRate-p.Rate)
}

// ceiling returns a rate that isn't passed from t until some later time, and whether the rate is below it meanwhile.
func (p *profile) ceiling(t float64) (rate, until float64, varies bool) {
	switch {
	case p.Shape == "cycle":
		return max(p.Rate, p.PeakRate), math.Inf(1), true
	case p.Shape == "steady" || t >= p.until:
		return p.rateAt(t), math.Inf(1), false
	case t < p.from:
		return p.Rate, p.from, false
	case p.Shape == "spike":
		return p.PeakRate, p.until, false
	}
	return max(p.Rate, p.PeakRate), p.until, true
}

// Requests implements Settings.
func (a *Arrivals) Requests(duration time.Duration) (sum float64) {
	p, end := a.profile(duration), float64(a.End(duration))
	for t := float64(a.From); t < end; {
		_, until, _ := p.ceiling(t)
		until = min(until, end)
		mean := p.rateAt((t + until) / 2)
		if a.Shape == "cycle" {
			angle := 2 * math.Pi * (until - t) / float64(a.Period)
			mean = a.Rate + (a.PeakRate-a.Rate)*(1-math.Sin(angle)/angle)/2
		}
		sum, t = sum+mean*(until-t)/float64(time.Second), until
	}
	return sum
}

func (c *Common) stream(scene *Scene, purpose string) *sim.Stream {
	return sim.NewStream(scene.Seed, "workload "+c.Name+": "+purpose)
}

// poisson is a Source of independent arrivals, to which another function gives their ids.
type poisson struct {
	profile
	stream   *sim.Stream
	gaps     sim.Sampler // for one request a second
	now, end float64     // nanoseconds; whole ones would bias a high rate
	pick     func([]Request) error

	// Until stretchEnd, arrivals come at the ceiling, and are thinned if the rate varies.
	top, gapScale, stretchEnd float64
	varies                    bool
}

// open returns the arrivals. A closed loop's never end, and their times are only likely ones.
func (a *Arrivals) open(scene *Scene, pick func([]Request) error) *poisson {
	p := &poisson{profile: a.profile(scene.Duration), stream: a.stream(scene, "arrivals"), now: float64(a.From), end: float64(a.End(scene.Duration)), pick: pick}
	p.gaps = sim.Latency{Mean: time.Second}.Sampler(a.stream(scene, "gaps"))
	if a.Clients > 0 {
		p.end = math.Inf(1)
	}
	p.nextStretch()
	return p
}

func (p *poisson) nextStretch() {
	p.top, p.stretchEnd, p.varies = p.ceiling(p.now)
	p.gapScale, p.stretchEnd = 1/p.top, min(p.stretchEnd, p.end)
}

func (p *poisson) Fill(batch []Request) (int, error) {
	n := 0
	for n < len(batch) && p.now < p.end {
		p.now += p.gapScale * float64(p.gaps.Draw())
		switch {
		case !(p.now < p.stretchEnd): // a rate of zero can give NaN
			p.now = p.stretchEnd
			p.nextStretch()
		case !p.varies || p.stream.Float64()*p.top < p.rateAt(p.now):
			batch[n] = Request{At: time.Duration(p.now), Route: uint32(p.stream.Uint64())}
			n++
		}
	}
	return n, p.pick(batch[:n])
}

func (*poisson) Close() error { return nil }
