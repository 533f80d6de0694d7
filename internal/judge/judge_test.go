package judge

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/strategies"
)

// play runs a history of one row with two parts, whose n-th step happens at n seconds:
//
//	w2     the write of version 2 returns; w2/1 changed only part 1
//	a      read "a" arrives; a/1 wants only part 1
//	a=1    it is answered with version 1 (0 is a bare "not found"), or a=X with draft X
//	X      the draft X is made; X! its write returns; X:2 it commits as version 2; X- it is abandoned
//	hold1  the world says that it still holds version 1
//	forget
//
// It returns the verdict on the last answer, and what was lost.
func play(history string) string {
	type read struct {
		item    Item
		floor   Floor
		arrival time.Duration
	}
	j, row := New(Layout{Rows: 1, Parts: 2}), strategies.Key{ID: 1}
	reads, versions := map[byte]read{}, map[byte]uint64{}
	for digit := range byte(10) {
		versions['0'+digit] = uint64(digit)
	}
	var verdict Verdict
	var loss Loss
	for i, step := range strings.Fields(history) {
		step, partText, _ := strings.Cut(step, "/")
		part, _ := strconv.Atoi(partText)
		now, name, last := time.Duration(i)*time.Second, step[0], step[len(step)-1]
		change := Change{ID: 1, Part: uint8(part), Version: versions[last]}
		switch {
		case strings.Contains(step, "="):
			verdict = j.Answer(reads[name].item, versions[last], reads[name].floor, reads[name].arrival)
		case step == "forget":
			j.Forget(now)
		case name == 'h':
			j.Held(row, versions[last])
		case name == 'w':
			j.Committed(change, 0, false)
			j.Returned(change, now)
		case name >= 'a':
			reads[name] = read{j.Item(row, change.Part), j.Arrive(j.Item(row, change.Part)), now}
		case last == '!':
			j.Acknowledged(versions[name], now)
		case last == '-':
			loss = j.Abandon(versions[name])
		case last == name:
			versions[name] = j.Draft(Change{ID: 1}, 0)
		default:
			j.Committed(change, versions[name], false)
		}
	}
	text := "fresh"
	switch {
	case verdict.Dirty:
		text = "dirty"
	case verdict.Stale && verdict.Age == NoAge:
		text = "stale"
	case verdict.Stale:
		text = fmt.Sprint("stale ", map[bool]string{true: "at least "}[verdict.AtLeast], verdict.Age)
	}
	if loss != (Loss{}) {
		text += fmt.Sprintf(", %d lost, %d dirty", loss.Writes, loss.Reads)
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
		{"not found, for a row that was always there", "b b a a=0", "stale"},
		{"a version survives one Forget", "w2 forget a a=1", "stale 2s"},
		{"and any number while it is held", "w2 forget hold1 forget hold1 forget a a=1", "stale 6s"},
		{"or is being read", "w2 forget a a=1 forget b b=1", "stale 5s"},
		{"a forgotten one is still stale, and its age is a lower bound", "w2 b forget forget a a=1", "stale at least 2s"},

		{"a write to one part leaves another fresh", "w2/1 a/2 a=1", "fresh"},
		{"but not that part", "w2/1 a/1 a=1", "stale 1s"},
		{"nor the whole row", "w2/1 a a=1", "stale 1s"},
		{"a part's age starts at a write to that part", "w2/1 w3/2 w4/1 a/2 a=1", "stale 2s"},
		{"a write to the whole row outdates each part", "w2 a/2 a=1", "stale 1s"},
		{"an older row with the same part is no step back", "w2/1 a/2 a=2 b/2 b=1", "fresh"},
		{"an older part is", "w2/1 a/1 a=2 b/1 b=1", "stale 3s, backward"},

		{"a draft that commits was never dirty", "X a a=X X:2 X-", "fresh"},
		{"one that doesn't makes its earlier readers dirty", "X a a=X b b=X X-", "fresh, 0 lost, 2 dirty"},
		{"and its later ones", "X X- a a=X", "dirty"},
		{"a committed draft is its version", "X X:2 w3 a a=X", "stale 1s"},
		{"a write that returns before its commit outdates at once", "X X! a a=1", "stale 1s"},
		{"and still does as of then, after it", "X X! X:2 a a=1", "stale 2s"},
		{"even if it commits during the read", "X X! a X:2 a=1", "stale 1s"},
		{"in which case the read may see it", "X X! a X:2 a=2", "fresh"},
		{"a draft is outdated by a later one", "X X! Y Y! a a=X", "stale 1s"},
		{"but not by one that overlapped it", "X Y X! Y! a a=X", "fresh"},
		{"whose commit doesn't outdate it either", "X Y X! Y! X:2 a a=Y", "fresh"},
		{"a write that returned and never commits is lost", "X X! X-", "fresh, 1 lost, 0 dirty"},
		{"not if a later one that overwrote it commits", "X X! Y Y! Y:2 X-", "fresh"},
		{"an earlier one's commit doesn't save it", "X X! Y Y! X:2 Y-", "fresh, 1 lost, 0 dirty"},
	} {
		if got := play(c.history); got != c.want {
			t.Errorf("%s: %q is %q, want %q", c.why, c.history, got, c.want)
		}
	}
}

func TestAnIDThatIsNoRowIsNeverStale(t *testing.T) {
	j := New(Layout{Rows: 3})
	for _, id := range []int64{-1, 0, 4, 1 << 61} {
		item := j.Item(strategies.Key{ID: id}, 0)
		if v := j.Answer(item, 0, j.Arrive(item), time.Second); v != (Verdict{}) {
			t.Errorf("id %d: %+v", id, v)
		}
	}
}
