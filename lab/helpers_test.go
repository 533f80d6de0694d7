package lab

import (
	"math"
	"testing"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// instantRedis and instantDB take those parts out of a scene.
const (
	instantRedis = "\nredis = { network = \"0s\", service = \"0s\", bandwidth = \"unlimited\" }\n"
	instantDB    = "\ndb.query = \"0s\"\n"
)

func runWith(t *testing.T, text string, options Options, run RunOptions) *results.Results {
	t.Helper()
	r, err := parse(t, text, options).Run(t.Context(), run)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// An outcome is one strategy's results, with checks that name it when they fail.
type outcome struct {
	*results.Row
	detail *results.Detail
	t      *testing.T
	label  string
}

// try runs a scene for one seed, under mechanisms joined by "+".
func try(t *testing.T, scene, strategy string, set ...string) outcome {
	t.Helper()
	if testing.Short() {
		t.Skip("one cell runs one goroutine at a time, so the race detector has nothing to find")
	}
	r := runWith(t, scene, Options{Strategies: []string{strategy}, Set: set, Seeds: 1}, RunOptions{})
	label := strategy
	for _, assignment := range set {
		label += " " + assignment
	}
	return outcome{&r.Rows[0], &r.Details[0], t, label}
}

// of returns NaN if the metric has no value.
func (o outcome) of(metric string) float64 {
	if stat := o.Metrics[metric]; stat != nil {
		return stat.Value(metrics.Catalog[metrics.Find(metric)])
	}
	return math.NaN()
}

func (o outcome) between(metric string, low, high float64) outcome {
	o.t.Helper()
	if got := o.of(metric); !(got >= low && got <= high) {
		o.t.Errorf("%s: %s = %v, want %v to %v", o.label, metric, got, low, high)
	}
	return o
}

func (o outcome) is(metric string, want float64) outcome {
	o.t.Helper()
	return o.between(metric, want, want)
}

func (o outcome) near(metric string, want, share float64) outcome {
	o.t.Helper()
	return o.between(metric, want*(1-share), want*(1+share))
}

func (o outcome) atLeast(metric string, low float64) outcome {
	o.t.Helper()
	return o.between(metric, low, math.Inf(1))
}

func (o outcome) atMost(metric string, high float64) outcome {
	o.t.Helper()
	return o.between(metric, 0, high)
}

// in narrows the outcome to one workload.
func (o outcome) in(workload string) outcome {
	o.Row, o.label = &results.Row{Metrics: o.Workloads[workload]}, o.label+" in "+workload
	return o
}

// skipIfShort leaves the long simulations out of the run under the race detector.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long simulation")
	}
	t.Parallel()
}

func parse(t testing.TB, text string, options Options) *Experiment {
	t.Helper()
	e, err := Parse(t.Context(), "test.toml", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}
