package experiment

import (
	"context"
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/workloads"
	"example.com/cachelab/workloads/traces"
)

// LoadTrace scans a trace outside any experiment. The assignments are to its workload's keys, with or without "workload.".
func LoadTrace(ctx context.Context, path string, set []string) (*workloads.Trace, *traces.Keys, error) {
	trace, table, problems := workloads.NewTrace(), new(schema.Node), new(schema.Problems)
	for _, text := range set {
		pos := schema.Pos{Source: "--set " + text}
		if key, value, ok := cutAssignment(text, pos, problems); ok {
			keys := strings.Split(strings.TrimPrefix(strings.ToLower(key), "workload."), ".")
			table = target{keys: keys}.apply(table, value)
		}
	}
	// The other keys place a replay in a run.
	fields := slices.DeleteFunc(schema.FieldsOf(trace), func(f schema.Field) bool {
		return !slices.Contains(append(schema.FieldsOf(&trace.Options).Keys(), "rate", "speed", "tick"), f.Key)
	})
	fields.Decode(table, "", problems)
	check := func() error {
		if key, err := trace.Check(nil); err != nil {
			problems.Addf(table.PosOf(key), key, "%v", err)
		}
		return problems.Err()
	}
	trace.File = path
	if err := check(); err != nil {
		return nil, nil, err
	}
	keys := new(traces.Keys)
	recording, err := traces.Scan(ctx, path, trace.Options, keys)
	if err != nil {
		return nil, nil, err
	}
	replayed{trace, table}.attach(recording)
	return trace, keys, check()
}
