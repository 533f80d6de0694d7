package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/lab/profile"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/workloads/traces"
)

// Headline returns the title, or else the experiment's name.
func Headline(s *results.Summary) string { return cmp.Or(s.Title, s.Experiment) }

// Param returns a swept value without quotes.
func Param(params results.Params, key string) string {
	return strings.ReplaceAll(params.Text(key), `"`, "")
}

// Params returns the values of those keys.
func Params(keys []string, params results.Params) []string {
	cells := make([]string, len(keys))
	for i, key := range keys {
		cells[i] = Param(params, key)
	}
	return cells
}

// Point returns "a = 1, b = 2" for those keys.
func Point(keys []string, params results.Params) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key + " = " + Param(params, key)
	}
	return strings.Join(parts, ", ")
}

// Row returns "lease at a=1, b=2".
func Row(sweep []string, strategy string, params results.Params) string {
	if len(sweep) == 0 {
		return strategy
	}
	return strategy + " at " + strings.ReplaceAll(Point(sweep, params), " = ", "=")
}

// Choice names a strategy with its settings, as --strategy and --set would.
func Choice(c results.Choice) string {
	label := strings.Join(c.Use, "+")
	for _, key := range slices.Sorted(maps.Keys(c.Settings)) {
		label += " " + key + "=" + c.Settings.Text(key)
	}
	return label
}

// Trace says what was read.
func Trace(p *profile.Profile) string {
	return fmt.Sprintf("%s, read as %s: %s to %s", traces.Printable(p.File), p.Reading.Format, Plural(int(p.Requests), "request", "requests"), Plural(int(p.Keys), "key", "keys"))
}

const (
	longestKey   = 64
	mostKeyBytes = 16 * longestKey // some characters have no width
)

// Key shortens a trace's key in the middle, since keys often differ only at their ends.
func Key(k profile.Key) string {
	const tail = longestKey / 2
	if len(k.Key) <= mostKeyBytes && ansi.StringWidth(k.Key) <= longestKey {
		return k.Key
	}
	head, end := k.Key[:min(len(k.Key), mostKeyBytes/2)], k.Key[max(0, len(k.Key)-mostKeyBytes/2):]
	// A wide character at the cut is kept, and takes one more column.
	end = ansi.TruncateLeft(end, ansi.StringWidth(end)-tail+1, "")
	return strings.ToValidUTF8(ansi.Truncate(head, longestKey-tail-1, "")+"…"+end, "")
}

// CurveMethod says what a trace's miss ratios assume.
const CurveMethod = "LRU from a cold start, with no TTL; a write removes its key"
