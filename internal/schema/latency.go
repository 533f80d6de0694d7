package schema

import (
	"errors"
	"fmt"
	"time"

	"example.com/cachelab/sim"
)

const latencyForms = `"2ms", { p50 = "2ms", p99 = "8ms" }, { mean = "2ms" } or { samples = ["1ms", "3ms"] }`

// LatencyKeys are the keys that a latency's table can have.
var LatencyKeys = []string{"p50", "p99", "mean", "samples"}

func parseLatency(n *Node) (l sim.Latency, err error) {
	span := func(n *Node) time.Duration {
		d, spanErr := durations.read(n, `max:"1h"`)
		if err == nil {
			err = spanErr
		}
		return time.Duration(d)
	}
	p50, p99, mean, samples := n.Get("p50"), n.Get("p99"), n.Get("mean"), n.Get("samples")
	switch keys := len(n.Members); {
	case n.Kind == String || n.Kind == Number:
		l.Fixed = span(n)
	case keys == 1 && mean != nil:
		l.Mean = span(mean)
	case keys == 1 && samples != nil && len(samples.Items) > 0:
		for _, item := range samples.Items {
			l.Samples = append(l.Samples, span(item))
		}
	case keys != 2 || p50 == nil || p99 == nil:
		err = expected(latencyForms, n)
	default:
		switch l.P50, l.P99 = span(p50), span(p99); {
		case err != nil:
		case l.P99 < l.P50:
			err = fmt.Errorf("p99 (%s) is below p50 (%s)", p99, p50)
		case l.P50 == 0 && l.P99 > 0:
			err = errors.New("p50 must be above zero if p99 is")
		}
	}
	return l, err
}

func formatLatency(l sim.Latency) *Node {
	span := func(d time.Duration) *Node { return durations.format(int64(d)) }
	switch {
	case l.P50 > 0:
		return &Node{Members: []Member{{"p50", span(l.P50)}, {"p99", span(l.P99)}}}
	case l.Mean > 0:
		return &Node{Members: []Member{{"mean", span(l.Mean)}}}
	case len(l.Samples) > 0:
		samples := &Node{Kind: List}
		for _, s := range l.Samples {
			samples.Items = append(samples.Items, span(s))
		}
		return &Node{Members: []Member{{"samples", samples}}}
	}
	return span(l.Fixed)
}

func rewriteLatency(n *Node) string {
	l, err := parseLatency(n)
	if err != nil {
		return ""
	}
	return formatLatency(l).String()
}
