package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/profile"
)

// Profile returns a trace's description, with the miss ratio at those sizes or else at round ones. It ends in TOML.
func Profile(p *profile.Profile, sizes []int64, colour bool) string {
	t := &terminal{colour: colour}
	t.paragraph("", bold, words.Trace(p))
	t.WriteString("\n")
	t.facts("Rate", describeRate(p))
	t.facts("Mix", fmt.Sprintf("%s reads, %s writes, %s deletes", words.ShareOf(p.Reads, p.Requests), words.ShareOf(p.Writes, p.Requests), words.ShareOf(p.Deletes, p.Requests)))
	t.facts("Skew", fmt.Sprintf("%.2f (%.2f to %.2f); %s of the keys are read just once", p.Fit.Skew, p.Fit.SkewLow, p.Fit.SkewHigh, words.ShareOf(p.ReadOnce, p.Keys)))
	if s := p.Sizes; s != nil {
		t.facts("Sizes", fmt.Sprintf("median %s, p99 %s; %s in all, over the %s that have one", bytesOf(s.Median), bytesOf(s.P99), bytesOf(s.Total), words.Plural(int(s.Keys), "key", "keys")))
	}
	t.facts("Operations", p.Reading.Mapped()...)
	if p.Reading.Skipped > 0 {
		t.facts("Skipped", words.Plural(int(p.Reading.Skipped), "operation", "operations"))
	}
	t.facts("Notes", p.Reading.Notes()...)
	t.keyList("Hottest keys", p.HottestKeys, p)
	t.keyList("Biggest keys", p.BiggestKeys, p)
	t.curve(p, sizes)
	t.WriteString("\n" + t.styled(bold, "# A workload fitted to it") + "\n" + p.Fit.TOML)
	return t.String()
}

func describeRate(p *profile.Profile) string {
	if !p.Timed {
		return fmt.Sprintf("the trace has no times; %s a second is assumed, unless you --set rate", words.Number(p.Rate.Mean))
	}
	return fmt.Sprintf("%s a second for %s; at its peak, %s", words.Number(p.Rate.Mean), words.WithUnit(1000*p.Seconds, metrics.Millis, 3), words.Number(p.Rate.Peak))
}

func bytesOf(n int64) string { return words.WithUnit(float64(n), metrics.Bytes, 3) }

func (t *terminal) facts(label string, lines ...string) {
	for _, line := range lines {
		t.paragraph(t.styled(bold, fmt.Sprintf("%-12s", label)), plain, line)
		label = ""
	}
}

// list writes a table whose first row is its heading, and whose first column is text.
func (t *terminal) list(rows [][]string) {
	g := grid{figures: make([]int, len(rows[0])-1)}
	for _, row := range rows {
		g.name = max(g.name, ansi.StringWidth(row[0]))
		for i, cell := range row[1:] {
			g.figures[i] = max(g.figures[i], ansi.StringWidth(cell)+gap)
		}
	}
	t.WriteString("\n")
	for i, style := 0, bold; i < len(rows); i, style = i+1, plain {
		t.cells(g, rows[i][:1], [2][]string{rows[i][1:]}, style, plain)
	}
}

func (t *terminal) keyList(title string, keys []profile.Key, p *profile.Profile) {
	rows := [][]string{{title, "reads", "share", "size"}}
	for _, k := range keys {
		size := words.NoValue
		if k.Bytes > 0 {
			size = bytesOf(k.Bytes)
		}
		rows = append(rows, []string{words.Key(k), humanize.Comma(k.Reads), words.ShareOf(k.Reads, p.Reads), size})
	}
	for i := 0; i < len(rows) && p.Sizes == nil; i++ {
		rows[i] = rows[i][:3]
	}
	if len(keys) > 0 {
		t.list(rows)
	}
}

// A fit is called poor if its miss ratio is this far from the trace's at some size.
const poorFit = 0.05

func (t *terminal) curve(p *profile.Profile, sizes []int64) {
	rows := [][]string{{"Keys cached", "misses", "miss ratio", "fitted workload"}}
	var worst profile.CurvePoint
	for _, c := range p.Curve {
		round := c.Keys*300 > p.Keys && slices.Contains([]string{"1", "2", "5"}, strings.TrimRight(fmt.Sprint(c.Keys), "0"))
		if slices.Contains(sizes, c.Keys) || len(sizes) == 0 && (round || c.Keys == p.Keys) {
			rows = append(rows, []string{humanize.Comma(c.Keys), humanize.Comma(c.Misses), words.ShareOf(c.Misses, p.Reads), words.WithUnit(c.Fitted, metrics.Ratio, 3)})
		}
		// The approximation is for caches of more than a few keys.
		if c.Keys >= min(10, p.Keys) && math.Abs(c.Fitted-c.MissRatio) > math.Abs(worst.Fitted-worst.MissRatio) {
			worst = c
		}
	}
	if len(p.Curve) == 0 {
		return
	}
	t.list(rows)
	t.paragraph("", faint, words.CurveMethod+".")
	if math.Abs(worst.Fitted-worst.MissRatio) > poorFit {
		t.paragraph("", plain, fmt.Sprintf("With %s cached, the trace misses %s and the fitted workload %s. To size a cache, replay the trace itself.",
			words.Plural(int(worst.Keys), "key", "keys"), words.ShareOf(worst.Misses, p.Reads), words.WithUnit(worst.Fitted, metrics.Ratio, 3)))
	}
}
