package fidelity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/lab"
)

// calibrations are taken between the live cells, since a virtual machine's round trip can double from one minute to the next.
type calibrations []*lab.Calibration

// typical is a geometric mean, which one stall doesn't sway.
func (all calibrations) typical(of func(*fakeredis.Config) float64) float64 {
	values := make([]float64, len(all))
	for i, c := range all {
		values[i] = of(&c.Model)
	}
	return stat.GeometricMean(values, nil)
}

func (all calibrations) settings() []string {
	micros := func(of func(*fakeredis.Config) time.Duration) string {
		return fmt.Sprintf("%.1fus", all.typical(func(c *fakeredis.Config) float64 { return float64(of(c)) })/1e3)
	}
	return []string{
		fmt.Sprintf("redis.network={ p50 = %q, p99 = %q }",
			micros(func(c *fakeredis.Config) time.Duration { return c.Network.P50 }), micros(func(c *fakeredis.Config) time.Duration { return c.Network.P99 })),
		"redis.service=" + micros(func(c *fakeredis.Config) time.Duration { return c.Service }),
		"redis.script_service=" + micros(func(c *fakeredis.Config) time.Duration { return c.ScriptService }),
		fmt.Sprintf("redis.bandwidth=%.0fGbps", math.Ceil(all.typical(func(c *fakeredis.Config) float64 { return c.Bandwidth })/1e9)),
	}
}

func (all calibrations) String() string {
	byTrip := slices.SortedFunc(slices.Values(all), func(a, b *lab.Calibration) int { return cmp.Compare(a.TripP50, b.TripP50) })
	return fmt.Sprintf("The median GET of %d calibrations took from %d to %d µs. The model: `%s`.\n",
		len(all), byTrip[0].TripP50.Microseconds(), byTrip[len(all)-1].TripP50.Microseconds(), strings.Join(all.settings(), "`, `"))
}
