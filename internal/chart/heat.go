package chart

import (
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Tile is one place in a HeatMap.
type Tile struct {
	// Winners share the tile in stripes, by their positions in Names. With none, or too many, it is grey.
	Winners []int
	// Name replaces the winners' names, and Value stands below them.
	Name, Value string
	// Heat, from 0 to 1, shades the tile if the map has no Names.
	Heat float64
}

// A HeatMap is a grid of two keys' values.
type HeatMap struct {
	X, Y          string
	Columns, Rows []string
	// Tiles is by row, from the bottom, and then by column.
	Tiles [][]Tile
	Names []string
	// Blank says what a grey tile is.
	Blank string
}

const (
	tallestTile = 56
	tallestGrid = 560
	textRow     = 13
	textInset   = 5
	mostStripes = 4
)

// numberSign keeps a name's number from being read as a value.
const numberSign = "#"

var blankInk = color.Gray{0xee}

func (h HeatMap) tileHeight() vg.Length { return min(tallestTile, tallestGrid/vg.Length(len(h.Rows))) }

// The legend numbers the names, for tiles too small for them.
func (h HeatMap) legend() Body {
	if h.Names == nil {
		return space(0)
	}
	var entries []Series
	for i, name := range h.Names {
		entries = append(entries, Series{Name: numberSign + strconv.Itoa(i+1) + "  " + name, Look: Look(i)})
	}
	g := Lines{Series: append(entries, Series{Name: h.Blank, Look: blank})}.legend()
	g.swatches = true
	return g
}

const blank Look = -1

// tint is light enough for dark text.
func (l Look) tint() color.Color {
	if l == blank {
		return blankInk
	}
	return lighten(l.colour(), 0.45)
}

func lighten(c color.Color, strength float64) color.Color {
	r, g, b, _ := c.RGBA()
	mix := func(x uint32) uint8 { return uint8(0xff - strength*float64(0xff-x>>8)) }
	return color.RGBA{mix(r), mix(g), mix(b), 0xff}
}

func (h HeatMap) height() vg.Length {
	return vg.Length(len(h.Rows))*h.tileHeight() + h.columnLabelRoom() + labelRoom + h.legend().height()
}

func (h HeatMap) rowLabelRoom() vg.Length { return min(widest(tickStyle, h.Rows), inner/4) }

func (h HeatMap) columnLabels() []string {
	at := make([]vg.Length, len(h.Columns))
	for i := range at {
		at[i] = (inner - labelRoom - h.rowLabelRoom() - tickGap) * vg.Length(i) / vg.Length(len(at))
	}
	return apart(h.Columns, at)
}

func (h HeatMap) columnLabelRoom() vg.Length {
	breaks := 0
	for _, label := range h.columnLabels() {
		breaks = max(breaks, strings.Count(label, "\n"))
	}
	return 20 + vg.Length(breaks)*textRow
}

func (h HeatMap) draw(c draw.Canvas) {
	legend := h.legend()
	legend.draw(draw.Crop(c, 0, 0, 0, legend.height()-c.Size().Y))
	c = drawLabels(draw.Crop(c, 0, 0, legend.height(), 0), Axis{Label: h.X}, Axis{Label: fit(labelStyle, h.Y, c.Size().Y-legend.height())})
	left := h.rowLabelRoom()
	c = draw.Crop(c, left+tickGap, 0, h.columnLabelRoom(), 0)
	size := vg.Point{X: c.Size().X / vg.Length(len(h.Columns)), Y: h.tileHeight()}
	at := func(column, row int) vg.Point {
		return c.Min.Add(vg.Point{X: size.X * vg.Length(column), Y: size.Y * vg.Length(row)})
	}
	// Values stand on every tile or on none.
	crowded := slices.ContainsFunc(slices.Concat(h.Tiles...), func(t Tile) bool { return widthOf(tickStyle, t.Value) > size.X-textInset })
	for row, tiles := range h.Tiles {
		for column, tile := range tiles {
			if crowded {
				tile.Value = ""
			}
			h.drawTile(c, tile, vg.Rectangle{Min: at(column, row), Max: at(column+1, row+1)})
		}
	}
	for column, label := range h.columnLabels() {
		for i, line := range strings.Split(label, "\n") {
			// The last may be wider than its tile, and must not leave the page.
			middle := at(column, 0).Add(vg.Point{X: size.X / 2, Y: -10 - vg.Length(i)*textRow})
			middle.X = min(middle.X, c.Max.X+margin-2-widthOf(tickStyle, line)/2)
			centred(c, tickStyle, middle, line)
		}
	}
	for row, step := 0, 1+int(textRow/size.Y); row < len(h.Rows); row += step {
		label := fit(tickStyle, h.Rows[row], left)
		centred(c, tickStyle, at(0, row).Add(vg.Point{X: -6 - widthOf(tickStyle, label)/2, Y: size.Y / 2}), label)
	}
}

func centred(c draw.Canvas, style text.Style, at vg.Point, s string) {
	style.YAlign = draw.YCenter
	c.FillText(style, vg.Point{X: at.X - widthOf(style, s)/2, Y: at.Y}, s)
}

func (h HeatMap) drawTile(c draw.Canvas, tile Tile, r vg.Rectangle) {
	joint := min(1, r.Size().X/20, r.Size().Y/20)
	r = vg.Rectangle{Min: r.Min.Add(vg.Point{X: joint, Y: joint}), Max: r.Max.Sub(vg.Point{X: joint, Y: joint})}
	if h.Names == nil && tile.Name == "" {
		fill(c, r, lighten(Look(0).colour(), 0.05+0.65*tile.Heat))
	} else {
		fill(c, r, blankInk)
	}
	middle := r.Min.Add(r.Size().Scale(0.5))
	var names, numbers []string
	for i, winner := range tile.Winners {
		stripe := r
		stripe.Min.X += r.Size().X * vg.Length(i) / vg.Length(len(tile.Winners))
		if len(tile.Winners) <= mostStripes {
			fill(c, stripe, Look(winner).tint())
		}
		names, numbers = append(names, h.Names[winner]), append(numbers, strconv.Itoa(winner+1))
	}
	lines, labels := []string{}, []string{tile.Name, strings.Join(names, " ~ ")}
	if len(numbers) > 0 {
		labels = append(labels, numberSign+strings.Join(numbers, " ~ "+numberSign), numberSign+strings.Join(numbers, ","))
	}
	if len(numbers) > mostStripes {
		labels = append(labels, numberSign+numbers[0]+" ~ …")
	}
	if tile.Value == "" {
		labels = append(labels, strings.Join(numbers, ","))
	}
	if i := slices.IndexFunc(labels, func(s string) bool { return s != "" && widthOf(tickStyle, s) <= r.Size().X-textInset }); i >= 0 {
		lines = append(lines, labels[i])
	}
	if tile.Value != "" {
		lines = append(lines, tile.Value)
	}
	lines = lines[:min(len(lines), int((r.Size().Y+3)/textRow))]
	if plate := (vg.Point{X: widest(tickStyle, lines)/2 + 2, Y: vg.Length(len(lines)) * textRow / 2}); len(tile.Winners) > 1 && len(tile.Winners) <= mostStripes && len(lines) > 0 {
		fill(c, vg.Rectangle{Min: middle.Sub(plate), Max: middle.Add(plate)}, color.NRGBA{0xff, 0xff, 0xff, 0xb0})
	}
	for i, line := range lines {
		centred(c, tickStyle, middle.Add(vg.Point{Y: (vg.Length(len(lines)-1)/2 - vg.Length(i)) * textRow}), line)
	}
}
