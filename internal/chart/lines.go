package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Point is a value, with an interval if Low < High. A NaN leaves a gap.
type Point struct{ X, Y, Low, High float64 }

// A Series is one line.
type Series struct {
	Name string
	// Aside follows the name, and is never shortened: a figure with its middle cut out is another figure.
	Aside  string
	Look   Look
	Points []Point
}

func (s Series) label(room vg.Length) string {
	return fit(labelStyle, s.Name, room-widthOf(labelStyle, s.Aside)) + s.Aside
}

// Lines is several series on one plot.
type Lines struct {
	X, Y   Axis
	Series []Series
	// Markers shows each point, with its interval. Apart leaves out the lines between them.
	Markers, Apart bool
	// Dodge sets the series a little aside from one another, so that equal values and intervals all show.
	Dodge bool
}

const (
	plotHeight  = 330
	markerRoom  = 6
	widestDodge = 24
	leastAxis   = inner - 140 // however wide the Y axis's labels are
)

func (l Lines) height() vg.Length { return plotHeight + l.legend().height() }

func (l Lines) draw(c draw.Canvas) {
	var xs, ys extent
	for _, s := range l.Series {
		for _, p := range s.Points {
			if !math.IsNaN(p.Y) {
				xs.include(p.X)
				ys.include(p.Y)
				if p.Low < p.High {
					ys.include(max(p.Low, 0), p.High)
				}
			}
		}
	}
	p := newPlot()
	p.Add(l)
	l.X.apply(&p.X, l.X.ticks(xs, 8))
	if l.X.Ticks != nil {
		p.X.Tick.Marker = spaced(&p.X, l.X.Ticks, leastAxis)
	}
	l.Y.apply(&p.Y, l.Y.ticks(ys, 6))
	if l.Markers { // which would otherwise sit on the axes and their labels
		p.X.Padding, p.Y.Padding = markerRoom, markerRoom+widestDodge/2
	}
	below := l.legend().height()
	p.Draw(drawLabels(draw.Crop(c, 0, -12, below, 0), l.X, l.Y))
	c.Max.Y = c.Min.Y + below
	l.legend().draw(c)
}

// spaced returns the labelled ticks that have room on an X axis of that length.
func spaced(axis *plot.Axis, ticks []Tick, length vg.Length) (kept plot.ConstantTicks) {
	var (
		labels []string
		at     []vg.Length
	)
	for _, t := range ticks {
		if t.Label != "" {
			kept, labels, at = append(kept, plot.Tick{Value: t.At}), append(labels, t.Label), append(at, length*vg.Length(axis.Norm(t.At)))
		}
	}
	for i, label := range apart(labels, at) {
		kept[i].Label = label
	}
	return kept
}

// Plot implements plot.Plotter.
func (l Lines) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	dodge := l.dodge(toX)
	for i, s := range l.Series {
		nudge := (vg.Length(i) - vg.Length(len(l.Series)-1)/2) * dodge
		runs := [][]vg.Point{nil}
		for _, point := range s.Points {
			if math.IsNaN(point.Y) {
				runs = append(runs, nil)
				continue
			}
			at := vg.Point{X: toX(point.X) + nudge, Y: toY(max(point.Y, p.Y.Min))}
			runs[len(runs)-1] = append(runs[len(runs)-1], at)
			if l.Markers && point.Low < point.High {
				c.StrokeLine2(draw.LineStyle{Color: s.Look.colour(), Width: 1}, at.X, toY(max(point.Low, p.Y.Min)), at.X, toY(point.High))
			}
			if l.Markers {
				c.DrawGlyphNoClip(s.Look.glyph(), at)
			}
		}
		for _, run := range runs {
			if len(run) > 1 && !l.Apart {
				c.StrokeLines(s.Look.line(), run)
			}
		}
	}
}

// dodge returns the distance between neighbouring series. It keeps each near its own place on the X axis.
func (l Lines) dodge(toX func(float64) vg.Length) vg.Length {
	if !l.Dodge {
		return 0
	}
	step, spread, points := vg.Length(4), vg.Length(widestDodge), l.Series[0].Points
	if l.Apart {
		step, spread = 9, 120
	}
	for i := 1; i < len(points); i++ {
		spread = min(spread, (toX(points[i].X)-toX(points[i-1].X))/2)
	}
	return min(step, spread/vg.Length(len(l.Series)))
}

// A legend flows its entries over as many rows as they need.
type legend struct {
	Lines
	places []vg.Point // from the top left, downward
	// swatches shows areas of colour in place of lines.
	swatches bool
}

const (
	legendRow    = 17
	legendSample = 30
	legendGap    = 20
)

func (l Lines) legend() legend {
	g, at := legend{Lines: l}, vg.Point{Y: 12}
	for _, s := range l.Series {
		w := legendSample + 6 + widthOf(labelStyle, s.Name+s.Aside)
		if at.X > 0 && at.X+w > inner {
			at = vg.Point{Y: at.Y + legendRow}
		}
		g.places = append(g.places, at)
		at.X += w + legendGap
	}
	return g
}

func (g legend) height() vg.Length { return g.places[len(g.places)-1].Y + legendRow }

func (g legend) draw(c draw.Canvas) {
	for i, s := range g.Series {
		x, top := c.Min.X+g.places[i].X, c.Max.Y-g.places[i].Y
		if g.swatches {
			fill(c, vg.Rectangle{Min: vg.Point{X: x, Y: top - 13}, Max: vg.Point{X: x + legendSample, Y: top - 1}}, s.Look.tint())
		} else if !g.Apart {
			c.StrokeLine2(s.Look.line(), x, top-7, x+legendSample, top-7)
		}
		if g.Markers {
			c.DrawGlyphNoClip(s.Look.glyph(), vg.Point{X: x + legendSample/2, Y: top - 7})
		}
		c.FillText(labelStyle, vg.Point{X: x + legendSample + 6, Y: top}, s.label(inner-legendSample-6))
	}
}
