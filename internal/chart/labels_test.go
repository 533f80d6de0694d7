package chart

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

func TestTickLabelsNeverCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		n := 2 + random.IntN(30)
		labels, at := make([]string, n), make([]vg.Length, n)
		for i := range n {
			labels[i] = []string{fmt.Sprint(i), "{ p50 = 20ms, p99 = 800ms }", strings.Repeat("延", 40)}[random.IntN(3)]
			at[i] = 600 * vg.Length(i) / vg.Length(n-1)
		}
		kept, end := apart(labels, at), -width
		for i, label := range kept {
			if reach := widest(tickStyle, strings.Split(label, "\n")) / 2; label != "" && at[i]-reach < end {
				t.Fatalf("label %d runs into the last: %q", i, kept)
			} else if label != "" {
				end = at[i] + reach
			}
		}
		if kept[0] == "" || kept[n-1] == "" {
			t.Fatalf("an end has no label: %q", kept)
		}
	}
	if got := apart([]string{"{ p50 = 1ms, p99 = 4ms }", "2ms"}, []vg.Length{0, 90}); !slices.Equal(got, []string{"p50 = 1ms\np99 = 4ms", "2ms"}) {
		t.Errorf("%q", got)
	}
}

func TestEventsThatAreCloseTakeRowsOfTheirOwn(t *testing.T) {
	marks := []Mark{{"warm-up", 0, 0}, {"redis-slow", 200, 0}, {"flush", 210, 0}, {"deploy", 220, 0}, {"crash", 400, 0}, {"late flush", 595, 0}}
	var got []string
	for _, f := range flagsOf(marks, 2, func(at float64) vg.Length { return vg.Length(at) }, 0, 600) {
		if got = append(got, fmt.Sprint(f.text, " ", f.row)); f.right > 600 {
			t.Errorf("%s leaves the plot", f.text)
		}
	}
	if want := []string{"warm-up 0", "redis-slow 0", "flush 1", "crash 0", "late flush 0"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}
