package diagram

import (
	"fmt"
	"strings"
)

const proseWidth = 100

// A line is built from left to right.
type line struct {
	strings.Builder
	width int
}

// put writes text at a column, unless earlier text has reached past it.
func (l *line) put(at int, text string) {
	if at >= l.width && text != "" {
		l.WriteString(strings.Repeat(" ", at-l.width) + printable(text))
		l.width = at + width(text)
	}
}

func (l *line) putAll(at []int, texts []string) {
	for i, text := range texts {
		l.put(at[i], text)
	}
}

// Text draws the diagram for a terminal.
func (d *Diagram) Text() string {
	at := d.layout()
	var names, details, start line
	for i, a := range d.Actors {
		names.put(at.lifelines[i]-width(a.Name)/2, a.Name)
		details.put(at.lifelines[i]-width(a.Detail)/2, a.Detail)
		start.put(at.lifelines[i], "│")
	}
	names.putAll(at.stores, d.Stores)
	start.putAll(at.stores, d.Start)

	lines := append(wrap(d.Title, proseWidth), "", names.String())
	if details.Len() > 0 {
		lines = append(lines, details.String())
	}
	lines = append(lines, start.String())
	for i := range d.Steps {
		lines = append(lines, d.Steps[i].line(i+1, at))
	}
	lines = append(append(lines, ""), wrap(d.Conclusion, proseWidth)...)
	return strings.Join(lines, "\n") + "\n"
}

func (s *Step) line(number int, at layout) string {
	var l line
	l.put(0, fmt.Sprintf("%*d", numberWidth, number))
	l.put(at.timeEnd-width(s.Time), s.Time)
	for actor, x := range at.lifelines {
		switch {
		case actor != min(s.From, s.To):
			l.put(x, "│")
		case s.isNote():
			l.put(x, "● "+s.label()+" ")
		default:
			l.put(x, s.arrow(at.lifelines[max(s.From, s.To)]-x))
		}
	}
	if l.putAll(at.stores, s.Values); s.Blamed {
		l.put(at.width+gap, "!")
	}
	return l.String()
}

func (s *Step) arrow(length int) string {
	shaft := strings.Repeat("─", length-width(s.label())-arrowWidth+1)
	left, right := "<", ">"
	if s.Failed {
		left, right = "x", "x"
	}
	if s.From < s.To {
		return "├─ " + s.label() + " " + shaft + right + "│"
	}
	return "│" + left + shaft + " " + s.label() + " ─┤"
}
