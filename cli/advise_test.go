package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"example.com/cachelab/lab/results"
)

const objective = `
title = "价格 <b>"
duration = "1s"
seeds = 1
data.rows = 50
workload = [{ rate = 400, writes = 0.1 }]
expect = [{ metric = "stale_reads", max = 0 }, { metric = "db_qps", max = 150 }]
`

func fitsATerminal(t *testing.T, out string) {
	t.Helper()
	for line := range strings.Lines(out) {
		if ansi.StringWidth(line) > 100 || strings.Contains(line, "\x1b") {
			t.Errorf("printed %q", line)
		}
	}
}

func TestAdviseOutputIsAStrategyFileThatPasses(t *testing.T) {
	skipUnderRace(t)
	inFolder(t, objective)
	out, _ := cachelab(t, 0, "advise", "x.toml", "--without", "version-guard", "--ttl", "1m")
	fitsATerminal(t, out)
	for _, want := range []string{"Advice: write-then-delete+lease ttl=1m", "frontier", "converges", "can race"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
	write(t, "advice.toml", out)
	cachelab(t, 0, "run", "x.toml", "--strategies", "advice.toml", "--no-report")
	cachelab(t, 0, "run", "results/x-advice/experiment.toml", "--no-report")
	if chart, err := os.ReadFile("results/x-advice/charts/frontier-staleness.svg"); err != nil || !strings.Contains(string(chart), "lease ttl=1m (advised)") || strings.Contains(string(chart), "<b>") {
		t.Errorf("the chart: %v", err)
	}

	// Now the writes alone are too many.
	out, _ = cachelab(t, 1, "advise", "x.toml", "--set", "workload.writes=0.9", "--tests", "1", "--ttl", "1m", "--no-report", "--json")
	var advice results.Advice
	if err := json.Unmarshal([]byte(out), &advice); err != nil || len(advice.Passing) > 0 || !advice.CutShort || advice.Closest[0].Expectations[0].Metric != "db_qps" {
		t.Errorf("%v:\n%s", err, out)
	}
	if _, err := os.Stat("results/x-advice/experiment.toml"); err == nil {
		t.Error("the earlier advice was left beside the failure")
	}
}

func TestCapacityPrintsTheLimitAndItsCause(t *testing.T) {
	inFolder(t, objective)
	out, _ := cachelab(t, 0, "capacity", "x.toml", "--strategy", "lease", "--vary", "workload.rate")
	if fitsATerminal(t, out); !strings.Contains(out, "lease first fails at") || !strings.Contains(out, "db_qps = 15") || !strings.Contains(out, "Nothing is saturated") {
		t.Error(out)
	}
	out, _ = cachelab(t, 1, "capacity", "x.toml", "--strategy", "no-cache", "--vary", "db.workers", "--json")
	var found results.Capacities
	if err := json.Unmarshal([]byte(out), &found); err != nil || string(found.Rows[0].Value) != "null" || found.Rows[0].Find != results.Lowest {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestCapacityTellsABandFromChance(t *testing.T) {
	inFolder(t, strings.Replace(objective, "max = 150", "min = 350, max = 450", 1))
	out, _ := cachelab(t, 0, "capacity", "x.toml", "--strategy", "no-cache")
	if contains(t, out, "first fails at 4", "on the other side too"); strings.Contains(out, "chance") {
		t.Error(out)
	}
}

func TestSearchesRefuseBadFlags(t *testing.T) {
	inFolder(t, objective)
	for want, args := range map[string][]string{
		"has no unit":        {"advise", "x.toml", "--ttl", "30"},
		"at least 1":         {"advise", "x.toml", "--tests", "0"},
		"needs an objective": {"advise", "tour"},
		"or the lowest":      {"capacity", "x.toml", "--find", "most"},
		"did you mean":       {"capacity", "x.toml", "--vary", "db.worker"},
	} {
		if _, errs := cachelab(t, 2, args...); !strings.Contains(errs, want) {
			t.Errorf("%q said %q", args, errs)
		}
	}
}
