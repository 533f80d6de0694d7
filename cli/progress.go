package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	progressSteps = 1000
	// A run shorter than this shows no bar.
	progressDelay = time.Second
)

// A progress is a bar that shows only on a terminal, and only on a long run.
type progress struct {
	bar     *progressbar.ProgressBar
	showsAt time.Time
}

func newProgress(w io.Writer) *progress {
	return &progress{showsAt: time.Now().Add(progressDelay), bar: progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(isTerminal(w)),
		progressbar.OptionSetWidth(25),
	)}
}

// The bar is a courtesy, so its errors are dropped.

func (p *progress) set(done float64) {
	if time.Now().After(p.showsAt) {
		_ = p.bar.Set(min(int(done*progressSteps), progressSteps-1))
	}
}

func (p *progress) clear() { _ = p.bar.Clear() }

// setRound is for work that comes in rounds, each with a label and a bar of its own.
func (p *progress) setRound(label string, done float64) {
	if time.Now().After(p.showsAt) && (done == 0 || p.bar.State().Description != label) {
		p.bar.Reset()
		p.bar.Describe(label)
	}
	p.set(done)
}
