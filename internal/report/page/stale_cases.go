package page

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/lab/results"
)

// A StaleCase is the cell that had a strategy's oldest stale read.
type StaleCase struct {
	Row  int
	Seed int64
	// The timeline bounds the cell's stale reads. The two differ if the warm-up ends within a window.
	Least, Most float64
	oldest      float64

	// Causes and Diagram are for whoever can run the cell again to fill in.
	Causes  []CauseCount
	Diagram *diagram.Diagram
}

// A CauseCount is the stale reads that have one cause.
type CauseCount struct {
	Cause string
	Reads float64
}

// StaleCases returns one for each strategy that had a stale read. A live run has none, since it can't be repeated.
func StaleCases(r *results.Results) []StaleCase {
	cases := make([]StaleCase, len(r.Strategies()))
	for i, row := range r.Rows {
		if stat := row.Metrics["stale_reads"]; r.Live != nil || stat == nil || stat.Max == 0 {
			continue
		}
		for seed := range r.Details[i].Timelines {
			c, worst := staleCase(&r.Details[i], seed), &cases[i%len(cases)]
			if c.Row = i; c.Most > 0 && cmp.Or(cmp.Compare(c.oldest, worst.oldest), cmp.Compare(c.Most, worst.Most)) > 0 {
				*worst = c
			}
		}
	}
	return slices.DeleteFunc(cases, func(c StaleCase) bool { return c.Most == 0 })
}

func staleCase(d *results.Detail, seed int) StaleCase {
	c, timeline := StaleCase{Seed: d.FirstSeed + int64(seed)}, d.Timelines[seed]
	reads, ages := timeline.Column("stale_reads"), timeline.Column("stale_age_max_ms")
	for i := int(d.Warmup / timeline.Window); i < len(reads); i++ {
		if c.Most += reads[i]; time.Duration(i)*timeline.Window >= d.Warmup {
			c.Least += reads[i]
		}
		if !math.IsNaN(ages[i]) {
			c.oldest = max(c.oldest, ages[i])
		}
	}
	c.oldest = asSaved([]float64{c.oldest})[0]
	return c
}

type caseSection struct {
	Label, Causes, Command string
	Picture                template.HTML
}

func (p *page) addCases(cases []StaleCase) {
	if most := p.room.cases(); len(cases) > most {
		p.leaveOut("It tells why reads were stale for %d of %d strategies.", most, len(cases))
		cases = cases[:most]
	}
	for _, c := range cases {
		row := &p.Rows[c.Row]
		section := caseSection{
			Label:   clip(words.Row(p.Sweep, row.Strategy, row.Params)),
			Command: fmt.Sprintf("cachelab explain experiment.toml --strategy %s --seed %d", shellWord(row.Strategy), c.Seed),
			Causes:  causesText(c),
		}
		for _, key := range p.Sweep {
			section.Command += " --set " + shellWord(key+"="+row.Params.Text(key))
		}
		if section.Command = clip(section.Command); c.Diagram != nil {
			if svg := c.Diagram.SVG(); p.fits(len(svg)) {
				section.Picture = template.HTML(svg) // which has escaped its text
			}
		}
		p.Cases = append(p.Cases, section)
	}
}

func causesText(c StaleCase) string {
	var total float64
	for _, count := range c.Causes {
		total += count.Reads
	}
	var shares []string
	for _, count := range c.Causes {
		shares = append(shares, fmt.Sprintf("%s (%s)", count.Cause, words.WithUnit(count.Reads/total, metrics.Ratio, 3)))
	}
	if shares == nil {
		return ""
	}
	return fmt.Sprintf("Seed %d had %s: %s.", c.Seed, words.Plural(int(total), "stale read", "stale reads"), strings.Join(shares, ", "))
}

var plainWord = regexp.MustCompile(`^[\pL\pN_+.-][\pL\pN_+.=-]*$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
