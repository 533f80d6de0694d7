package lab

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
)

// The limits on the search for one row of an Exploration, unless the options give others.
const (
	DefaultExploreTimeout = time.Minute
	DefaultExploreMemory  = 1 << 30
)

// ExploreOptions are the flags of `cachelab explore`.
type ExploreOptions struct {
	// Faults may all happen in one schedule. EachFault adds a row for each other fault, together with those.
	Faults    []Fault
	EachFault bool
	// Scenes, unless nil, replace the default ones.
	Scenes []Scene
	// MaxPause, unless zero, bounds the time from each step of an actor to its next.
	MaxPause time.Duration
	// Properties, unless nil, are the only ones to decide, which is quicker.
	Properties []Property
	// Quick settles for a violation with the fewest requests, and doesn't look for a shorter one with more.
	Quick bool
	// Timeout, MaxMemory in bytes, and MaxStates unless it is zero, limit the search for each row.
	Timeout              time.Duration
	MaxMemory, MaxStates int64
	// Jobs is how many rows are searched at once; zero means one a core. Progress is told the share that is done.
	Jobs     int
	Progress func(done float64)
}

// MatrixOptions returns those of `cachelab explore` with no strategy.
func MatrixOptions() ExploreOptions {
	return ExploreOptions{EachFault: true, Properties: []Property{explore.Converges, explore.Fresh}, Quick: true, MaxStates: 3_000_000}
}

func checkWords[T ~string](noun string, known []T, words ...T) (err error) {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	for _, word := range words {
		if !slices.Contains(known, word) {
			err = errors.Join(err, fmt.Errorf("unknown %s %q; %s", noun, word, schema.Suggest(string(word), names)))
		}
	}
	return err
}

const longestPause = 1000 * time.Hour

func (o *ExploreOptions) check() error {
	problems := []error{checkWords("fault", explore.Faults, o.Faults...), checkWords("property", explore.Properties, o.Properties...)}
	o.Scenes = slices.Clone(o.Scenes)
	for i := range o.Scenes {
		s := &o.Scenes[i]
		s.Place, s.Start, s.Write = cmp.Or(s.Place, explore.Apart), cmp.Or(s.Start, explore.Empty), cmp.Or(s.Write, explore.Update)
		problems = append(problems, checkWords("place", explore.Places, s.Place), checkWords("start", explore.Starts, s.Start), checkWords("write", explore.Writes, s.Write))
		if min(s.Readers, s.Writers) < 0 || max(s.Readers, s.Writers) > explore.MostRequests || s.Readers+s.Writers == 0 {
			problems = append(problems, fmt.Errorf("a scene needs a request, and may have from 0 to %d readers and as many writers, not %d and %d", explore.MostRequests, s.Readers, s.Writers))
		}
	}
	if o.MaxPause < 0 || o.MaxPause > longestPause {
		problems = append(problems, fmt.Errorf("the longest pause must be above zero and at most 1000h, not %s", o.MaxPause))
	}
	if o.Timeout < 0 || o.MaxMemory < 0 || o.MaxStates < 0 {
		problems = append(problems, errors.New("a limit on time, memory or states must be above zero"))
	}
	return errors.Join(problems...)
}

func (o *ExploreOptions) faultSets() [][]Fault {
	sets := [][]Fault{explore.InOrder(explore.Faults, o.Faults...)}
	for _, fault := range explore.Faults {
		if o.EachFault && !slices.Contains(o.Faults, fault) {
			sets = append(sets, explore.InOrder(explore.Faults, append(slices.Clip(o.Faults), fault)...))
		}
	}
	return sets
}
