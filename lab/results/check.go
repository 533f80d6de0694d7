package results

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/cachelab/internal/metrics"
)

// Check finds what would make a summary that was read from a file unsafe to compare or show.
func (s *Summary) Check() error {
	if len(s.Rows) == 0 || s.Seeds < 1 {
		return errors.New("it has no rows, or no seeds")
	}
	if name := s.Experiment; !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || name == "." {
		return fmt.Errorf("%q can't name an experiment", name)
	}
	texts := append([]string{s.Experiment, s.Title}, s.Sweep...)
	points, seen := s.Points(), map[string]bool{}
	for _, rows := range points {
		if !slices.EqualFunc(rows, points[0], func(a, b Row) bool { return a.Strategy == b.Strategy }) {
			return errors.New("its sweep points don't all have the same strategies")
		}
		for _, row := range rows {
			key := fmt.Sprintf("%q %s", row.Strategy, row.Params)
			if seen[key] {
				return fmt.Errorf("it has a row for %q twice", row.Strategy)
			}
			if err := s.checkStats(row.Metrics); err != nil {
				return fmt.Errorf("in a row for %q, %w", row.Strategy, err)
			}
			seen[key], texts = true, slices.AppendSeq(append(texts, row.Strategy), maps.Keys(row.Workloads))
			for name := range row.Params {
				texts = append(texts, row.Params.Text(name))
			}
		}
	}
	for _, v := range s.Expectations {
		if metrics.Find(v.Metric) < 0 || v.Min == nil && v.Max == nil {
			return fmt.Errorf("expectation %d has no bounds, or no known metric", v.Expectation)
		}
		texts = append(texts, v.Claim, v.Strategy, v.RelativeTo, v.Workload, v.From, v.Until, v.Reason)
	}
	if b := s.Baseline; b != nil && (len(points[0]) == 1 || !s.SetBaseline(b.Strategy)) {
		return fmt.Errorf("its baseline, %q, is not one of several strategies", b.Strategy)
	} else if i := slices.IndexFunc(texts, func(t string) bool { return strings.ContainsFunc(t, unicode.IsControl) }); i >= 0 {
		return fmt.Errorf("%q has a control character", texts[i])
	}
	return nil
}

func (s *Summary) checkStats(stats Metrics) error {
	if len(stats) == 0 {
		return errors.New("there are no metrics")
	}
	for name, stat := range stats {
		if stat != nil && ((stat.Low == nil) != (stat.High == nil) || stat.BySeed != nil && len(stat.BySeed) != s.Seeds) {
			return fmt.Errorf("%s has half an interval, or not a value for each of %d seeds", name, s.Seeds)
		}
	}
	return nil
}
