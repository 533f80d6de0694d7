package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/charmbracelet/x/ansi"
)

// A Problem is one mistake in the input.
type Problem struct {
	Pos     Pos
	Key     string
	Message string
}

func (p Problem) String() string {
	parts := slices.DeleteFunc([]string{p.Pos.String(), shorten(p.Key), p.Message}, func(s string) bool { return s == "" })
	return strings.Map(printable, strings.Join(parts, ": "))
}

// printable keeps a file's control characters away from the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}

// Problems collects mistakes, so that one pass reports them all.
type Problems struct{ list []Problem }

const mostProblems = 100

// Addf adds a problem, unless it is known.
func (p *Problems) Addf(pos Pos, key, format string, args ...any) {
	if problem := (Problem{pos, key, fmt.Sprintf(format, args...)}); !p.Full() && !slices.Contains(p.list, problem) {
		p.list = append(p.list, problem)
	}
}

// Len counts the problems.
func (p *Problems) Len() int { return len(p.list) }

// Full reports whether further problems would go unlisted.
func (p *Problems) Full() bool { return len(p.list) == mostProblems }

// Err returns the problems as an error, or nil if there are none.
func (p *Problems) Err() error {
	if len(p.list) == 0 {
		return nil
	}
	return p
}

func (p *Problems) Error() string {
	sorted := slices.SortedStableFunc(slices.Values(p.list), func(a, b Problem) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
	var lines []string
	for _, problem := range sorted {
		lines = append(lines, problem.String())
	}
	if p.Full() {
		lines = append(lines, "(there may be more)")
	}
	return strings.Join(lines, "\n")
}

const longestQuote = 80

func shorten(text string) string { return ansi.Truncate(text, longestQuote, "…") }

// Suggest returns the mend for a name that isn't among the known ones.
func Suggest(name string, known []string) string {
	name = strings.ToLower(shorten(name))
	best, bestDistance := "", len(name)/3+2
	for _, k := range known {
		distance := levenshtein.ComputeDistance(name, strings.ToLower(k))
		if len(name) >= 3 && strings.Contains(k, name) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(name) {
			best, bestDistance = k, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean `%s`?", best)
	case len(known) == 0:
		return "there are none"
	case len(known) > 16:
		return "choose from " + strings.Join(known[:16], ", ") + ", …"
	}
	return "choose from " + strings.Join(known, ", ")
}
