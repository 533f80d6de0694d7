package traces

import "fmt"

// A suspicion gathers evidence that a blind trace, whose sets are taken for writes, was recorded at a cache.
// Where requests are independent, at most 37% of sets follow exactly one recent get of their key.
type suspicion struct {
	sets, likeFills int64
	line            int64
	op              string
}

func (s *suspicion) note(k *keyState, r *record, op string, o *Options) {
	k.forgetOldMisses(r.at, o)
	if s.sets++; k.unfilled == 1 {
		if s.likeFills++; s.line == 0 {
			s.line, s.op = r.line, op
		}
	}
	k.unfilled = 0
}

func (s *suspicion) err() error {
	if s.likeFills < 10 || s.likeFills*2 <= s.sets {
		return nil
	}
	return fmt.Errorf("like this one, %d of %d sets follow a single get of their key, as a cache's fills do, and no column tells hits from misses; "+
		"list %q in `operations.fill-or-write` if this is a cache's traffic, or in `operations.write` if not", s.likeFills, s.sets, s.op)
}
