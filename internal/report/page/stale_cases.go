package page

import (
	"cmp"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/diagram"
	"example.com/cachelab/lab/results"
)

// A StaleCase is the cell that had a strategy's oldest stale read.
type StaleCase struct {
	Row int
	// Seed is nil in results that kept no seed's own values.
	Seed *int64
	// Reads counts the cell's stale reads. Oldest is the greatest age in milliseconds, or 0 if none had an age.
	Reads, Oldest float64
	// Diagram is for whoever can run the cell again to fill in.
	Diagram *diagram.Diagram
}

// StaleCases returns one for each strategy that had a stale read. A live run has none, since it can't be repeated.
func StaleCases(r *results.Results) []StaleCase {
	cases := make([]StaleCase, len(r.Strategies()))
	for i, row := range r.Rows {
		for seed := 0; seed < r.Seeds && r.Live == nil; seed++ {
			c, worst := StaleCase{Row: i, Reads: ofSeed(row.Metrics["stale_reads"], seed), Oldest: ofSeed(row.Metrics["stale_age_max_ms"], seed)}, &cases[i%len(cases)]
			if r.FirstSeed != nil {
				c.Seed = new(*r.FirstSeed + int64(seed))
			}
			if c.Reads > 0 && cmp.Or(cmp.Compare(c.Oldest, worst.Oldest), cmp.Compare(c.Reads, worst.Reads)) > 0 {
				*worst = c
			}
		}
	}
	return slices.DeleteFunc(cases, func(c StaleCase) bool { return c.Reads == 0 })
}

// ofSeed gives 0 for no value, and the highest where the seeds' own are not kept.
func ofSeed(stat *results.Stat, seed int) float64 {
	switch {
	case stat == nil:
		return 0
	case stat.BySeed == nil:
		return stat.Max
	}
	return *cmp.Or(stat.BySeed[seed], new(0.0))
}

type caseSection struct {
	Label, Command string
	Picture        template.HTML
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
			Command: "cachelab explain experiment.toml --strategy " + shellWord(row.Strategy),
		}
		if c.Seed != nil {
			section.Command += fmt.Sprint(" --seed ", *c.Seed)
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

var plainWord = regexp.MustCompile(`^[\pL\pN_+.-][\pL\pN_+.=-]*$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
