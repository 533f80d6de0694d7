package lab

import (
	"context"
	"errors"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/profile"
	"example.com/cachelab/workloads/traces"
)

// InspectOptions say how to read a trace.
type InspectOptions struct {
	// Set holds KEY=VALUE assignments to the keys of a trace workload, such as "format=csv" or "columns.key=item".
	Set []string
}

// Inspect describes the trace in a file.
func Inspect(ctx context.Context, path string, options InspectOptions) (*profile.Profile, error) {
	trace, keys, err := experiment.LoadTrace(ctx, path, options.Set)
	var p *profile.Profile
	if err == nil {
		p, err = profile.Of(ctx, trace, keys)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, traces.ErrSpool) {
		return nil, InputError{err}
	}
	return p, err
}

// SaveProfile writes profile.json, workload.toml and the charts into dir, as carefully as Save does.
func SaveProfile(ctx context.Context, p *profile.Profile, dir string, options SaveOptions) error {
	if err := options.check(figures.ProfileLabels(p)); err != nil {
		return err
	}
	all := files.Profile(p)
	if !options.NoReport {
		all = append(all, figures.Profile(p, options.PNG)...)
	}
	return blameInput(resultdir.Replace(ctx, dir, all))
}
