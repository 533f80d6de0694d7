package strategies

import "time"

var hotKeyDetect = Mechanism{
	Name:    "hot-key-detect",
	Summary: "Each instance finds its hot keys, and only they get special treatment",
	Help: "With it, local-cache, replicas and key-limit apply to hot keys alone, which spares the others their staleness " +
		"and memory. A key is unprotected until it has been counted, and one just under the threshold never is. " +
		"Writes still reach every copy and every local cache.",
	Layer: LayerDetect,
	New:   func(Setup) Settings { return &hotKeySettings{Threshold: 50, Window: time.Second, Counters: 256} },
}

type hotKeySettings struct {
	Threshold float64       `key:"threshold" above:"0" max:"1e9" help:"reads a second, on one instance, that make a key hot"`
	Window    time.Duration `key:"window" min:"1ms" help:"over which they are counted; a key stays hot through the next"`
	Counters  int           `key:"counters" min:"1" max:"1e6" help:"in the sketch; a count can be short by the window's reads over this"`
}

// A sketch is Misra and Gries's summary of frequent items, for this window and the last.
type sketch struct {
	window        int64
	current, last map[int64]int32
}

func (k *sketch) count(id int64, window int64, counters int) int32 {
	if window != k.window {
		k.current, k.last = k.last, k.current
		if clear(k.current); window > k.window+1 {
			clear(k.last)
		}
		k.window = window
	}
	n := k.current[id]
	if n > 0 || len(k.current) < counters {
		n++
		k.current[id] = n
	} else {
		for other, count := range k.current { // in any order, with the same result
			if k.current[other] = count - 1; count == 1 {
				delete(k.current, other)
			}
		}
	}
	return max(n, k.last[id])
}

func (h *hotKeySettings) Install(s *Stack) {
	counts, least := NewMemory(s, sketch{current: map[int64]int32{}, last: map[int64]int32{}}), h.Threshold*h.Window.Seconds()
	s.HotAbove = h.Threshold
	s.Enter = append(s.Enter, func(c *Call) bool {
		c.Cold = float64(counts.Use(c).count(c.Key.ID<<1|int64(c.Key.Space), int64(c.Now()/h.Window), h.Counters)) < least
		return false
	})
}
