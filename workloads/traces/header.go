package traces

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A header is sought in this many lines.
const mostTitleLines = 20

// Twitter's files have no header: seconds, key, key size, value size, client, operation, TTL.
var twitterColumns = columns{keyRole: 1, timeRole: 0, dateRole: absent, opRole: 5, sizeRole: 3, countRole: absent, hitRole: absent, ttlRole: absent}

const twitterWidth = 7

var startsWithNumber = regexp.MustCompile(`^"?\d+"?[,;\t|]`)

func newTable(text *lines, o *Options, report *Report) (parser, layout, error) {
	t := &table{lines: text, options: o, report: report, twitter: o.Format == "twitter"}
	_, first, err := text.sample()
	if err == nil {
		err = t.findStart(bestHeader(first, o.Columns))
	}
	if err != nil {
		return nil, layout{}, err
	}
	t.clock.unit, t.ttlUnit = cmp.Or(timeUnits[o.TimeUnit], t.unitOf(timeRole)), cmp.Or(t.unitOf(ttlRole), time.Second)
	l := layout{timed: t.columns[timeRole] != absent, actions: actionsOf(memcached), storesFirst: o.Format == "meta"}
	if o.Format != "csv" {
		t.emptyMeansMiss, t.columns[ttlRole] = t.columns[sizeRole] != absent, absent
		return t, l, nil
	}
	l.actions, l.blind = csvActions, t.columns[hitRole] == absent && (t.columns[ttlRole] == absent || !l.timed)
	if !l.blind || len(o.Operations[fillOrWrite.String()]) > 0 {
		l.actions = actionsOf(application, memcached, redis) // a cache's traffic, where a delete is an invalidation
	}
	t.reportColumns()
	return t, l, nil
}

// unitOf returns the unit of time that a column's heading names, or zero.
func (t *table) unitOf(r role) time.Duration {
	if t.columns[r] == absent || t.header == nil {
		return 0
	}
	_, unit := splitUnit(heading(string(t.header[t.columns[r]])))
	return timeUnits[unit]
}

// findStart reads up to the header or, in a file with none, the first row.
func (t *table) findStart(header int64) error {
	var (
		widest     [][]byte
		widestLine int64
	)
	for range mostTitleLines {
		line, err := t.nextText()
		if errors.Is(err, io.EOF) && widest != nil {
			break
		} else if err != nil {
			return err
		}
		if slices.ContainsFunc(line, isControl) {
			return errNotText
		}
		line = bytes.Clone(t.scanner.Bytes()) // with its tabs at either end
		cells, separator := splitAtBest(line)
		t.separator, t.width = separator, len(cells)
		if t.twitter || t.line >= header {
			if found, err := t.startsAt(line, cells, len(widest)); found || err != nil {
				return err
			}
		}
		if filled := slices.DeleteFunc(slices.Clone(cells), isEmpty); len(filled) > 0 {
			t.report.TitleLines++
			if len(filled) > len(widest) {
				widest, widestLine = filled, t.line
			}
		}
	}
	t.line, t.unended = widestLine, false
	if t.twitter {
		return errors.New("expected Twitter's seven cells: seconds, key, key size, value size, client, operation, TTL")
	}
	if choice := t.options.Columns["key"]; choice != "" {
		return fmt.Errorf("`columns.key` is %q, but the columns are %s", choice, quoteAll(widest))
	}
	return fmt.Errorf("none of %s is a heading for the key; set `columns.key` to its heading or number, or `format` to \"keys\" if whole lines are keys", quoteAll(widest))
}

func (t *table) startsAt(line []byte, cells [][]byte, widestTitle int) (bool, error) {
	if t.twitter {
		// A title or a header has no number where the time should be, nor where the value's size should.
		if !startsWithNumber.Match(line) && (len(cells) < twitterWidth || !startsWithDigit(cells[3])) {
			return false, nil
		}
		t.columns, t.width, t.first = twitterColumns, twitterWidth, line
		return true, nil
	}
	chosen := t.options.Columns
	found, err := findColumns(cells, chosen)
	// One cell below a wider row is data under an unknown header, whatever it says.
	if found[keyRole] == absent || isEmpty(cells[found[keyRole]]) || len(cells) < widestTitle && len(cells) == 1 {
		return false, nil
	}
	if t.columns = found; found.isHeader(cells, chosen) || t.namesTheTime(cells) {
		t.header = cells
	} else {
		t.first = line
		t.columns, err = findColumns(make([][]byte, len(cells)), chosen)
	}
	return true, cmp.Or(err, t.columns.checkChosen(cells, chosen))
}

// namesTheTime tells an unfamiliar header, over columns chosen by number, from a first row.
func (t *table) namesTheTime(cells [][]byte) bool {
	at := t.columns[timeRole]
	return at != absent && t.options.Columns["time"] != "" && !bytes.ContainsAny(cells[at], "0123456789")
}

func (t *table) reportColumns() {
	t.report.Columns = map[string]string{}
	for r, i := range t.columns {
		if i != absent && t.header != nil {
			t.report.Columns[role(r).String()] = Printable(string(t.header[i]))
		} else if i != absent {
			t.report.Columns[role(r).String()] = strconv.Itoa(i + 1)
		}
	}
	for i, name := range t.header {
		if !isEmpty(name) && !slices.Contains(t.columns[:], i) && len(t.report.Unused) < 20 {
			t.report.Unused = append(t.report.Unused, Printable(string(name)))
		}
	}
}
