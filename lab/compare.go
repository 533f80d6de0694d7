package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// SaveComparison writes compare.json, compare.md and charts of both sides into dir, as Save does.
// The charts over time and by percentile need both sides' Details.
func SaveComparison(ctx context.Context, c *results.Comparison, old, latest *results.Results, dir string, options SaveOptions) error {
	// Results are cachelab's own files, so Replace would remove them.
	if _, err := os.Stat(filepath.Join(dir, "summary.json")); err == nil {
		return InputError{fmt.Errorf("%s holds the results of a run; choose another folder with --out", dir)}
	}
	if err := options.check(report.Labels(latest)); err != nil {
		return err
	}
	files := report.CompareFiles(c)
	if !options.NoReport {
		files = append(files, report.CompareCharts(c, old, latest, options.PNG)...)
	}
	return blameInput(resultdir.Replace(ctx, dir, files))
}
