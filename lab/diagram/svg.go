package diagram

import (
	"fmt"
	"html"
	"strings"
)

// The picture is laid out in characters of a monospaced font, so that it needs no font's metrics.
const (
	charWidth  = 7.3
	lineHeight = 18
	stepHeight = 30
	margin     = 16

	ink       = "#202020"
	mutedInk  = "#6b6b6b"
	blamedInk = "#b34700"
)

type picture struct {
	strings.Builder
	layout
	y int // of the baseline
}

func xOf(column int) float64 { return margin + charWidth*float64(column) }

func (p *picture) add(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n", args...) }

func (p *picture) text(x float64, y int, colour, attributes, text string) {
	if text != "" {
		p.add(`<text x="%.0f" y="%d" fill="%s"%s>%s</text>`, x, y, colour, attributes, html.EscapeString(printable(text)))
	}
}

const (
	bold    = ` font-weight="bold"`
	centred = ` text-anchor="middle"`
	toLeft  = ` text-anchor="end"`
)

func (p *picture) prose(text, attributes string) {
	for _, line := range wrap(text, p.width) {
		p.y += lineHeight
		p.text(margin, p.y, ink, attributes, line)
	}
}

// SVG draws the diagram. Each step is a group of the class "step", in order, for a page to step through.
func (d *Diagram) SVG() string {
	p := &picture{layout: d.layout()}
	p.y = margin / 2
	p.prose(d.Title, bold)
	p.y += stepHeight
	p.heading(d)
	before := d.Start
	for i := range d.Steps {
		p.y += stepHeight
		p.step(i+1, &d.Steps[i], before)
		before = d.Steps[i].Values
	}
	p.y += lineHeight
	p.prose(d.Conclusion, "")
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%[2]d" viewBox="0 0 %.0[1]f %[2]d" role="img" `+
		`font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12">
<title>%[3]s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%[4]s</svg>
`, xOf(p.width)+margin, p.y+margin, html.EscapeString(printable(d.Title)), p.String())
}

func (p *picture) heading(d *Diagram) {
	top := p.y + lineHeight + lineHeight/3
	for i, a := range d.Actors {
		x := xOf(p.lifelines[i])
		p.text(x, p.y, ink, bold+centred, a.Name)
		p.text(x, p.y+lineHeight-3, mutedInk, centred, a.Detail)
		p.add(`<path d="M%.0f %dv%d" stroke="#c8c8c8"/>`, x, top, stepHeight*len(d.Steps)+lineHeight/3)
	}
	for i, name := range d.Stores {
		p.text(xOf(p.stores[i]), p.y, ink, bold, name)
		p.text(xOf(p.stores[i]), p.y+lineHeight, mutedInk, "", d.Start[i])
	}
	p.y += lineHeight
}

func (p *picture) step(number int, s *Step, before []string) {
	colour, from, to := ink, xOf(p.lifelines[s.From]), xOf(p.lifelines[s.To])
	background := "#fff"
	if p.add(`<g class="step">`); s.Blamed {
		colour, background = blamedInk, "#fdf0e7"
		p.add(`<rect x="%d" y="%d" width="%.0f" height="%d" fill="#e86f1a" opacity="0.1"/>`, margin/2, p.y-stepHeight+7, xOf(p.width), stepHeight)
	}
	p.text(xOf(numberWidth), p.y-4, mutedInk, toLeft, fmt.Sprint(number))
	p.text(xOf(p.timeEnd), p.y-4, mutedInk, toLeft, s.Time)

	labelWidth := charWidth * float64(width(s.label()))
	x, y, direction := from+gap*charWidth, p.y-5, 1.0
	if to < from {
		x, direction = from-gap*charWidth-labelWidth, -1
	}
	// The label hides the lifelines that it crosses.
	p.add(`<rect x="%.0f" y="%d" width="%.0f" height="15" fill="%s"/>`, x-2, y-12, labelWidth+4, background)
	p.text(x, y, colour, "", s.label())
	switch {
	case s.isNote():
		p.add(`<circle cx="%.0f" cy="%d" r="3.5" fill="%s"/>`, from, y-4, colour)
	case s.Failed:
		p.add(`<path d="M%.0f %dH%.0fm-4 -4l8 8m0 -8l-8 8" stroke="%s" fill="none"/>`, from, p.y, to-8*direction, colour)
	default:
		p.add(`<path d="M%.0f %dH%.0fl%.0f -3.5v7l%.0f -3.5" stroke="%[6]s" fill="%[6]s"/>`, from, p.y, to, -8*direction, 8*direction, colour)
	}
	for i, value := range s.Values {
		if value == before[i] {
			p.text(xOf(p.stores[i]), p.y-4, mutedInk, "", value)
		} else {
			p.text(xOf(p.stores[i]), p.y-4, colour, bold, value)
		}
	}
	p.add(`</g>`)
}
