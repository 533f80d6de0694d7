package lab

import (
	"context"
	"errors"
	"slices"

	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// SaveOptions say which files Save writes besides the summaries, timeline and histograms.
type SaveOptions struct {
	// NoReport leaves out the charts and report.html.
	NoReport bool
	// PNG adds a PNG of each chart to its SVG.
	PNG bool
	// Mechanisms are the caller's own. Without them report.html has no diagrams of an experiment that uses one.
	Mechanisms []strategies.Mechanism
}

func (o SaveOptions) check(labels []string) error {
	if o.PNG && !o.NoReport {
		if err := figures.CheckPNG(labels); err != nil {
			return InputError{err}
		}
	}
	return nil
}

// CheckSave finds, before a long run, what would make Save refuse.
func (e *Experiment) CheckSave(dir string, options SaveOptions) error {
	if err := options.check(e.plan.Labels()); err != nil {
		return err
	}
	names := files.RunNames()
	if !options.NoReport {
		names = slices.Concat(names, []string{page.Name}, figures.CertainNames(len(e.plan.Points), options.PNG))
	}
	return blameInput(resultdir.Check(dir, names))
}

// Strategies returns the strategies' names.
func (e *Experiment) Strategies() []string { return e.plan.Points[0].StrategyNames() }

// Save writes the result files into dir, in place of any that an earlier Save
// wrote there. If it fails or ctx ends, the earlier results stay whole. It
// refuses to replace a file that it didn't write, or that has been edited since.
func Save(ctx context.Context, r *results.Results, dir string, options SaveOptions) error {
	if len(r.Details) != len(r.Rows) {
		return InputError{errors.New("these results are a summary alone; it takes the whole folder, with timeline.csv, to redraw them")}
	}
	if err := options.check(figures.Labels(r)); err != nil {
		return err
	}
	all := files.Run(r)
	if !options.NoReport {
		// The page takes longest, so it starts first.
		all = slices.Concat([]resultdir.File{pageFile(ctx, r, options.Mechanisms)}, all, figures.Run(r, options.PNG))
	}
	return blameInput(resultdir.Replace(ctx, dir, all))
}

func blameInput(err error) error {
	if errors.Is(err, resultdir.ErrForeign) {
		return InputError{err}
	}
	return err
}
