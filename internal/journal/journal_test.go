package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func appendAll(t *testing.T, path string, whole int64, records ...string) {
	t.Helper()
	w, err := Open[string, string](path, "header", whole)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		err = errors.Join(err, w.Append(&record))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
}

func readAll(t *testing.T, path string) (records []string, whole int64) {
	t.Helper()
	header, whole, err := Read[string](path, func(record *string) error {
		records = append(records, *record)
		return nil
	})
	if !errors.Is(err, ErrForeign) && (err != nil || header != "header") {
		t.Fatalf("%q, %v", header, err)
	}
	return records, whole
}

func TestDamageAtAnyByteCostsOnlyTheRecordsFromThere(t *testing.T) {
	path, written := filepath.Join(t.TempDir(), "journal"), []string{"one", "two", "three"}
	var ends []int
	for n := range written {
		appendAll(t, path, 0, written[:n+1]...)
		_, whole := readAll(t, path)
		ends = append(ends, int(whole))
	}
	good, err := os.ReadFile(path)
	if err != nil || len(good) != ends[2] {
		t.Fatal(len(good), ends, err)
	}
	for at := range good {
		flipped := slices.Clone(good)
		flipped[at] ^= 0x40
		intact, _ := slices.BinarySearch(ends, at+1)
		for _, damaged := range [][]byte{good[:at], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			_, whole := readAll(t, path)
			appendAll(t, path, whole, "later")
			if got, _ := readAll(t, path); !slices.Equal(got, slices.Concat(written[:intact], []string{"later"})) {
				t.Fatalf("damaged at %d: %q", at, got)
			}
		}
	}
}
