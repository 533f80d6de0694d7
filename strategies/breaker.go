package strategies

import (
	"errors"
	"fmt"
	"time"
)

// gobreaker can't serve here: it reads the wall clock.
var breaker = Mechanism{
	Name:    "breaker",
	Summary: "An instance stops calling Redis while it is failing",
	Help: "After a run of failures the breaker opens, and commands fail at once in place of hanging. After a pause, one " +
		"command at a time probes for recovery. While it is open every read goes to the database, and deletes are " +
		"skipped, even those for shards that are well.",
	Layer: LayerRescue,
	Needs: NeedsCache,
	New: func(Setup) Settings {
		return &breakerSettings{Failures: 5, Slow: 250 * time.Millisecond, Open: 5 * time.Second, Probes: 3}
	},
}

type breakerSettings struct {
	Failures int           `key:"failures" min:"1" max:"1e6" help:"in a row, that open it"`
	Slow     time.Duration `key:"slow" zero:"never" min:"1us" help:"a command that takes longer counts as a failure"`
	Open     time.Duration `key:"open" min:"1ms" help:"how long it stays open before probing"`
	Probes   int           `key:"probes" min:"1" max:"1e6" help:"successes in a row that close it again"`
}

var errBreakerOpen = fmt.Errorf("the breaker is open: %w", ErrUnavailable)

type circuit struct {
	failures int // in a row, while closed
	// tripped is true from opening until closing; from openUntil on, it is half open.
	tripped   bool
	openUntil time.Duration
	probe     *Call // under way
	successes int
}

type breakerGate struct {
	*breakerSettings
	circuit *Memory[circuit]
}

func (b *breakerSettings) Install(s *Stack) { s.Gate = breakerGate{b, NewMemory(s, circuit{})} }

func (g breakerGate) Allow(c *Call) error {
	state := g.circuit.Use(c)
	if !state.tripped {
		return nil
	}
	if c.Now() < state.openUntil || state.probe != nil || c.Err() != nil {
		return errBreakerOpen
	}
	state.probe = c
	return nil
}

func (g breakerGate) Report(c *Call, took time.Duration, err error) {
	state := g.circuit.Use(c)
	failed := err != nil && !errors.Is(err, ErrOutOfMemory) || g.Slow > 0 && took > g.Slow
	switch {
	case state.tripped && state.probe != c: // sent before it opened
	case failed && (state.tripped || state.failures+1 == g.Failures):
		*state = circuit{tripped: true, openUntil: c.Now() + g.Open}
	case failed:
		state.failures++
	case state.tripped && state.successes+1 < g.Probes:
		state.probe, state.successes = nil, state.successes+1
	default:
		*state = circuit{}
	}
}
