package lab

import (
	"os"
	"testing"

	"example.com/cachelab/experiments"
)

func holds(t *testing.T, nameOrPath string) {
	t.Helper()
	e, err := Load(t.Context(), nameOrPath, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := e.Run(t.Context(), RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Expectations) == 0 {
		t.Error("it expects nothing")
	}
	for _, v := range r.Expectations {
		if !v.OK {
			t.Errorf("expectation %d failed for %s: %s; `cachelab run %s` shows why", v.Expectation, v.Strategy, v.Metric, nameOrPath)
		}
	}
}

// The built-ins include the checks against queueing, renewal and LRU theory.
func TestEveryBuiltinHolds(t *testing.T) {
	skipIfShort(t)
	for _, name := range experiments.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			holds(t, name)
		})
	}
}

// The trace may not be redistributed with the project.
func TestARealTraceMatchesLibCacheSim(t *testing.T) {
	skipIfShort(t)
	const path = "../../shared/experiments/real-trace.toml"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the third-party trace is not here")
	}
	holds(t, path)
}
