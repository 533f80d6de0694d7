package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/liveredis"
	"example.com/cachelab/internal/schema"
)

// CalibrateOptions say under what traffic round trips are timed. Zero means the default.
type CalibrateOptions struct {
	Rate      float64       `key:"rate" min:"10" max:"1e5" help:"time this many GETs a second"`
	Duration  time.Duration `key:"duration" min:"100ms" max:"10m" help:"for so long"`
	ValueSize int64         `key:"value-size" unit:"bytes" min:"1B" max:"16MB" help:"on values of this size"`
}

// DefaultCalibration returns the defaults.
func DefaultCalibration() CalibrateOptions { return CalibrateOptions{2000, 3 * time.Second, 1 << 10} }

// A Calibration is the [redis] table that models a server.
type Calibration struct {
	// TOML is the table, after comments on how it was measured.
	TOML string
	// Set is the same, for Options.Set.
	Set []string
	// Model is the same as a value.
	Model fakeredis.Config
	// TripP50 is the median time of a GET.
	TripP50 time.Duration
}

const leastTrips, mostTrips = 200, 1e6

// Calibrate measures the server. It loads one master fully for under a second, and then times round trips.
func (r *Redis) Calibrate(ctx context.Context, options CalibrateOptions) (*Calibration, error) {
	usual := DefaultCalibration()
	trial := liveredis.Trial{Rate: cmp.Or(options.Rate, usual.Rate), Duration: cmp.Or(options.Duration, usual.Duration), ValueSize: cmp.Or(options.ValueSize, usual.ValueSize)}
	if trips := trial.Rate * trial.Duration.Seconds(); !(trial.Rate > 0 && trips >= leastTrips && trips <= mostTrips) || trial.ValueSize < 0 {
		return nil, InputError{errors.New("the rate and the duration must give from 200 to a million round trips")}
	}
	c, err := r.server.Calibrate(ctx, trial)
	if err != nil {
		return nil, blameRefusal(err)
	}
	c.Network.P50, c.Network.P99, c.Service = roundedTime(c.Network.P50), roundedTime(c.Network.P99), roundedTime(c.Service)
	c.ScriptService, c.Bandwidth, c.MaxMemory = roundedTime(c.ScriptService), rounded(c.Bandwidth), c.MaxMemory>>10<<10

	out := &Calibration{Model: c.Config, TripP50: c.TripP50, TOML: fmt.Sprintf("# %s, as this machine sees it.\n# A GET of %s took %s at p50 and %s at p99, over %s of them at %s a second.\n",
		r.server.Name, humanize.IBytes(uint64(trial.ValueSize)), roundedTime(c.TripP50), roundedTime(c.TripP99), humanize.Comma(int64(c.Trips)), humanize.Commaf(trial.Rate))}
	if !c.ServiceFromCPU {
		out.TOML += "# The server won't tell its CPU time, so the service times are upper bounds, and any memory limit is unknown.\n"
	}
	if c.MaxMemory > 0 {
		out.TOML += fmt.Sprintf("# max_memory is what is free under maxmemory, times %.2f to hold as many values of that size as the server does.\n", c.MemoryScale)
	}
	out.TOML += "[redis]\n"
	for _, m := range schema.FieldsOf(&c.Config).Encode().Members {
		out.TOML, out.Set = out.TOML+m.Key+" = "+m.String()+"\n", append(out.Set, "redis."+m.Key+"="+m.String())
	}
	return out, nil
}

// rounded keeps three digits.
func rounded(x float64) float64 {
	step := math.Pow(10, max(0, math.Floor(math.Log10(x))-2))
	return math.Round(x/step) * step
}

func roundedTime(d time.Duration) time.Duration { return time.Duration(rounded(float64(d))) }
