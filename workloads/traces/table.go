package traces

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A table reads the formats that have cells: csv, meta and twitter.
type table struct {
	*lines
	splitter
	options *Options
	report  *Report
	twitter bool

	header         [][]byte // or nil
	first          []byte   // a row that was read in search of a header
	columns        columns
	width          int
	emptyMeansMiss bool
	clock          clock
	ttlUnit        time.Duration
	begun          bool
	joined         []byte
}

func (t *table) next(r *record) error {
	cells, err := t.nextRow()
	if err != nil {
		return err
	}
	if !t.begun {
		if t.begun = true; t.options.Format == "csv" {
			if err := t.columns.checkUnused(t.header, cells, t.options.Columns); err != nil {
				return err
			}
		}
	}
	r.count, r.misses, r.size, r.ttl = 1, unknown, 0, unknown
	for which, i := range t.columns {
		if i == absent {
			continue
		}
		if err := t.readCell(r, role(which), cells[i], cells); err != nil {
			return fmt.Errorf("the %s is %s: %w", role(which), quote(cells[i]), err)
		}
	}
	if t.emptyMeansMiss && r.misses == unknown {
		if r.misses = 0; r.size == 0 {
			r.misses = r.count
		}
	}
	return nil
}

// nextRow returns the next row that holds data, with as many cells as the first had.
func (t *table) nextRow() (cells [][]byte, err error) {
	for {
		line := t.first
		if t.first = nil; line == nil {
			if line, err = t.nextLine(); err != nil {
				return nil, err
			}
		}
		if cells, err = t.splitRow(line, t.lines); err != nil {
			return nil, err
		}
		filled := len(cells)
		for filled > 0 && isEmpty(cells[filled-1]) {
			filled--
		}
		switch extra := filled - t.width; {
		case filled == 0:
		case len(cells) == len(t.header) && bytes.Equal(cells[len(cells)-1], t.header[len(cells)-1]) && t.repeatsHeader(cells):
			t.report.TitleLines++
		case extra > 0 && t.twitter: // its keys may hold bare commas
			cells[1] = bytes.Join(cells[1:2+extra], []byte{t.separator})
			return slices.Delete(cells, 2, 2+extra), nil
		case extra > 0:
			return nil, fmt.Errorf("expected %d cells, not %d; put quotes round a cell that holds %q", t.width, filled, t.separator)
		case len(cells) < t.width && (t.unended || len(cells) <= slices.Max(t.columns[:])):
			return nil, fmt.Errorf("expected %d cells, not %d, in %s", t.width, len(cells), quote(line))
		default:
			return cells, nil
		}
	}
}

// repeatsHeader is true where files were joined. The second may have begun with a byte-order mark.
func (t *table) repeatsHeader(cells [][]byte) bool {
	return slices.EqualFunc(cells, t.header, func(a, b []byte) bool { return bytes.Equal(bytes.Trim(a, "\ufeff\""), b) })
}

var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

// readCell is called in the order of the roles, so the count is known before the hits.
func (t *table) readCell(r *record, which role, cell []byte, row [][]byte) (err error) {
	switch which {
	case keyRole:
		if r.key = cell; len(cell) > 4 && cell[len(cell)-3] == '+' && roundedID.Match(cell) {
			return errors.New("a spreadsheet has rounded it, which merges keys; export the column as text")
		}
	case timeRole:
		if date := t.columns[dateRole]; date != absent && len(cell) > 2 && bytes.IndexByte(cell[:3], ':') > 0 {
			t.joined = append(append(append(t.joined[:0], row[date]...), ' '), cell...)
			cell = t.joined
		}
		r.at, err = t.clock.read(cell, t.separator)
	case opRole:
		if r.op = cell; isEmpty(cell) {
			return errors.New("every row needs one")
		}
	case sizeRole:
		r.size, err = readSize(cell)
	case countRole:
		r.count, err = readWhole(cell)
	case hitRole:
		r.misses, err = readMisses(cell, r.count)
	case ttlRole:
		if !isBlank(cell) {
			if r.ttl, err = readSpan(cell, t.ttlUnit, t.separator); r.ttl <= 0 {
				r.ttl = forever
			}
		}
	default:
	}
	return err
}

func readMisses(cell []byte, count int64) (int64, error) {
	if hits, err := readWhole(cell); err == nil {
		return max(0, count-hits), nil
	}
	switch word := strings.ToLower(string(cell)); {
	case isBlank(cell):
		return unknown, nil
	case slices.Contains([]string{"hit", "true", "yes", "y", "是", "命中"}, word):
		return 0, nil
	case slices.Contains([]string{"miss", "expired", "false", "no", "n", "否", "未命中"}, word):
		return count, nil
	}
	return 0, errors.New("expected hit or miss, true or false, or a number of hits; or set `columns.hit` to \"none\"")
}
