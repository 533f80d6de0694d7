package traces

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"
)

// Whatever is read must add up: every request is replayed in order, and every operation is accounted for.
func fuzz(f *testing.F, format string, seeds ...string) {
	for name, sample := range samples {
		if name == format || format == "auto" {
			seeds = append(seeds, sample.text, gzipped(sample.text), zstded(sample.text))
		}
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, keys, err := read(t, text, fmt.Sprintf("format = %q", format))
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("control characters in %q", err)
			}
			return
		}
		var (
			replayed, reads, mapped int64
			at                      time.Duration
		)
		for c := r.Cursor(); c.Next(); replayed, at = replayed+c.Count, c.At {
			if c.At < at || c.At > r.Last || c.ID < 1 || c.ID > keys.Len() || c.Count < 1 || c.Before+c.Count > c.Peers {
				t.Fatalf("%+v after %s", c.Run, at)
			}
			if c.Action == Read {
				reads += c.Count
			}
		}
		for _, m := range r.Operations {
			mapped += m.Count
		}
		shown := r.Lines("x")
		for id := range keys.Len() {
			reads, shown = reads-keys.Reads(id+1), append(shown, keys.Name(id+1))
		}
		if replayed != r.Requests || reads != 0 || at != r.Last || r.Tick <= 0 || mapped > 0 && mapped != r.Requests+r.Skipped {
			t.Fatalf("replayed %d, with %d reads unaccounted for: %+v", replayed, reads, r)
		}
		if all := strings.Join(shown, ""); strings.ContainsFunc(all, unicode.IsControl) {
			t.Fatalf("control characters in %q", all)
		}
	})
}

func FuzzAuto(f *testing.F)          { fuzz(f, "auto") }
func FuzzKeys(f *testing.F)          { fuzz(f, "keys") }
func FuzzTwitter(f *testing.F)       { fuzz(f, "twitter") }
func FuzzMeta(f *testing.F)          { fuzz(f, "meta") }
func FuzzOracleGeneral(f *testing.F) { fuzz(f, "oracle-general") }

func FuzzCSV(f *testing.F) {
	fuzz(f, "csv", "A title\ndate;time;key;op;hit;count;ttl;size\n2024-01-31;10:00:00,5;\"a\"\"\";get;miss;1e1;;1 KB\n2024-01-31;10:00:01;a;set;;2;30s;1.024\n")
}

func FuzzMonitor(f *testing.F) {
	fuzz(f, "monitor", `1.5 [2 lua] "SET" "a" "1" "NX" "PXAT" "2500"`+"\n"+`2.0 [0 x] "mset" "a" "1" "b"`+"\n"+`2.0 [0 x] "expire" "a" "1"`)
}
