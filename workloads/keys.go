package workloads

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on traces.
const (
	MaxRows      = 100_000_000
	maxLineBytes = 1 << 20
)

// Keys numbers the distinct keys of traces from 1, in order of first appearance.
// The zero value is empty.
type Keys struct {
	ids    map[string]uint32
	counts []int64 // by id-1
}

func (k *Keys) hottest(n int) []int64 {
	ids := make([]int64, len(k.counts))
	for i := range ids {
		ids[i] = int64(i + 1)
	}
	slices.SortStableFunc(ids, func(a, b int64) int { return cmp.Compare(k.counts[b-1], k.counts[a-1]) })
	return ids[:min(n, len(ids))]
}

// Name returns the key that has an id, or nothing. It is slow.
func (k *Keys) Name(id int64) string {
	for name, its := range k.ids {
		if int64(its) == id {
			return name
		}
	}
	return ""
}

// Len counts the keys.
func (k *Keys) Len() int64 { return int64(len(k.ids)) }

// Scan adds a trace's keys and counts its requests.
func (k *Keys) Scan(ctx context.Context, path string) (requests int64, err error) {
	lines, err := openKeyLines(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, lines.Close()) }()
	if k.ids == nil {
		k.ids = map[string]uint32{}
	}
	for ; ; requests++ {
		key, err := lines.next()
		switch id := k.ids[string(key)]; {
		case err != nil:
			return 0, err
		case key == nil && requests == 0:
			return 0, fmt.Errorf("%s holds no keys", path)
		case key == nil:
			return requests, nil
		case requests%(1<<16) == 0 && ctx.Err() != nil:
			return 0, ctx.Err()
		case id > 0:
			k.counts[id-1]++
		case slices.ContainsFunc(key, isControl):
			return 0, fmt.Errorf("%s:%d: this is not a line of text; is the file compressed or binary?", path, lines.line)
		case len(k.ids) == MaxRows:
			return 0, fmt.Errorf("%s:%d: a trace may have at most 100 million distinct keys", path, lines.line)
		default:
			k.ids[string(key)], k.counts = uint32(len(k.ids)+1), append(k.counts, 1)
		}
	}
}

func isControl(b byte) bool { return b < ' ' && b != '\t' }

// keyLines reads the `keys` format.
type keyLines struct {
	*os.File
	scanner *bufio.Scanner
	line    int64
}

func openKeyLines(path string) (*keyLines, error) {
	// A pipe or a device can't be read twice, and opening one may block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes+len("\r\n"))
	scanner.Split(scanLines)
	return &keyLines{File: file, scanner: scanner}, nil
}

// scanLines is bufio.ScanLines, but a lone carriage return ends a line too, as in some spreadsheets' exports.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		if b == '\n' {
			break
		}
		if b == '\r' && i+1 < len(data) && data[i+1] != '\n' {
			return i + 1, data[:i], nil
		}
	}
	return bufio.ScanLines(data, atEOF)
}

// next returns the next key, or nil at the end. Blank lines are no requests.
func (l *keyLines) next() ([]byte, error) {
	for l.scanner.Scan() {
		l.line++
		if key := bytes.TrimSpace(l.scanner.Bytes()); len(key) > 0 {
			return key, nil
		}
	}
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: a line in a trace may have at most 1 MB", l.Name(), l.line+1)
	}
	return nil, l.scanner.Err()
}
