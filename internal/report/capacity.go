package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// Capacities returns each strategy's capacity, and what gives way beyond it.
func Capacities(c *results.Capacities, colour bool) string {
	t := &terminal{colour: colour}
	t.paragraph("", bold, cmp.Or(c.Title, c.Experiment))
	extent := fmt.Sprintf("%s, to within 2%%, on %s", c.Vary, words.Plural(c.Seeds, "seed", "seeds"))
	if len(c.Entries) > 1 {
		extent += fmt.Sprintf("; the values are those of %s, with %s in proportion", c.Entries[0], strings.Join(c.Entries[1:], " and "))
	}
	t.paragraph("", faint, extent)

	summary := Table{sweep: c.Sweep, Columns: []Column{{Bottom: "now"}, {Bottom: "find"}, {Bottom: "passes"}, {Bottom: "fails"}, {Bottom: "headroom"}}}
	for _, row := range c.Rows {
		headroom := words.NoValue
		if row.Headroom != nil {
			headroom = words.Significant(*row.Headroom, 3) + "×"
			if row.FailsAt == nil {
				headroom = "≥" + headroom
			}
		}
		if words.Point(c.Sweep, row.Params) == words.Point(c.Sweep, c.Rows[0].Params) {
			summary.perPoint++
		}
		summary.Rows = append(summary.Rows, TableRow{row.Strategy, row.Params, [][2]string{
			{valueText(row.Start)}, {string(row.Find)}, {valueText(row.Value)}, {valueText(row.FailsAt)}, {headroom},
		}})
	}
	t.table(summary)
	for _, row := range c.Rows {
		t.WriteString("\n")
		t.capacity(c, row)
	}
	if len(c.Notes) > 0 {
		t.WriteString("\n")
		t.paragraph("", faint, strings.Join(c.Notes, "\n"))
	}
	return t.String()
}

func valueText(value json.RawMessage) string {
	if x, err := strconv.ParseFloat(string(value), 64); err == nil {
		return humanize.Commaf(x)
	} else if value == nil {
		return words.NoValue
	}
	return results.Params{"": value}.Text("")
}

func (t *terminal) capacity(c *results.Capacities, row results.Capacity) {
	const indent = "  "
	who := words.Row(c.Sweep, row.Strategy, row.Params)
	tried := fmt.Sprintf("from %s to %s", valueText(row.Probes[0].Value), valueText(row.Probes[len(row.Probes)-1].Value))
	switch {
	case row.Value == nil:
		t.paragraph("", red, fmt.Sprintf("%s passes at no value tried, %s. At %s:", who, tried, valueText(row.FailsAt)))
	case row.FailsAt == nil:
		t.paragraph("", bold, fmt.Sprintf("%s passes as far as the search could go, which is %s.", who, valueText(row.Value)))
	default:
		t.paragraph("", bold, fmt.Sprintf("%s first fails at %s:", who, valueText(row.FailsAt)))
	}
	for _, v := range row.Failed {
		t.paragraph(indent, plain, miss(nil, v))
	}
	var saturated, spare []string
	for _, r := range row.Resources {
		figure := words.WithUnit(r.Value, words.Metric(r.Metric).Unit, 3)
		if r.WorstSecond {
			figure += " in the worst second"
		}
		evidence := fmt.Sprintf("%s (%s %s)", r.Name, r.Metric, figure)
		if r.Saturated {
			saturated = append(saturated, evidence)
		} else {
			spare = append(spare, evidence)
		}
	}
	if saturated != nil {
		t.paragraph(indent, plain, "Saturated: "+strings.Join(saturated, ", "))
	} else if spare != nil {
		t.paragraph(indent, plain, "Nothing is saturated: "+strings.Join(spare, ", "))
	}
	for _, v := range row.Unsure {
		t.paragraph(indent, plain, fmt.Sprintf("At %s, %s.", valueText(row.Value), miss(nil, v)))
	}
	if easier := otherEdge(row); easier != nil {
		t.paragraph(indent, plain, fmt.Sprintf("It fails on the other side too. The nearest value tried there is %s:", valueText(easier.Value)))
		for _, v := range easier.Failed {
			t.paragraph(indent+indent, plain, miss(nil, v))
		}
	} else if !row.Monotonic {
		failed := slices.DeleteFunc(slices.Clone(row.Probes), func(p results.Probe) bool { return p.OK })
		values := make([]string, len(failed))
		for i, p := range failed {
			values[i] = valueText(p.Value)
		}
		t.paragraph(indent, plain, fmt.Sprintf("Passes and failures are out of order: of the values tried, %s, it fails at %s. If that is chance, more --seeds will tell.", tried, strings.Join(values, "; ")))
	}
}

// otherEdge returns the nearest easier value that fails, if the passes lie in one band and it is
// for another reason than the harder ones, as under a minimum and a maximum.
func otherEdge(row results.Capacity) *results.Probe {
	probes, passes := slices.Clone(row.Probes), func(p results.Probe) bool { return p.OK }
	if row.Find == results.Lowest {
		slices.Reverse(probes)
	}
	first := slices.IndexFunc(probes, passes)
	if first < 1 || len(slices.CompactFunc(slices.Clone(probes), func(a, b results.Probe) bool { return a.OK == b.OK })) > 3 {
		return nil
	}
	over := func(v results.Verdict) bool { return v.Max != nil && v.Value != nil && *v.Value > *v.Max }
	for _, v := range probes[first-1].Failed {
		if slices.ContainsFunc(row.Failed, func(w results.Verdict) bool { return v.Metric == w.Metric && over(v) == over(w) }) {
			return nil
		}
	}
	return &probes[first-1]
}

// miss is a check without the strategy's name, and with the reason for any that a search added or overruled.
func miss(sweep []string, v results.Verdict) string {
	v.Strategy = ""
	text := strings.TrimLeft(check(sweep, v), ": ")
	if v.Value != nil && v.Reason != "" {
		text += ", but " + v.Reason
	}
	if v.Expectation == 0 && !v.OK {
		text += ". " + v.Claim
	}
	return text
}
