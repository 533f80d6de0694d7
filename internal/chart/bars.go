package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Bar is one value, with an interval if Low < High. One without a name stands close below the last, whose name it shares.
type Bar struct {
	Name, Text       string // Text stands at the bar's end
	Look             Look
	Value, Low, High float64
}

// Bars is a horizontal bar chart from zero.
type Bars struct {
	X    Axis
	Bars []Bar
}

const (
	barRow       = 28
	barThickness = 16
	barAxis      = 44
	barTickRoom  = 30 // which the first and the last tick's labels take from the axis
)

func (b Bars) height() vg.Length { return vg.Length(len(b.Bars))*barRow + barAxis }

func (b Bars) draw(c draw.Canvas) {
	var (
		xs    extent
		names vg.Length
	)
	for _, bar := range b.Bars {
		xs.include(bar.Value, bar.High)
		names = max(names, widthOf(labelStyle, bar.Name))
	}
	p := plot.New()
	p.BackgroundColor = nil
	p.HideY()
	ticks := b.X.ticks(xs, 5)
	b.X.apply(&p.X, ticks)
	p.Y.Min, p.Y.Max, p.Y.Padding = 0, float64(len(b.Bars)), 0
	names = min(names, inner/3)
	room := inner - names - 8
	length := b.axisLength(room, p.X.Max)
	p.X.Tick.Marker = spaced(&p.X, ticks, length-barTickRoom)
	p.Add(barPlotter{b, names})
	p.Draw(drawLabels(draw.Crop(c, names+8, length-room, 0, 0), b.X, Axis{}))
}

// axisLength is the greatest that leaves each bar room for its text.
func (b Bars) axisLength(room vg.Length, top float64) vg.Length {
	length := room
	for _, bar := range b.Bars {
		if end := max(bar.Value, bar.High); end > 0 {
			length = min(length, (room-6-widthOf(tickStyle, bar.Text))*vg.Length(top/end))
		}
	}
	return length
}

type barPlotter struct {
	Bars
	nameRoom vg.Length
}

// Plot implements plot.Plotter.
func (b barPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	name, text := labelStyle, tickStyle
	name.YAlign, text.YAlign = draw.YCenter, draw.YCenter
	for i, bar := range b.Bars.Bars {
		y, end := toY(p.Y.Max-float64(i)-0.5), toX(bar.Value)
		if bar.Name == "" {
			y += barRow - barThickness - 1
		}
		fill(c, vg.Rectangle{Min: vg.Point{X: c.Min.X, Y: y - barThickness/2}, Max: vg.Point{X: end, Y: y + barThickness/2}}, bar.Look.colour())
		if bar.Low < bar.High {
			whisker := func(style draw.LineStyle, to vg.Length) {
				c.StrokeLines(style, []vg.Point{{X: toX(bar.Value), Y: y}, {X: to, Y: y}}, []vg.Point{{X: to, Y: y - 4}, {X: to, Y: y + 4}})
			}
			end = toX(bar.High)
			whisker(bar.Look.inkOn(), toX(bar.Low))
			whisker(thinLine, end)
		}
		label := fit(name, bar.Name, b.nameRoom)
		c.FillText(name, vg.Point{X: c.Min.X - 8 - widthOf(name, label), Y: y}, label)
		c.FillText(text, vg.Point{X: end + 6, Y: y}, bar.Text)
	}
	c.StrokeLine2(thinLine, c.Min.X, c.Min.Y, c.Min.X, c.Max.Y)
}
