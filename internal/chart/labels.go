package chart

import (
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

const (
	tickGap       = 8
	leastTickRoom = 80
	mostTickLines = 3
)

// apart returns labels for rising positions, such that none collide. A long one is broken at its
// commas and shortened. One that still has no room is left empty, though never the first or the last.
func apart(labels []string, at []vg.Length) []string {
	room := inner / 3
	for i := 1; i < len(at); i++ {
		room = min(room, max(at[i]-at[i-1]-tickGap, leastTickRoom))
	}
	kept, reaches := make([]string, len(labels)), make([]vg.Length, len(labels))
	for i, label := range labels {
		lines := []string{label}
		if widthOf(tickStyle, label) > room {
			lines = strings.SplitN(strings.Trim(label, "{} "), ", ", mostTickLines)
		}
		for k := range lines {
			lines[k] = fit(tickStyle, lines[k], room)
		}
		kept[i], reaches[i] = strings.Join(lines, "\n"), (widest(tickStyle, lines)+tickGap)/2
	}
	for i, previous, last := 1, 0, len(at)-1; i < last; i++ {
		if at[i]-at[previous] < reaches[i]+reaches[previous] || at[last]-at[i] < reaches[i]+reaches[last] {
			kept[i] = ""
		} else {
			previous = i
		}
	}
	return kept
}

// A flag is a mark's label above a plot, on a pole that stands at the mark. Row 0 is the highest.
type flag struct {
	text              string
	pole, left, right vg.Length
	row               int
}

// flagsOf takes marks in order of time. It leaves out a flag that would cover another, or whose pole would cross one.
func flagsOf(marks []Mark, rows int, toX func(float64) vg.Length, left, right vg.Length) (flags []flag) {
	for _, m := range marks {
		f := flag{text: fit(noteStyle, m.Label, (right-left)/2), pole: toX(m.At)}
		w := widthOf(noteStyle, f.text)
		if f.left = f.pole + 3; f.left+w > right {
			f.left = f.pole - 3 - w
		}
		f.right = f.left + w
		hits := func(g flag) bool {
			return g.row == f.row && min(f.left, f.pole) < g.right+tickGap && g.left < f.right+tickGap || g.row > f.row && g.left < f.pole && f.pole < g.right
		}
		for f.row < rows && slices.ContainsFunc(flags, hits) {
			f.row++
		}
		if f.row < rows {
			flags = append(flags, f)
		}
	}
	return flags
}
