package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Mark is an instant, or a span if Until is later, on the X axis.
type Mark struct {
	Label     string
	At, Until float64
}

// Panels gives each series a plot of its own, all on the same scales. Spiky
// timelines would hide each other on one.
type Panels struct {
	X, Y   Axis
	Series []Series
	End    float64 // of the X axis
	Marks  []Mark  // in order of time
	// Behind, if set, has a second line for each panel, and Key names the two below.
	Behind, Key []Series
}

const (
	panelHeight = 84
	panelTitle  = 18
	markRow     = 13
)

func (p Panels) columns() int {
	if len(p.Series) > 5 {
		return 2
	}
	return 1
}

func (p Panels) rows() int { return (len(p.Series) + p.columns() - 1) / p.columns() }

func (p Panels) rowHeight() vg.Length {
	return max(panelHeight, 260/vg.Length(p.rows())) + panelTitle + 6
}

// markRows is the height above the top panels that the marks' labels take. It assumes the least width, which needs the most.
func (p Panels) markRows() vg.Length {
	const mostRows, besidePlot = 6, 90
	rows, across := 0, inner/vg.Length(p.columns())-besidePlot
	for _, f := range flagsOf(p.Marks, mostRows, func(at float64) vg.Length { return across * vg.Length(at/p.End) }, 0, across) {
		rows = max(rows, f.row+1)
	}
	return vg.Length(rows) * markRow
}

func (p Panels) height() vg.Length {
	return vg.Length(p.rows())*p.rowHeight() + p.markRows() + labelRoom + p.key().height()
}

func (p Panels) key() Body {
	if p.Key == nil {
		return space(0)
	}
	return Lines{Series: p.Key}.legend()
}

func (p Panels) draw(c draw.Canvas) {
	var ys extent
	for _, s := range slices.Concat(p.Series, p.Behind) {
		for _, point := range s.Points {
			ys.include(point.Y)
		}
	}
	xTicks := p.X.ticks(extent{high: p.End}, 12/p.columns())
	if last := len(xTicks) - 1; xTicks[last].At > p.End*(1+1e-9) {
		xTicks = xTicks[:last]
	}
	below := p.key().height()
	p.key().draw(draw.Crop(c, 0, 0, 0, below-c.Size().Y))
	c = drawLabels(draw.Crop(c, 0, 0, below, 0), p.X, p.Y)
	headroom, panelWidth := p.markRows(), c.Size().X/vg.Length(p.columns())
	for i, s := range p.Series {
		row, column := i/p.columns(), i%p.columns()
		area := c
		area.Min.X += vg.Length(column) * panelWidth
		area.Max.X = area.Min.X + panelWidth - 12
		area.Min.Y = c.Max.Y - headroom - vg.Length(row+1)*p.rowHeight() + 6
		panel := panel{lines: []Series{s}, marks: p.Marks}
		if p.Behind != nil {
			panel.lines = []Series{p.Behind[i], s}
		}
		if row == 0 {
			panel.headroom = headroom
		}
		area.Max.Y = area.Min.Y + p.rowHeight() - 6 + panel.headroom
		c.FillText(labelStyle, vg.Point{X: area.Min.X, Y: area.Max.Y}, s.label(panelWidth-12))

		plt := newPlot()
		plt.Add(panel)
		p.X.apply(&plt.X, xTicks)
		p.Y.apply(&plt.Y, p.Y.ticks(ys, 3))
		plt.X.Max = p.End
		plt.Draw(draw.Crop(area, 0, 0, 0, -panelTitle-panel.headroom))
	}
}

type panel struct {
	lines    []Series // the last in front
	marks    []Mark
	headroom vg.Length // for the marks' labels
}

// Plot implements plot.Plotter.
func (p panel) Plot(c draw.Canvas, plt *plot.Plot) {
	toX, toY := plt.Transforms(&c)
	for _, m := range p.marks {
		x := toX(m.At)
		if m.Until > m.At {
			fill(c, vg.Rectangle{Min: vg.Point{X: x, Y: c.Min.Y}, Max: vg.Point{X: toX(m.Until), Y: c.Max.Y}}, shadeInk)
		}
		c.StrokeLine2(markLine, x, c.Min.Y, x, c.Max.Y)
	}
	for _, f := range flagsOf(p.marks, int(p.headroom/markRow), toX, c.Min.X, c.Max.X) {
		top := c.Max.Y + p.headroom - vg.Length(f.row)*markRow
		c.StrokeLine2(markLine, f.pole, c.Max.Y, f.pole, top)
		// A flag that flies to the left hides the poles behind it.
		fill(c, vg.Rectangle{Min: vg.Point{X: f.left, Y: top - markRow + 1}, Max: vg.Point{X: f.right, Y: top}}, color.White)
		c.FillText(noteStyle, vg.Point{X: f.left, Y: top + 2}, f.text)
	}
	for i, s := range p.lines {
		line := make([]vg.Point, len(s.Points))
		for j, point := range s.Points {
			line[j] = vg.Point{X: toX(point.X), Y: toY(max(point.Y, plt.Y.Min))}
		}
		// A line behind is wider, so that it shows where the two agree.
		c.StrokeLines(draw.LineStyle{Color: s.Look.colour(), Width: 1.1 + 1.5*vg.Length(len(p.lines)-1-i)}, line)
	}
}
