// Package traces reads recorded traffic. Scan parses a file once, decides what
// each operation becomes, and leaves a Recording that any number of runs can
// replay. Memory depends on a trace's keys, never on its length.
package traces

import (
	"fmt"
	"regexp"
	"time"
)

// Limits on traces.
const (
	MaxKeys       = 100_000_000
	maxRequests   = 10_000_000_000
	maxLineBytes  = 1 << 20
	maxValueBytes = 512 << 20 // Redis's own
	maxOperations = 1000      // distinct names
)

// Options say how to read a trace. Start from DefaultOptions.
type Options struct {
	Format          string              `key:"format" oneof:"auto keys csv twitter meta oracle-general monitor" help:"auto tells them apart by the file's first lines"`
	Columns         map[string]string   `key:"columns" unit:"column" help:"for csv: the heading, the number from 1, or \"none\", of key, time, date, op, size, count, hit and ttl; by default found by heading"`
	TimeUnit        string              `key:"time_unit" oneof:"auto s ms us ns" help:"of times that are plain numbers; auto goes by the heading, then by the size of an epoch time"`
	Operations      map[string][]string `key:"operations" help:"lists of the operations that become a read, write, delete, fill, fill-or-write or skip; by default the format's own"`
	FillWithin      time.Duration       `key:"fill_within" help:"how long after a missed get a set of that key is its fill"`
	FirstFillWithin time.Duration       `key:"first_fill_within" help:"the same, after a get that may have hit, since the trace has shown nothing else of that key"`
	MaxLate         time.Duration       `key:"max_late" help:"a record out of order by up to this keeps its place in the file; a later one is an error"`
	Ignore          string              `key:"ignore" help:"a regular expression for keys to skip, such as \"^(lock|session):\""`
	Sizes           bool                `key:"sizes" help:"rows have the sizes that the trace records; by default, unless [data] gives sizes"`
}

// DefaultOptions returns the defaults.
func DefaultOptions() Options {
	o := Options{
		Format: "auto", TimeUnit: "auto", FillWithin: 5 * time.Second, FirstFillWithin: 250 * time.Millisecond, MaxLate: 5 * time.Second, Sizes: true,
		Columns: map[string]string{}, Operations: map[string][]string{},
	}
	for _, names := range headings {
		o.Columns[names[0]] = ""
	}
	for _, action := range actionNames {
		o.Operations[action] = nil
	}
	return o
}

// Check returns the key at fault, and why.
func (o *Options) Check() (key string, err error) {
	if _, err := regexp.Compile(o.Ignore); err != nil {
		return "ignore", err
	}
	given := map[string]string{}
	for _, action := range actionNames {
		for _, name := range o.Operations[action] {
			if other := given[operationName(name)]; other != "" && other != action {
				return "operations", fmt.Errorf("%q is listed under both `%s` and `%s`", name, other, action)
			}
			given[operationName(name)] = action
		}
	}
	return "", nil
}
