package lab

import (
	"context"
	"errors"

	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

// SaveOptions say which files Save writes besides the summaries, timeline and histograms.
type SaveOptions struct {
	// NoReport leaves out the charts.
	NoReport bool
	// PNG adds a PNG of each chart to its SVG.
	PNG bool
}

// CheckSave finds, before a long run, what would make Save refuse.
func (e *Experiment) CheckSave(dir string, options SaveOptions) error {
	if options.PNG && !options.NoReport {
		if err := report.CheckPNG(e.plan.Labels()); err != nil {
			return InputError{err}
		}
	}
	return blameInput(resultdir.Check(dir, report.FixedFiles))
}

// Save writes the result files into dir, in place of any that an earlier Save
// wrote there. If it fails or ctx ends, the earlier results stay whole. It
// refuses to replace a file that it didn't write, or that has been edited since.
func Save(ctx context.Context, r *results.Results, dir string, options SaveOptions) error {
	files := report.Files(r)
	if !options.NoReport {
		files = append(files, report.Charts(r, options.PNG)...)
	}
	return blameInput(resultdir.Replace(ctx, dir, files))
}

func blameInput(err error) error {
	if errors.Is(err, resultdir.ErrForeign) {
		return InputError{err}
	}
	return err
}
