package chart

import "fmt"

// This file lets the browser's charts have the looks and axes of those drawn here.

// Colour returns it as CSS writes it.
func (l Look) Colour() string { return fmt.Sprintf("#%06x", palette[int(l)%len(palette)]) }

// Dashes returns the lengths of the line's dashes and gaps, or nil if it is solid.
func (l Look) Dashes() (lengths []float64) {
	for _, length := range l.line().Dashes {
		lengths = append(lengths, float64(length))
	}
	return lengths
}

// TicksAround returns about so many round positions, which enclose the values.
func (a Axis) TicksAround(values []float64, about int) []Tick {
	var e extent
	e.include(values...)
	return a.ticks(e, about)
}
