package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/lab"
)

// verdictReport gives each row in full, with the diagrams of the properties that were asked about.
func verdictReport(x *lab.Exploration, checks []lab.Property) string {
	var sections []string
	for _, row := range x.Rows {
		heading := row.Strategy
		if len(row.Faults) > 0 {
			heading += ", with " + strings.Join(wordsOf[string](row.Faults), " and ")
		}
		var table [][]string
		var diagrams, undrawn []string
		for _, p := range lab.Properties() {
			table = append(table, []string{"  " + string(p), string(row.Verdicts[p]), p.Meaning()})
			if v := row.Violations[p]; v != nil && slices.Contains(checks, p) {
				diagrams = append(diagrams, v.Diagram.Text()+"Again: cachelab explore --replay "+v.Token+"\n")
			} else if v != nil {
				undrawn = append(undrawn, string(p))
			}
		}
		text := paragraph(heading) + aligned(table) + "\n" + extent(&row)
		if row.CutShort != "" {
			text += paragraph("Some verdicts are unknown, because " + row.CutShort + ".")
		}
		if undrawn != nil {
			text += "To draw the other violations, add --check " + strings.Join(undrawn, ",") + "\n"
		}
		sections = append(append(sections, text), diagrams...)
	}
	return strings.Join(sections, "\n")
}

// assumptions says what the rows' verdicts take for granted, and leave out.
func assumptions(rows ...lab.ExploreRow) string {
	all := []string{"Any step may be delayed without bound", "no TTL or timeout fires"}
	if pause := rows[0].MaxPause; pause != "" {
		all[0] = "No actor pauses longer than " + pause
	}
	for _, row := range rows {
		for _, cut := range row.Cuts {
			if !slices.Contains(all, cut) {
				all = append(all, cut)
			}
		}
	}
	return strings.Join(all, "; ") + "."
}

func extent(row *lab.ExploreRow) string {
	text := fmt.Sprintf("%s schedules through %s states, on one row:\n", humanize.Comma(row.Schedules), humanize.Comma(row.States))
	for _, scene := range row.Scenes {
		text += "  " + scene.String() + "\n"
	}
	return text + paragraph(assumptions(*row))
}

// matrixReport has a line for each strategy and a column for each set of faults. A cell has the initials of what holds.
func matrixReport(x *lab.Exploration, checks []lab.Property) string {
	shown := slices.DeleteFunc(lab.Properties(), func(p lab.Property) bool { return p != "converges" && p != "fresh" && !slices.Contains(checks, p) })
	table, notes := [][]string{{""}, {"strategy"}}, ""
	for i, row := range x.Rows {
		if i == 0 || row.Strategy != x.Rows[i-1].Strategy {
			table = append(table, []string{row.Strategy})
		}
		if len(table) == 3 {
			top, bottom := columnHeading(row.Faults, x.Rows[0].Faults)
			table[0], table[1] = append(table[0], top), append(table[1], bottom)
		}
		cell := ""
		for _, p := range shown {
			cell += map[lab.Guarantee]string{lab.Holds: initial(p), lab.Violated: "-", lab.Unknown: "?"}[row.Verdicts[p]]
		}
		if table[len(table)-1] = append(table[len(table)-1], cell); strings.Contains(cell, "?") {
			notes += paragraph(fmt.Sprintf("? %s %s: %s.", row.Strategy, row.Faults, row.CutShort))
		}
	}
	var legend [][]string
	for _, p := range shown {
		legend = append(legend, []string{initial(p), string(p), p.Meaning()})
	}
	scenes := "the default scenes"
	if len(x.Rows[0].Scenes) == 1 {
		scenes = "one scene: " + x.Rows[0].Scenes[0].String()
	}
	return aligned(table) + "\n" + aligned(legend) + notes + paragraph(fmt.Sprintf(
		"A letter means that it holds, - that it is violated, and ? that the search was cut short. The verdicts are for one row, in %s. %s", scenes, assumptions(x.Rows...))) +
		"To draw one: cachelab explore STRATEGY --fault FAULT --check PROPERTY\n"
}

// initial tells committed from converges by its case.
func initial(p lab.Property) string {
	if p == "committed" {
		return "c"
	}
	return strings.ToUpper(string(p[0]))
}

// columnHeading names, on two lines, the fault that a column adds to the first.
func columnHeading(faults, first []lab.Fault) (top, bottom string) {
	added := slices.DeleteFunc(slices.Clone(faults), func(f lab.Fault) bool { return slices.Contains(first, f) })
	if len(added) == 0 && len(first) > 0 {
		return "", strings.Join(wordsOf[string](first), "+")
	}
	name := cmp.Or(strings.Join(wordsOf[string](added), ""), "no-fault")
	if top, bottom, cut := strings.Cut(name, "-"); cut {
		return top, bottom
	}
	return "", name
}
