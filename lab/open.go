package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/report/files"
	"example.com/cachelab/lab/results"
)

// Open reads the results that Save wrote into a folder, in this release or an earlier one.
// Given a summary.json, or a folder without a timeline.csv, it returns Results without Details.
// Given a folder of shards, it merges them.
func Open(ctx context.Context, path string) (*results.Results, error) {
	r, err := open(ctx, path)
	if err != nil {
		return nil, blameFiles(ctx, err)
	}
	return r, nil
}

// blameFiles marks a failure to read what the caller named, unless it came of an interruption.
func blameFiles(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil {
		return InputError{err}
	}
	return err
}

func open(ctx context.Context, path string) (*results.Results, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if HoldsShards(path) {
		return merge(ctx, []string{path})
	}
	if !info.IsDir() {
		return openSummary(path)
	}
	r, err := openSummary(filepath.Join(path, "summary.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no results: it has no summary.json", path)
	} else if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(path, "timeline.csv")); errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if r.Details, err = files.ReadDetails(ctx, path, &r.Summary); err != nil {
		return nil, err
	}
	return r, readMarks(r, filepath.Join(path, "experiment.toml"))
}

func openSummary(path string) (*results.Results, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = unicodeText(text)
	}
	if err != nil {
		return nil, err
	}
	s, err := results.ParseSummary(text)
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s can't be read as a summary.json: %w", path, err)
	}
	return &results.Results{Summary: *s}, nil
}

// unicodeText undoes what PowerShell does to `--json > summary.json`: a byte-order mark, or UTF-16.
func unicodeText(text []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}

// readMarks takes the events from the saved experiment, the only file that has them.
func readMarks(r *results.Results, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	perPoint := len(r.Strategies())
	durations := make([]time.Duration, len(r.Rows)/perPoint)
	for i := range durations {
		durations[i] = r.Details[i*perPoint].Duration
	}
	plan, err := experiment.Outline(experiment.File{Path: path, Text: text}, durations)
	if err != nil {
		return err
	}
	r.TOML = string(text)
	for i := range r.Details {
		r.Details[i].Marks = marksOf(plan.Points[i/perPoint].Config)
	}
	return nil
}
