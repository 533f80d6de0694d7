package traces

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// An app is an application with a cache, and its capture is what MONITOR shows of it. Times are in seconds.
type app struct {
	writesThrough bool
	// warmUp is how long it has run before the capture.
	rate, ttl, load, warmUp, length float64
}

// capture also returns how many writes and fills there were.
func (a app) capture(seed uint64) (text string, writes, fills int64) {
	type command struct {
		at        float64
		name      string
		key       uint64
		isForRead bool
	}
	random := rand.New(rand.NewPCG(seed, 0))
	keys, until := rand.NewZipf(random, 1.01, 1, 2000), map[uint64]float64{}
	var lines strings.Builder
	var pending []command
	send := func(c command) {
		i, _ := slices.BinarySearchFunc(pending, c, func(a, b command) int { return cmp.Compare(a.at, b.at) })
		pending = slices.Insert(pending, i, c)
	}
	for now := -a.warmUp; now < a.length; now += random.ExpFloat64() / a.rate {
		for ; len(pending) > 0 && pending[0].at <= now; pending = pending[1:] {
			c, arguments := pending[0], ""
			switch c.name {
			case "get":
				if end, cached := until[c.key]; !cached || c.at >= end {
					send(command{c.at + a.load*math.Exp(random.NormFloat64()/2), "set", c.key, true})
				}
			case "set":
				until[c.key], arguments = c.at+a.ttl, fmt.Sprintf(` "v" "ex" "%g"`, a.ttl)
			default:
				delete(until, c.key)
			}
			if c.at < 0 {
				continue
			}
			fmt.Fprintf(&lines, "%.6f [0 10.0.0.1:5000] %q \"%d\"%s\n", 1_700_000_000+c.at, c.name, c.key, arguments)
			if !c.isForRead {
				writes++
			} else if c.name == "set" {
				fills++
			}
		}
		key := keys.Uint64()
		switch {
		case random.Float64() > 0.05:
			send(command{now, "get", key, true})
		case a.writesThrough:
			send(command{now, "set", key, false})
		default:
			send(command{now, "del", key, false})
		}
	}
	return lines.String(), writes, fills
}

func TestACapturesSetsAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		app
		mostWrong float64
	}{
		"warm, writing through":     {app{writesThrough: true, rate: 2000, ttl: 600, load: 0.002, warmUp: 30, length: 5}, 0.07},
		"expiring, writing through": {app{writesThrough: true, rate: 2000, ttl: 10, load: 0.002, warmUp: 35, length: 5}, 0.07},
		"cold, writing through":     {app{writesThrough: true, rate: 2000, ttl: 600, load: 0.002, length: 5}, 0.01},
		"expiring, deleting":        {app{rate: 2000, ttl: 10, load: 0.002, warmUp: 35, length: 5}, 0.01},
		"cold herds, deleting":      {app{rate: 20_000, ttl: 60, load: 0.02, length: 1}, 0.01},
	} {
		text, writes, fills := c.capture(1)
		r, _, err := read(t, text, "")
		if err != nil {
			t.Fatal(err)
		}
		if found := writes + fills - r.Skipped; math.Abs(float64(found)/float64(writes)-1) > c.mostWrong {
			t.Errorf("%s: %d writes were found, where there were %d, and %d fills", name, found, writes, fills)
		}
	}
}
