package report

import (
	"fmt"
	"strings"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// Unless asked for all, a comparison lists at most this many figures, and this many findings of a kind.
const (
	mostChangesListed = 60
	mostOfAKind       = 10
)

// A changeList is a comparison in words and figures, for the terminal or Markdown to lay out.
type changeList struct {
	title, extent string
	findings      []Finding
	heading       []string
	rows          []changedRow
	notes         []string
	conclusion    string
}

type changedRow struct {
	name string
	// lines has the cells of each metric, with the outcome last.
	lines [][]string
}

var outcomeWords = map[results.Outcome]string{results.Worse: "WORSE", results.Unsure: "unsure", results.Better: "better", results.Small: "small"}

func sideLabel(s results.Side) string {
	label := fmt.Sprintf("%s: %s, %s", s.Label, s.Experiment, words.Plural(s.Seeds, "seed", "seeds"))
	if s.Troubled {
		label += ", during which the server failed"
	}
	return label
}

func listChanges(c *results.Comparison, all bool) changeList {
	l := changeList{
		title: "From " + c.Old.Label + " to " + c.New.Label, extent: sideLabel(c.Old) + "; " + sideLabel(c.New),
		findings: comparisonFindings(c), heading: []string{"", c.Old.Label, c.New.Label, "change", "95%", "relative", ""}, conclusion: conclusion(c),
	}
	chosen, left := chooseChanges(c, all || c.Mixed())
	for _, row := range c.Rows {
		listed := changedRow{name: words.Row(c.New.Sweep, row.Strategy, row.Params)}
		for _, name := range c.Metrics {
			if change := row.Metrics[name]; chosen[change] {
				listed.lines = append(listed.lines, changeCells(words.Metric(name), change))
			}
		}
		if len(listed.lines) > 0 {
			l.rows = append(l.rows, listed)
		}
	}
	if left > 0 {
		l.notes = append(l.notes, fmt.Sprintf("And %s, in compare.json or with --all.", words.Plural(left, "more change", "more changes")))
	}
	if len(l.rows) > 0 {
		l.notes = append(l.notes, "Means over seeds, of peaks too. "+noiseNote)
	}
	if len(l.rows) > 0 && c.Count(results.Small) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("A small change is within the tolerance of %s.", words.WithUnit(c.Tolerance, metrics.Ratio, 3)))
	}
	switch seeds := max(c.Old.Seeds, c.New.Seeds); {
	case seeds == 1 && len(l.rows) > 0:
		l.notes = append(l.notes, "One seed says nothing of noise, so only a very large change is judged.")
	case seeds == 2 && c.Count(results.Noise) > 0:
		l.notes = append(l.notes, "With two seeds a real change can pass for noise. Run both sides with --seeds 5.")
	case c.Count(results.Unsure) > 0:
		l.notes = append(l.notes, "An unsure change may be noise. More --seeds would tell.")
	}
	return l
}

// chooseChanges fills the list with the gravest first, and counts those that found no room.
func chooseChanges(c *results.Comparison, all bool) (chosen map[*results.Change]bool, left int) {
	chosen, outcomes := map[*results.Change]bool{}, []results.Outcome{results.Worse, results.Unsure, results.Better, results.Lacking, results.Small}
	if all {
		outcomes = append(outcomes, results.Noise, results.Same)
	}
	for _, outcome := range outcomes {
		for _, row := range c.Rows {
			for _, name := range c.Metrics {
				switch change := row.Metrics[name]; {
				case change == nil || change.Outcome != outcome:
				case all || len(chosen) < mostChangesListed:
					chosen[change] = true
				default:
					left++
				}
			}
		}
	}
	return chosen, left
}

func changeCells(metric metrics.Metric, change *results.Change) []string {
	value := func(x *float64) string {
		if x != nil {
			return words.WithUnit(*x, metric.Unit, 3)
		} else if change.Outcome != results.Lacking {
			return "never"
		}
		return words.NoValue
	}
	difference, margin := differenceText(change.Difference, metric.Unit)
	relative := ""
	if change.Outcome == results.Same {
		difference = "0"
	} else if d := change.Difference; d != nil && change.Outcome != results.Noise {
		if difference = signed(d.Mean, metric.Unit); *change.Old > 0 {
			relative = strings.Replace(signed(d.Mean / *change.Old, metrics.Ratio), "pt", "%", 1)
		}
	}
	return []string{metric.Name, value(change.Old), value(change.New), difference, margin, relative, outcomeWords[change.Outcome]}
}

func comparisonFindings(c *results.Comparison) (all []Finding) {
	add := func(ok bool, claim string, n int, item func(int) string) {
		f := Finding{OK: ok, Claim: claim}
		for i := range min(n, mostOfAKind) {
			f.Checks = append(f.Checks, item(i))
		}
		if n > mostOfAKind {
			f.Checks = append(f.Checks, fmt.Sprintf("and %d more, in compare.json", n-mostOfAKind))
		}
		if n > 0 {
			all = append(all, f)
		}
	}
	add(false, "Expectations that newly fail:", len(c.NewlyFailing), func(i int) string { return check(c.New.Sweep, c.NewlyFailing[i]) })
	add(false, "Rows that the "+c.New.Label+" results lack:", len(c.Missing), func(i int) string { return words.Row(c.Old.Sweep, c.Missing[i].Strategy, c.Missing[i].Params) })
	add(true, "Rows that only the "+c.New.Label+" results have:", len(c.Added), func(i int) string { return words.Row(c.New.Sweep, c.Added[i].Strategy, c.Added[i].Params) })
	add(true, "Expectations that only the "+c.Old.Label+" results have:", len(c.Dropped), func(i int) string { return check(c.Old.Sweep, c.Dropped[i]) })
	return all
}

func conclusion(c *results.Comparison) string {
	var faults, counts []string
	note := func(list *[]string, n int, one, many string) {
		if n > 0 {
			*list = append(*list, words.Plural(n, one, many))
		}
	}
	note(&faults, c.Count(results.Worse), "figure is worse", "figures are worse")
	note(&faults, len(c.NewlyFailing), "expectation newly fails", "expectations newly fail")
	note(&faults, len(c.Missing), "row is missing", "rows are missing")
	if c.Regressed {
		return "Regression: " + strings.Join(faults, ", ") + "."
	}
	if c.Undecided {
		return "Undecided: something looks worse, and these seeds are too few to tell it from noise."
	}
	for _, outcome := range []results.Outcome{results.Better, results.Unsure, results.Small, results.Noise, results.Same, results.Lacking} {
		note(&counts, c.Count(outcome), string(outcome), string(outcome))
	}
	return strings.TrimSuffix(fmt.Sprintf("No regression in %s. Figures: %s", words.Plural(len(c.Rows), "row", "rows"), strings.Join(counts, ", ")), ". Figures: ") + "."
}

// rankingLines says whether both sides would lead to the same choice.
func rankingLines(c *results.Comparison) (lines []string) {
	if len(c.Rankings) == 0 {
		return nil
	}
	if lines = []string{"The strategies rank alike."}; !c.RankAlike() {
		lines = []string{"The strategies don't rank alike."}
	}
	for _, r := range c.Rankings {
		line := fmt.Sprintf("%s: %d of %s alike", r.Metric, r.Alike, words.Plural(r.Alike+r.Close+len(r.Reversed), "pair", "pairs"))
		if r.Close > 0 {
			line += fmt.Sprintf(", %d too close to call on one side", r.Close)
		}
		for _, v := range r.Reversed[:min(len(r.Reversed), words.MostListed)] {
			line += fmt.Sprintf("; %s prefers %s, and %s %s", c.Old.Label, v.Old, c.New.Label, words.Row(c.New.Sweep, v.New, v.Params))
		}
		lines = append(lines, line)
	}
	return lines
}
