package experiment

import (
	"fmt"
	"slices"
	"testing"

	"example.com/cachelab/strategies"
)

func TestTheDefaultCapCoversWhatTheFileLeavesOpen(t *testing.T) {
	const scene = `workload = [{ name = "a" }, { name = "b", from = "10s" }, { kind = "attack" }]
sweep = { "db.workers" = [1, 2] }
`
	for expect, want := range map[string][]string{
		`metric = "db_qps", max = 1`:                                         {"unserved_ratio all 0s-1m0s"},
		`metric = "error_ratio", max = 0`:                                    {"unserved_ratio all 0s-1m0s"},
		`metric = "error_ratio", max = 0.1`:                                  {"degraded_ratio all 0s-1m0s"},
		`metric = "unserved_ratio", max = 0.1`:                               nil,
		`metric = "unserved_ratio", max = 0.1, from = "20s", until = "30s"`:  {"unserved_ratio all 0s-20s", "unserved_ratio all 30s-1m0s"},
		`metric = "unserved_ratio", max = 0.1, workload = "a"`:               {"unserved_ratio 1 10s-1m0s"},
		`metric = "unserved_ratio", max = 0.1, where = { "db.workers" = 1 }`: {"unserved_ratio all 0s-1m0s"},
	} {
		e, err := Load(t.Context(), File{"x.toml", []byte(scene + "expect = [{ " + expect + " }]")}, Options{Registry: strategies.Builtin()})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, x := range e.ServiceCaps(e.Expectations) {
			scope, who := x.Scope(e.Points[1]), "all"
			if x.Workload != "" {
				who = fmt.Sprint(scope.Workload)
			}
			if got = append(got, fmt.Sprintf("%s %s %s-%s", x.Metric, who, scope.From, scope.Until)); !x.Covers(e.Points[1]) || x.Covers(e.Points[0]) != (e.Expectations[0].where == nil) {
				t.Errorf("%s: the cap is at the wrong points", expect)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", expect, got, want)
		}
	}
}
