// Package diagram holds sequence diagrams as plain data, and draws them as text, Mermaid and SVG.
package diagram

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// A Diagram is a sequence of steps between actors, with what the stores hold after each.
type Diagram struct {
	Title  string  `json:"title"`
	Actors []Actor `json:"actors"`
	// Stores names the places that hold a value, and Start has their values before the first step.
	Stores []string `json:"stores"`
	Start  []string `json:"start"`
	Steps  []Step   `json:"steps"`
	// Conclusion is one sentence on what went wrong.
	Conclusion string `json:"conclusion"`
}

// An Actor is a column.
type Actor struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// A Step is an arrow between two actors, by their indices, or a note on one.
type Step struct {
	// Time is empty if only the order is known.
	Time  string `json:"time,omitempty"`
	From  int    `json:"from"`
	To    int    `json:"to"`
	Text  string `json:"text"`
	Reply string `json:"reply,omitempty"`
	// Failed means that the step had no effect.
	Failed bool `json:"failed,omitempty"`
	// Blamed marks the steps that the conclusion is about.
	Blamed bool `json:"blamed,omitempty"`
	// Values has one for each store, which is empty if it is not known.
	Values []string `json:"values"`
}

func (s *Step) isNote() bool { return s.From == s.To }

func (s *Step) label() string {
	if s.Reply == "" {
		return printable(s.Text)
	}
	return printable(s.Text + " → " + s.Reply)
}

// printable keeps a key from a trace, or a strategy's name, from breaking a line or a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

func width(text string) int { return ansi.StringWidth(printable(text)) }

// A layout places a diagram's parts, in characters from the left.
type layout struct {
	timeEnd   int   // the step's number comes first, then its time
	lifelines []int // by actor
	stores    []int // where each starts
	width     int
}

const (
	numberWidth = 3
	gap         = 2
	// What an arrow takes besides its label.
	arrowWidth = 6
)

func (d *Diagram) layout() (l layout) {
	l.timeEnd = numberWidth
	for _, s := range d.Steps {
		if s.Time != "" {
			l.timeEnd = max(l.timeEnd, numberWidth+gap+width(s.Time))
		}
	}
	right := l.timeEnd
	for i, a := range d.Actors {
		heading := max(width(a.Name), width(a.Detail))
		x := right + gap + heading/2
		for _, s := range d.Steps {
			if !s.isNote() && max(s.From, s.To) == i {
				x = max(x, l.lifelines[min(s.From, s.To)]+width(s.label())+arrowWidth)
			}
		}
		l.lifelines, right = append(l.lifelines, x), x+(heading+1)/2
	}
	for _, s := range d.Steps {
		if s.isNote() {
			right = max(right, l.lifelines[s.From]+gap+width(s.label()))
		}
	}
	right++
	for i, name := range d.Stores {
		widest := max(width(name), width(d.Start[i]))
		for _, s := range d.Steps {
			widest = max(widest, width(s.Values[i]))
		}
		l.stores, right = append(l.stores, right+gap), right+gap+widest
	}
	l.width = right
	return l
}

// wrap breaks at spaces only, since names and keys have hyphens.
func wrap(text string, limit int) (lines []string) {
	for word := range strings.FieldsSeq(printable(text)) {
		if last := len(lines) - 1; last >= 0 && width(lines[last])+1+width(word) <= limit {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
