package chart

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis describes one dimension of a plot.
type Axis struct {
	Label string
	// Log asks for a logarithmic scale. Zero, if it occurs, gets a tick below the rest.
	Log bool
	// Format writes a tick's value.
	Format func(float64) string
	// Ticks, if set, fixes the ticks, and the range with them.
	Ticks []Tick
}

// Title returns the label, with a word on the scale unless it is linear.
func (a Axis) Title() string {
	if a.Log {
		return strings.TrimSpace(a.Label + " (log scale)")
	}
	return a.Label
}

// LogIfSpread takes a log scale for values that are far apart.
func (a Axis) LogIfSpread(values []float64) Axis {
	var e extent
	e.include(values...)
	a.Log = e.any && e.high >= 50*e.low
	return a
}

// A Tick is a labelled position.
type Tick struct {
	At    float64
	Label string
}

// An extent is the range of some values.
type extent struct {
	low, high float64
	any, zero bool // whether there are values above zero, and at it
}

func (e *extent) include(values ...float64) {
	for _, v := range values {
		switch {
		case math.IsNaN(v):
		case v == 0:
			e.zero = true
		case e.any:
			e.low, e.high = min(e.low, v), max(e.high, v)
		default:
			e.low, e.high, e.any = v, v, true
		}
	}
}

// ticks returns round positions that enclose the data. A linear axis starts at zero.
func (a Axis) ticks(e extent, about int) (ticks []Tick) {
	if a.Ticks != nil {
		return a.Ticks
	}
	add := func(v float64) { ticks = append(ticks, Tick{v, a.Format(v)}) }
	if !a.Log {
		if e.high <= 0 {
			e.high = 1
		}
		step := roundStep(e.high / float64(about))
		for i := 0.0; (i-1)*step < e.high*(1-1e-9); i++ {
			add(i * step)
		}
		return ticks
	}
	if !e.any {
		e.low, e.high = 1, 1
	}
	first := math.Floor(math.Log10(e.low))
	last := max(first+1, math.Ceil(math.Log10(e.high)))
	step := math.Ceil((last - first) / float64(2*about))
	if e.zero {
		ticks = append(ticks, Tick{math.Pow(10, first-step), "0"})
	}
	for power := first; power < last+step; power += step {
		add(math.Pow(10, power))
		if last-first <= 2 && power < last {
			add(2 * math.Pow(10, power))
			add(5 * math.Pow(10, power))
		}
	}
	return ticks
}

// roundStep returns 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= least {
			return m * power
		}
	}
	return 10 * power
}

func (a Axis) apply(axis *plot.Axis, ticks []Tick) {
	marks := make(plot.ConstantTicks, len(ticks))
	for i, t := range ticks {
		marks[i] = plot.Tick{Value: t.At, Label: t.Label}
	}
	axis.Min, axis.Max, axis.Tick.Marker = ticks[0].At, ticks[len(ticks)-1].At, marks
	if a.Log {
		axis.Scale = plot.LogScale{}
	}
	axis.Tick.Label.Font, axis.Tick.Length, axis.Padding = tickStyle.Font, 4, 0
	if axis.Tick.Label.YAlign == draw.YTop {
		axis.Tick.Label.YAlign -= 0.2 // or a tick would run into its label
	}
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(&plotter.Grid{Horizontal: gridStyle, Vertical: gridStyle})
	return p
}

// labelRoom is what the label of each axis takes.
const labelRoom = 20

// drawLabels returns the room that is left. gonum/plot's own labels sit off
// centre on a logarithmic axis, and can't serve several plots.
func drawLabels(c draw.Canvas, x, y Axis) draw.Canvas {
	style := labelStyle
	style.XAlign = draw.XCenter
	c.FillText(style, vg.Point{X: c.Center().X + labelRoom, Y: c.Min.Y + labelRoom - 6}, fit(style, x.Title(), inner))
	if y.Label == "" {
		return draw.Crop(c, 0, 0, labelRoom, 0)
	}
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Center().Y + labelRoom}, y.Title())
	return draw.Crop(c, labelRoom, 0, labelRoom, 0)
}
