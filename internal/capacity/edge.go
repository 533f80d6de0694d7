package capacity

import (
	"maps"
	"math"
	"slices"

	"example.com/cachelab/lab/results"
)

// A line is the values of one key, as a search sees them.
type line struct {
	start float64
	// round returns the nearest value that can be written, and allows whether it may be run.
	round  func(float64) float64
	allows func(float64) bool
	run    func(float64) (ok bool)
	// wantsMore reports whether the start failed for want of something that a harder value might bring.
	wantsMore func() bool
	// least is the first step up from zero.
	least  float64
	passed map[float64]bool
}

// An edge is where passing turns to failing. Either side is NaN if it wasn't found.
type edge struct {
	find       results.Direction
	pass, fail float64
}

// Steps outward grow slowly at first, since a run far into overload is the slowest kind.
var strides = []float64{2, 2, 2, 4, 4, 8, 8, 16}

const (
	precision = 1.02
	// From a failing start, a value that is known to be harder gets only the first few strides.
	wrongWayStrides = 3
)

// Once there is an edge, a value must pass in each of the bands that end this many times easier.
var backChecks = []float64{1.05, 1.25, 2}

func opposite(d results.Direction) results.Direction {
	if d == results.Highest {
		return results.Lowest
	}
	return results.Highest
}

func beyond(d results.Direction, x, y float64) bool {
	return x != y && (x > y) == (d == results.Highest)
}

func (l *line) passes(x float64) bool {
	if _, known := l.passed[x]; !known {
		l.passed[x] = l.run(x)
	}
	return l.passed[x]
}

// search finds the edge in one direction or, if it may turn and there is none, in the other.
func (l *line) search(find results.Direction, mayTurn bool) edge {
	anchor := l.start
	if !l.passes(anchor) {
		switch anchor = l.walk(l.start, opposite(find), strides, true); {
		case l.passes(anchor):
		case mayTurn:
			anchor = l.walk(l.start, find, strides, true)
		case l.wantsMore():
			anchor = l.walk(l.start, find, strides[:wrongWayStrides], true)
		}
		if !l.passes(anchor) {
			return edge{find, math.NaN(), l.start}
		}
	}
	e := l.edgeFrom(anchor, find)
	if math.IsNaN(e.fail) && mayTurn {
		if other := l.edgeFrom(anchor, opposite(find)); !math.IsNaN(other.fail) {
			return other
		}
	}
	return e
}

// walk steps outward until a run comes out as wanted, or the range ends. It returns where it stopped.
func (l *line) walk(x float64, d results.Direction, strides []float64, wanted bool) float64 {
	for _, stride := range strides {
		next := l.step(x, d, stride)
		if next == x {
			break
		}
		if x = next; l.passes(x) == wanted {
			break
		}
	}
	return x
}

// step goes as much of a stride as the key's range allows.
func (l *line) step(x float64, d results.Direction, stride float64) float64 {
	next := l.round(x / stride)
	if d == results.Highest {
		next = l.round(max(x*stride, l.least))
	}
	if next == x || l.allows(next) {
		return next
	}
	last, _ := l.bisect(x, next, 1, l.allows)
	return last
}

// bisect narrows the gap between a value that has a property and one that lacks it, down to a ratio.
func (l *line) bisect(has, lacks, ratio float64, property func(float64) bool) (float64, float64) {
	for low, high := min(has, lacks), max(has, lacks); high > low*ratio && (low > 0 || high > l.least); low, high = min(has, lacks), max(has, lacks) {
		middle := l.round(max(math.Sqrt(low*high), high/4))
		switch {
		case middle <= low || middle >= high:
			return has, lacks
		case property(middle):
			has = middle
		default:
			lacks = middle
		}
	}
	return has, lacks
}

// edgeFrom returns the first edge beyond a value that passes, as far as the runs can tell.
func (l *line) edgeFrom(anchor float64, d results.Direction) edge {
	for l.walk(anchor, d, strides, false); ; {
		e := l.firstEdge(anchor, d)
		if math.IsNaN(e.fail) {
			return e
		}
		e.pass, e.fail = l.bisect(e.pass, e.fail, precision, func(x float64) bool { return l.allows(x) && l.passes(x) })
		near := e.pass
		for _, times := range backChecks {
			far := l.step(e.pass, opposite(d), times)
			if !slices.ContainsFunc(l.values(d), func(x float64) bool { return beyond(d, near, x) && !beyond(d, far, x) }) {
				l.passes(far)
			}
			near = far
		}
		if now := l.firstEdge(anchor, d); now.pass == e.pass {
			return now
		}
	}
}

// values lists those that were run, toward a direction.
func (l *line) values(d results.Direction) []float64 {
	all := slices.Sorted(maps.Keys(l.passed))
	if d == results.Lowest {
		slices.Reverse(all)
	}
	return all
}

func (l *line) firstEdge(anchor float64, d results.Direction) edge {
	e := edge{d, anchor, math.NaN()}
	for _, x := range l.values(d) {
		switch {
		case !beyond(d, x, anchor):
		case l.passed[x]:
			e.pass = x
		default:
			e.fail = x
			return e
		}
	}
	return e
}

// monotonic reports whether every value that passed is easier than every one that failed.
func (l *line) monotonic(d results.Direction) bool {
	values := l.values(d)
	first := slices.IndexFunc(values, func(x float64) bool { return !l.passed[x] })
	return first < 0 || !slices.ContainsFunc(values[first:], func(x float64) bool { return l.passed[x] })
}
