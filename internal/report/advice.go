package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A commentary is text that will stand in a TOML file, as comments.
type commentary struct{ terminal }

const (
	commentMark = "# "
	// firmHyphen keeps a table from breaking a mechanism's name.
	firmHyphen = "\u2011"
)

func (t *commentary) heading(text string) {
	t.WriteString("\n")
	t.paragraph("", bold, text)
}

func (t *commentary) comments() string {
	var out strings.Builder
	for line := range strings.Lines(t.String()) {
		out.WriteString(ansi.Truncate(strings.TrimSpace(commentMark+line), Width, "") + "\n")
	}
	return strings.ReplaceAll(out.String(), firmHyphen, "-")
}

// Advice returns the advice as a TOML file: the strategies that pass, under the evidence in comments.
// dir is where its files are, if they were saved.
func Advice(a *results.Advice, dir string, colour bool) string {
	t := &commentary{terminal{colour: colour, margin: len(commentMark)}}
	t.paragraph("", bold, cmp.Or(a.Title, a.Experiment))
	t.paragraph("", faint, words.Plural(a.Tried, "candidate was", "candidates were")+" tried."+strings.Join(append([]string{""}, a.Notes...), "\n"))
	if len(a.Frontier) > 0 {
		t.heading("The frontier of staleness, load and latency, as screened")
		t.choices(a.Frontier, words.Choice)
	}
	if len(a.TTLs) > 0 {
		t.heading(a.TTLs[0].Strategy + " under other TTLs, as screened")
		t.choices(a.TTLs, func(c results.Choice) string { return "ttl=" + c.Settings.Text("ttl") })
	}
	if len(a.Passing) == 0 {
		t.closest(a)
	} else {
		t.passing(a)
	}
	if dir != "" {
		t.WriteString("\n")
		t.paragraph("", plain, "The files are in "+dir)
	}
	if dir != "" && a.Runnable != "" {
		t.paragraph("", plain, "To check the advice: cachelab run "+filepath.Join(dir, "experiment.toml"))
	}
	if a.TOML == "" {
		return t.comments()
	}
	return t.comments() + "\n" + a.TOML
}

var adviceColumns = append(
	slices.DeleteFunc(slices.Clone(usualColumns), func(c Column) bool { return !slices.Contains(results.AdviceMetrics, c.Metric) }),
	Column{"unserved_ratio", "not", "served"},
)

func (t *commentary) choices(all []results.Choice, label func(results.Choice) string) {
	grid := Table{Columns: append(slices.Clone(adviceColumns), Column{Bottom: "misses"}), perPoint: len(all)}
	for _, c := range all {
		row := TableRow{Strategy: label(c)}
		for _, column := range adviceColumns {
			cell := words.NoValue
			if x := c.Metrics[column.Metric]; x != nil {
				cell = words.WithUnit(*x, words.Metric(column.Metric).Unit, 3)
			}
			row.Cells = append(row.Cells, [2]string{cell})
		}
		var missed []string
		for _, v := range c.Expectations {
			if !v.OK && !slices.Contains(missed, v.Metric) {
				missed = append(missed, v.Metric)
			}
		}
		if !c.OK && missed == nil && isUndecided(c) {
			missed = []string{"a proof"}
		} else if !c.OK && missed == nil {
			missed = []string{"by a race"}
		}
		verdict := [2]string{words.NoValue}
		if copy(verdict[:], missed); len(missed) > len(verdict) {
			verdict[1] = fmt.Sprintf("and %d more", len(missed)-1)
		}
		row.Cells = append(row.Cells, verdict)
		grid.Rows = append(grid.Rows, row)
	}
	t.table(grid)
}

func (t *commentary) passing(a *results.Advice) {
	t.heading(fmt.Sprintf("The simplest that pass, on the file's %s and on %d fresh ones", words.Plural(a.Seeds, "seed", "seeds"), a.FreshSeeds))
	var rows []results.Choice
	for _, c := range a.Passing {
		rows = append(append(rows, c), c.Confirmations...)
	}
	t.choices(rows, func(c results.Choice) string {
		if c.Stage == results.StageSeeds {
			return words.Choice(c)
		}
		return "… " + stageTexts[c.Stage]
	})
	t.verdicts(a)
	best := a.Passing[0]
	t.heading("Advice: " + words.Choice(best))
	// The file's own expectations are shown with their values, and the search's are only named.
	var guards []string
	for _, v := range best.Expectations {
		if guard := v.Metric + " " + bounds(v); v.Expectation > 0 {
			t.paragraph(t.styled(green, "ok")+"    ", plain, miss(a.Sweep, v))
		} else if !slices.Contains(guards, guard) {
			guards = append(guards, guard)
		}
	}
	if guards != nil {
		t.paragraph(t.styled(green, "ok")+"    ", plain, "by default: "+strings.Join(guards, ", "))
	}
	if a.Risk != "" && best.Explorer[a.Risk] == string(explore.Unknown) {
		t.paragraph(t.styled(red, "RISK")+"  ", plain, fmt.Sprintf("It passed every run, but the explorer couldn't decide `%s`: it may have a race too rare for these runs.", a.Risk))
	} else if a.Risk != "" {
		t.paragraph(t.styled(red, "RISK")+"  ", plain, fmt.Sprintf("It passed every run, but the explorer can break `%s`: a race too rare for these runs may yet leave an entry outdated.", a.Risk))
	}
}

// verdicts shows what the explorer says of the strategies that pass, and whom it ruled out.
func (t *commentary) verdicts(a *results.Advice) {
	faults := "no fault"
	if len(a.Faults) > 0 {
		faults = "the faults that the file has: " + strings.Join(a.Faults, ", ")
	}
	t.heading("The race explorer's verdicts on one row, with " + faults)
	grid := Table{perPoint: len(a.Passing)}
	for _, property := range explore.Properties {
		grid.Columns = append(grid.Columns, Column{Bottom: string(property)})
	}
	for _, c := range a.Passing {
		row := TableRow{Strategy: words.Choice(c)}
		for _, property := range explore.Properties {
			row.Cells = append(row.Cells, [2]string{c.Explorer[string(property)]})
		}
		grid.Rows = append(grid.Rows, row)
	}
	t.table(grid)
	if a.Unexplored != nil {
		t.WriteString("\n")
		t.paragraph("", plain, "It leaves out "+strings.Join(a.Unexplored, ", and ")+": for those, only the runs speak.")
	}
	if a.Risk == "" && a.Racy != nil && a.Passing[0].Explorer[string(explore.Converges)] == string(explore.Violated) {
		t.WriteString("\n")
		t.paragraph("", plain, "The advice can race, but its TTL is within the bound on stale age, and ends what a race leaves.")
	}
	t.passedOver(a, false, "can race, so a longer run could fail them")
	t.passedOver(a, true, "the explorer couldn't rule out a race")
}

func (t *commentary) passedOver(a *results.Advice, undecided bool, why string) {
	var names []string
	for _, c := range a.Racy {
		if isUndecided(c) == undecided && !slices.Contains(names, c.Strategy) && len(c.Use) <= len(a.Passing[0].Use) {
			names = append(names, c.Strategy)
		}
	}
	if names != nil {
		t.WriteString("\n")
		t.paragraph("", plain, "These passed the screen, but "+why+": "+strings.Join(names, ", ")+". --allow-races admits them.")
	}
}

// isUndecided is for a choice that the explorer failed. It was asked about one property.
func isUndecided(c results.Choice) bool {
	return !slices.Contains(slices.Collect(maps.Values(c.Explorer)), string(explore.Violated))
}

// table keeps room for the comment's mark, and names whole.
func (t *commentary) table(grid Table) {
	grid.Columns = append(grid.Columns, Column{})
	for i, row := range grid.Rows {
		grid.Rows[i] = TableRow{Strategy: strings.ReplaceAll(row.Strategy, "-", firmHyphen), Cells: append(row.Cells, [2]string{})}
	}
	t.terminal.table(grid)
}

var stageTexts = map[results.Stage]string{
	results.StageScreen: "on the screening run",
	results.StageExpiry: "as the hottest row expires",
	results.StageSeeds:  "on the file's seeds",
	results.StageFresh:  "on fresh seeds",
}

func (t *commentary) closest(a *results.Advice) {
	t.heading("Nothing that was tried passes. The closest:")
	t.choices(a.Closest, words.Choice)
	for _, c := range a.Closest {
		t.heading(words.Choice(c) + ", " + stageTexts[c.Stage])
		for _, v := range c.Expectations {
			t.paragraph(t.styled(red, "FAIL")+"  ", plain, miss(a.Sweep, v))
		}
	}
	if a.CutShort {
		t.WriteString("\n")
		t.paragraph("", plain, "The search stopped at its limit, which --tests raises.")
	}
}
