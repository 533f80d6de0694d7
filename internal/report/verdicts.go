package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/cachelab/lab/results"
)

// A finding is one expectation, with what was measured.
type finding struct {
	ok     bool
	claim  string
	checks []string
}

// Beyond this many, verdicts that agree are counted and not listed.
const mostListed = 3

func findings(s *results.Summary) (all []finding) {
	for rest := s.Expectations; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Expectation == rest[0].Expectation {
			n++
		}
		f, shown := finding{ok: true, claim: rest[0].Claim}, rest[:n]
		if failed := slices.DeleteFunc(slices.Clone(shown), func(v results.Verdict) bool { return v.OK }); len(failed) > 0 {
			f.ok, shown = false, failed
		}
		if f.ok && n > mostListed && !slices.ContainsFunc(shown, func(v results.Verdict) bool { return v.AtLeast && v.Max != nil }) {
			f.checks, shown = []string{fmt.Sprintf("%s is %s in all %d cases", subject(rest[0]), bounds(rest[0]), n)}, nil
		}
		for _, v := range shown[:min(len(shown), 3*mostListed)] {
			f.checks = append(f.checks, check(s.Sweep, v))
		}
		if more := len(shown) - 3*mostListed; more > 0 {
			f.checks = append(f.checks, fmt.Sprintf("and %d more, in summary.json", more))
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

func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func bounds(v results.Verdict) string {
	switch {
	case v.Min == nil && *v.Max == 0:
		return "0"
	case v.Min == nil:
		return "at most " + exact(*v.Max)
	case v.Max == nil:
		return "at least " + exact(*v.Min)
	case *v.Min == *v.Max:
		return exact(*v.Min)
	}
	return "from " + exact(*v.Min) + " to " + exact(*v.Max)
}

func rowLabel(sweep []string, strategy string, params results.Params) string {
	if len(sweep) == 0 {
		return strategy
	}
	return strategy + " at " + strings.ReplaceAll(pointLabel(sweep, params), " = ", "=")
}

func check(sweep []string, v results.Verdict) string {
	who := rowLabel(sweep, v.Strategy, v.Params)
	if v.Value == nil {
		return fmt.Sprintf("%s: %s has no value: %s (expected %s)", who, subject(v), v.Reason, bounds(v))
	}
	value := strings.ReplaceAll(significant(*v.Value, 4), ",", "")
	// Rounding must not make a miss look like a match.
	for _, bound := range []*float64{v.Min, v.Max} {
		if bound != nil && !v.OK && math.Abs(*v.Value-*bound) < 0.001**bound {
			value = exact(*v.Value)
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

func tally(all []finding) string {
	failed := len(slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return f.ok }))
	if failed == 0 {
		return plural(len(all), "expectation holds.", "expectations hold.")
	}
	return fmt.Sprintf("%d of %s failed.", failed, plural(len(all), "expectation", "expectations"))
}
