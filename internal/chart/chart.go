// Package chart draws figures with gonum/plot, in one style: a title, a note on
// what is shown, the plot, and a legend below it where no data can be.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width  vg.Length = 760
	margin vg.Length = 18
	inner            = width - 2*margin
	pngDPI           = 144
)

// A Body is the part of a Figure that holds the data.
type Body interface {
	height() vg.Length
	draw(draw.Canvas)
}

// A Figure is one chart.
type Figure struct {
	Title, Note string
	Body        Body
}

func (f Figure) blocks() []Body {
	return []Body{newParagraph(f.Title, titleStyle), newParagraph(f.Note, noteStyle), space(10), f.Body}
}

func (f Figure) height() vg.Length { return 2*margin + column(f.blocks()).height() }

func (f Figure) drawOn(canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	fill(c, c.Rectangle, color.White)
	column(f.blocks()).draw(draw.Crop(c, margin, -margin, margin, -margin))
}

var svgMends = strings.NewReplacer(
	// Few viewers have Liberation Sans; Arial and Helvetica have its widths.
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	// XML has no way to write these.
	"\ufffe", "\ufffd", "\uffff", "\ufffd",
)

// SVG writes the figure. The same figure always gives the same bytes.
func (f Figure) SVG(w io.Writer) error {
	canvas := vgsvg.New(width, f.height())
	f.drawOn(canvas)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err := svgMends.WriteString(w, svg.String())
	return err
}

// PNG writes the figure as a bitmap. See CheckPNG.
func (f Figure) PNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(width, f.height()), vgimg.UseDPI(pngDPI))
	f.drawOn(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// CheckPNG fails if a PNG would silently leave out part of the text.
func CheckPNG(text string) error {
	for _, r := range text {
		if !hasGlyph(r) {
			return fmt.Errorf("the font for PNG charts has no %q, which %q needs; the SVG charts can show it", r, text)
		}
	}
	return nil
}

// A column stacks bodies from the top.
type column []Body

func (bodies column) height() (sum vg.Length) {
	for _, b := range bodies {
		sum += b.height()
	}
	return sum
}

func (bodies column) draw(c draw.Canvas) {
	for _, b := range bodies {
		c.Min.Y = c.Max.Y - b.height()
		b.draw(c)
		c.Max.Y = c.Min.Y
	}
}

type space vg.Length

func (s space) height() vg.Length { return vg.Length(s) }
func (space) draw(draw.Canvas)    {}

func fill(c draw.Canvas, r vg.Rectangle, colour color.Color) {
	c.SetColor(colour)
	c.Fill(r.Path())
}
