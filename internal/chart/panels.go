package chart

import (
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
	Marks  []Mark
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

// Each mark's label has a row of its own above the top panels, so none collide.
func (p Panels) markRows() vg.Length { return vg.Length(min(len(p.Marks), 4)) * markRow }

func (p Panels) height() vg.Length {
	return vg.Length(p.rows())*p.rowHeight() + p.markRows() + labelRoom
}

func (p Panels) draw(c draw.Canvas) {
	var ys extent
	for _, s := range p.Series {
		for _, point := range s.Points {
			ys.include(point.Y)
		}
	}
	xTicks := p.X.ticks(extent{high: p.End}, 12/p.columns())
	if last := len(xTicks) - 1; xTicks[last].At > p.End*(1+1e-9) {
		xTicks = xTicks[:last]
	}
	c = drawLabels(c, p.X, p.Y)
	panelWidth := c.Size().X / vg.Length(p.columns())
	for i, s := range p.Series {
		row, column := i/p.columns(), i%p.columns()
		area := c
		area.Min.X += vg.Length(column) * panelWidth
		area.Max.X = area.Min.X + panelWidth - 12
		area.Min.Y = c.Max.Y - p.markRows() - vg.Length(row+1)*p.rowHeight() + 6
		panel := panel{Series: s, marks: p.Marks}
		if row == 0 {
			panel.headroom = p.markRows()
		}
		area.Max.Y = area.Min.Y + p.rowHeight() - 6 + panel.headroom
		c.FillText(labelStyle, vg.Point{X: area.Min.X, Y: area.Max.Y}, fit(labelStyle, s.Name, panelWidth-12))

		plt := newPlot()
		plt.Add(panel)
		p.X.apply(&plt.X, xTicks)
		p.Y.apply(&plt.Y, p.Y.ticks(ys, 3))
		plt.X.Max = p.End
		plt.Draw(draw.Crop(area, 0, 0, 0, -panelTitle-panel.headroom))
	}
}

type panel struct {
	Series
	marks    []Mark
	headroom vg.Length // for the marks' labels
}

// Plot implements plot.Plotter.
func (p panel) Plot(c draw.Canvas, plt *plot.Plot) {
	toX, toY := plt.Transforms(&c)
	for i, m := range p.marks {
		x, top := toX(m.At), c.Max.Y
		if m.Until > m.At {
			fill(c, vg.Rectangle{Min: vg.Point{X: x, Y: c.Min.Y}, Max: vg.Point{X: toX(m.Until), Y: c.Max.Y}}, shadeInk)
		}
		if p.headroom > 0 {
			top += p.headroom - vg.Length(i%int(p.headroom/markRow))*markRow
			label := fit(noteStyle, m.Label, c.Size().X/2)
			at := vg.Point{X: x + 3, Y: top + 2}
			if w := widthOf(noteStyle, label); at.X+w > c.Max.X {
				at.X = x - 3 - w
			}
			c.FillText(noteStyle, at, label)
		}
		c.StrokeLine2(markLine, x, c.Min.Y, x, top)
	}
	line := make([]vg.Point, len(p.Points))
	for i, point := range p.Points {
		line[i] = vg.Point{X: toX(point.X), Y: toY(max(point.Y, plt.Y.Min))}
	}
	c.StrokeLines(draw.LineStyle{Color: p.Look.colour(), Width: 1.1}, line)
}
