package judge

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// play runs a history of one row, whose n-th step happens at n seconds:
//
//	w2    the write of version 2 returns
//	a     read "a" arrives
//	a=1   it is answered with version 1 (0 is "not found")
//	hold1 the world says that it still holds version 1
//	forget
//
// It returns the verdict on the last answer.
func play(history string) string {
	type read struct {
		floor   Floor
		arrival time.Duration
	}
	j, reads := New(1), map[string]read{}
	var verdict Verdict
	for i, step := range strings.Fields(history) {
		now := time.Duration(i) * time.Second
		version := uint64(step[len(step)-1] - '0')
		switch name, _, isAnswer := strings.Cut(step, "="); {
		case isAnswer:
			verdict = j.Answer(1, version, reads[name].floor, reads[name].arrival)
		case step == "forget":
			j.Forget(now)
		case strings.HasPrefix(step, "hold"):
			j.OutdatedAt(1, version)
		case step[0] == 'w':
			j.Returned(1, version, now)
		default:
			reads[name] = read{j.Arrive(1), now}
		}
	}
	text := "fresh"
	if verdict.Stale {
		text = fmt.Sprint("stale ", map[bool]string{true: "at least "}[verdict.AtLeast], verdict.Age)
	}
	return text + map[bool]string{true: ", backward"}[verdict.Backward]
}

func TestHistories(t *testing.T) {
	for _, c := range []struct{ why, history, want string }{
		{"no write", "a a=1", "fresh"},
		{"the new value after a write", "w2 a a=2", "fresh"},
		{"the old value after a write", "w2 a a=1", "stale 1s"},
		{"a read that overlaps a write may see the old value", "a w2 a=1", "fresh"},
		{"or the new one, before the write returns", "a a=2 w2", "fresh"},
		{"age ends at arrival, not at the answer", "w2 a b b b a=1", "stale 1s"},
		{"age starts at the first write that outdated the answer", "w2 w3 w4 a a=1", "stale 3s"},
		{"and at no earlier one", "w2 w3 w4 a a=2", "stale 2s"},
		{"a later commit that returns first outdates both", "w3 w2 a a=1", "stale 2s"},
		{"an earlier commit that returns later doesn't lower the floor", "w3 w2 a a=2", "stale 2s"},
		{"going back on an answer, though the write hasn't returned", "a a=2 b b=1", "fresh, backward"},
		{"overlapping reads may disagree", "a b a=2 b=1", "fresh"},
		{"both at once", "w2 a a=2 b b=1", "stale 3s, backward"},
		{"not found, for a row that was always there", "b b a a=0", "stale at least 2s"},
		{"a version survives one Forget", "w2 forget a a=1", "stale 2s"},
		{"and any number while it is held", "w2 forget hold1 forget hold1 forget a a=1", "stale 6s"},
		{"or is being read", "w2 forget a a=1 forget b b=1", "stale 5s"},
		{"a forgotten one is still stale, and its age is a lower bound", "w2 b forget forget a a=1", "stale at least 2s"},
	} {
		if got := play(c.history); got != c.want {
			t.Errorf("%s: %q is %q, want %q", c.why, c.history, got, c.want)
		}
	}
}

func TestAnIDThatIsNoRowIsNeverStale(t *testing.T) {
	j := New(3)
	for _, id := range []int64{-1, 0, 4, 1 << 61} {
		if v := j.Answer(id, 0, j.Arrive(id), time.Second); v != (Verdict{}) {
			t.Errorf("id %d: %+v", id, v)
		}
	}
}
