// Package sweep divides results into their sweep *results.Resultss, and finds who wins at each.
package sweep

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
)

// Points returns the results of each sweep *results.Results, which have a row for each strategy and no verdicts.
func Points(r *results.Results) (points []*results.Results) {
	for n, i := len(r.Strategies()), 0; i < len(r.Rows); i += n {
		p := *r
		p.Rows, p.Details, p.Expectations = r.Rows[i:i+n], r.Details[i:i+n], nil
		if b := r.Baseline; b != nil {
			p.Baseline = &results.Baseline{Strategy: b.Strategy, Rows: b.Rows[len(points)*(n-1):][:n-1]}
		}
		points = append(points, &p)
	}
	return points
}

// Along returns the points at which all but those keys have their first values.
func Along(r *results.Results, keys ...string) []*results.Results {
	return slices.DeleteFunc(Points(r), func(p *results.Results) bool {
		return slices.ContainsFunc(r.Sweep, func(other string) bool {
			return !slices.Contains(keys, other) && !bytes.Equal(p.Rows[0].Params[other], r.Rows[0].Params[other])
		})
	})
}

// Held gives the values that Along holds the other keys at.
func Held(r *results.Results, keys ...string) string {
	return words.Point(slices.DeleteFunc(slices.Clone(r.Sweep), func(key string) bool { return slices.Contains(keys, key) }), r.Rows[0].Params)
}

// VariedKeys returns the swept keys that have several values.
func VariedKeys(r *results.Results) []string {
	return slices.DeleteFunc(slices.Clone(r.Sweep), func(key string) bool { return len(Along(r, key)) == 1 })
}

// Values returns a key's values in order of size if they have one, and otherwise as the file has them.
func Values(r *results.Results, key string) (labels []string) {
	sizes := map[string]float64{}
	for _, p := range Along(r, key) {
		label := words.Param(p.Rows[0].Params, key)
		if size, ok := schema.ParseValue(label, schema.Pos{}).Float(); ok {
			sizes[label] = size
		}
		labels = append(labels, label)
	}
	if len(sizes) == len(labels) {
		slices.SortFunc(labels, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	}
	return labels
}
