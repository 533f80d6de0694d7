package chart

import (
	"image/color"
	"math"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The first seven are Okabe and Ito's, less the yellow that vanishes on white;
// the rest are from Paul Tol's muted set. Both were made for colour-blind readers.
var palette = []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x332288, 0x888888, 0x44aa99}

var (
	dashes = [][]vg.Length{nil, {7, 3}, {2, 2.5}, {7, 2.5, 2, 2.5}, {12, 4}}
	// Corners, and the angle of the first in turns.
	glyphs = []polygon{{16, 0}, {4, 0.125}, {3, 0.25}, {4, 0}, {3, 0.75}, {5, 0.25}, {3, 0}}

	ink       = color.Gray{0x20}
	mutedInk  = color.Gray{0x5c}
	gridInk   = color.Gray{0xe4}
	shadeInk  = color.NRGBA{A: 0x12}
	thinLine  = draw.LineStyle{Color: ink, Width: 0.8}
	markLine  = draw.LineStyle{Color: mutedInk, Width: 0.8, Dashes: []vg.Length{3, 2}}
	gridStyle = draw.LineStyle{Color: gridInk, Width: 0.6}

	titleStyle = textStyle(15, ink, xfont.WeightBold)
	noteStyle  = textStyle(10.5, mutedInk, xfont.WeightNormal)
	labelStyle = textStyle(11, ink, xfont.WeightNormal)
	tickStyle  = textStyle(10, ink, xfont.WeightNormal)
)

// A Look is a series' place in the palette. Give a strategy the same one everywhere.
// Dashes and markers differ too, so that colour is never the only clue.
type Look int

// Grey is the Look of what stands behind.
const Grey Look = 10

func (l Look) colour() color.Color {
	rgb := palette[int(l)%len(palette)]
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

// inkOn returns a thin line that shows on an area of the Look's colour.
func (l Look) inkOn() draw.LineStyle {
	if r, _, _, _ := color.GrayModel.Convert(l.colour()).RGBA(); r < 0x6000 {
		return draw.LineStyle{Color: color.White, Width: thinLine.Width}
	}
	return thinLine
}

func (l Look) line() draw.LineStyle {
	return draw.LineStyle{Color: l.colour(), Width: 1.8, Dashes: dashes[int(l)%len(dashes)]}
}

func (l Look) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: l.colour(), Radius: 4.5, Shape: glyphs[int(l)%len(glyphs)]}
}

// A polygon is a solid marker. gonum/plot has only three.
type polygon struct {
	corners int
	turn    float64
}

// DrawGlyph implements draw.GlyphDrawer.
func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	radius := style.Radius * (0.65 + 1.5/vg.Length(p.corners)) // so that all look about one size
	outline := make([]vg.Point, p.corners)
	for i := range outline {
		y, x := math.Sincos(2 * math.Pi * (p.turn + float64(i)/float64(p.corners)))
		outline[i] = centre.Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(radius))
	}
	c.FillPolygon(style.Color, outline)
}

func textStyle(size vg.Length, colour color.Color, weight xfont.Weight) text.Style {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size, Weight: weight}
	return text.Style{Color: colour, Font: face, YAlign: draw.YTop, Handler: plot.DefaultTextHandler}
}

func hasGlyph(r rune) bool {
	index, err := font.DefaultCache.Lookup(labelStyle.Font, 1).Face.GlyphIndex(nil, r)
	return err == nil && index != 0
}

// widthOf allows a full em for each character that a viewer takes from another font.
func widthOf(style text.Style, s string) (w vg.Length) {
	own := strings.Map(func(r rune) rune {
		if hasGlyph(r) {
			return r
		}
		w += style.Font.Size
		return -1
	}, s)
	return w + style.Width(own)
}

func widest(style text.Style, texts []string) (w vg.Length) {
	for _, s := range texts {
		w = max(w, widthOf(style, s))
	}
	return w
}

// fit shortens text in the middle until it fits.
func fit(style text.Style, s string, room vg.Length) string {
	runes := []rune(s)
	for keep := len(runes) - 1; keep > 0 && widthOf(style, s) > room; keep = keep * 19 / 20 {
		s = string(runes[:keep-keep/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return s
}

// A paragraph is text wrapped to the figure's width.
type paragraph struct {
	style text.Style
	lines []string
}

func newParagraph(s string, style text.Style) paragraph {
	p := paragraph{style: style}
	for word := range strings.FieldsSeq(s) {
		if last := len(p.lines) - 1; last >= 0 && widthOf(style, p.lines[last]+" "+word) <= inner {
			p.lines[last] += " " + word
		} else {
			p.lines = append(p.lines, fit(style, word, inner))
		}
	}
	return p
}

func (p paragraph) leading() vg.Length { return p.style.Font.Size * 1.4 }
func (p paragraph) height() vg.Length  { return vg.Length(len(p.lines)) * p.leading() }

func (p paragraph) draw(c draw.Canvas) {
	for i, line := range p.lines {
		c.FillText(p.style, vg.Point{X: c.Min.X, Y: c.Max.Y - vg.Length(i)*p.leading()}, line)
	}
}
