package lab

import (
	"context"

	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// SaveComparison writes compare.json, compare.md and charts of both sides into dir, as Save does.
// The charts over time and by percentile need both sides' Details.
func SaveComparison(ctx context.Context, c *results.Comparison, old, latest *results.Results, dir string, options SaveOptions) error {
	if err := options.check(figures.Labels(latest)); err != nil {
		return err
	}
	all := files.Comparison(c)
	if !options.NoReport {
		all = append(all, figures.Comparison(c, old, latest, options.PNG)...)
	}
	return blameInput(resultdir.Replace(ctx, dir, all))
}
