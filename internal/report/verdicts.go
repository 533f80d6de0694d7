package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/lab/results"
)

// A Finding is one expectation, with what was measured.
type Finding struct {
	OK     bool
	Claim  string
	Checks []string
}

// Findings gathers the verdicts of each expectation.
func Findings(s *results.Summary) (all []Finding) {
	for rest := s.Expectations; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Expectation == rest[0].Expectation {
			n++
		}
		f, shown := Finding{OK: true, Claim: rest[0].Claim}, rest[:n]
		if failed := slices.DeleteFunc(slices.Clone(shown), func(v results.Verdict) bool { return v.OK }); len(failed) > 0 {
			f.OK, shown = false, failed
		}
		if f.OK && n > words.MostListed && !slices.ContainsFunc(shown, func(v results.Verdict) bool { return v.AtLeast && v.Max != nil }) {
			f.Checks, shown = []string{fmt.Sprintf("%s is %s in all %d cases", subject(rest[0]), bounds(rest[0]), n)}, nil
		}
		for _, v := range shown[:min(len(shown), 3*words.MostListed)] {
			f.Checks = append(f.Checks, check(s.Sweep, v))
		}
		if more := len(shown) - 3*words.MostListed; more > 0 {
			f.Checks = append(f.Checks, fmt.Sprintf("and %d more, in summary.json", more))
		}
		all, rest = append(all, f), rest[n:]
	}
	return all
}

func subject(v results.Verdict) string {
	text := v.Metric
	for _, part := range [][2]string{{" of ", v.Workload}, {" from ", v.From}, {" until ", v.Until}, {" relative to ", v.RelativeTo}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

func bounds(v results.Verdict) string {
	switch {
	case v.Min == nil && *v.Max == 0:
		return "0"
	case v.Min == nil:
		return "at most " + words.Exact(*v.Max)
	case v.Max == nil:
		return "at least " + words.Exact(*v.Min)
	case *v.Min == *v.Max:
		return words.Exact(*v.Min)
	}
	return "from " + words.Exact(*v.Min) + " to " + words.Exact(*v.Max)
}

func check(sweep []string, v results.Verdict) string {
	who := words.Row(sweep, v.Strategy, v.Params)
	if v.Value == nil {
		return fmt.Sprintf("%s: %s has no value: %s (expected %s)", who, subject(v), v.Reason, bounds(v))
	}
	value := strings.ReplaceAll(words.Significant(*v.Value, 4), ",", "")
	// Rounding must not make a miss look like a match.
	for _, bound := range []*float64{v.Min, v.Max} {
		if bound != nil && !v.OK && math.Abs(*v.Value-*bound) < 0.001**bound {
			value = words.Exact(*v.Value)
		}
	}
	relation, caveat := "=", ""
	if v.AtLeast {
		relation = "≥"
	}
	if v.AtLeast && v.OK && v.Max != nil {
		caveat = ", as far as the run could see"
	}
	return fmt.Sprintf("%s: %s %s %s (expected %s%s)", who, subject(v), relation, value, bounds(v), caveat)
}

// Tally says how many hold.
func Tally(all []Finding) string {
	failed := len(slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return f.OK }))
	if failed == 0 {
		return words.Plural(len(all), "expectation holds.", "expectations hold.")
	}
	return fmt.Sprintf("%d of %s failed.", failed, words.Plural(len(all), "expectation", "expectations"))
}
