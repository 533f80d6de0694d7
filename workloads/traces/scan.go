package traces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"time"
)

// Scan reads a trace file, and adds its keys to keys.
func Scan(ctx context.Context, path string, options Options, keys *Keys) (_ *Recording, err error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return scan(ctx, path, file, options, keys)
}

func scan(ctx context.Context, path string, file io.Reader, options Options, keys *Keys) (*Recording, error) {
	if key, err := options.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	in, err := newInput(ctx, file)
	if err == nil && options.Format == "auto" {
		options.Format, err = detect(in, path, &options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	m := &mapper{options: &options, chosen: options.chosenActions(), keys: keys, recording: new(Recording), spellings: map[string]*operation{}}
	if m.recording.Format = options.Format; options.Ignore != "" {
		m.ignore = regexp.MustCompile(options.Ignore)
	}
	known := keys.Len()
	if err = m.readAll(in); err == nil {
		err = m.finish()
	}
	m.recording.NoRepeats = m.recording.Requests >= 100 && keys.Len()-known == m.recording.Requests
	switch {
	case errors.Is(err, ErrSpool), err != nil && ctx.Err() != nil:
		return nil, err
	case err != nil && options.Format == "oracle-general":
		return nil, fmt.Errorf("%s: record %d: %w", path, m.line, err)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", path, max(m.line, 1), err)
	case m.recording.Columns["count"] != "" && !m.timed && m.recording.Records >= 20 && keys.Len()-known == m.recording.Records:
		return nil, fmt.Errorf("%s has a count and one row for each key, so it is a table of totals; a replay needs the order of the requests", path)
	case m.recording.Requests == 0 && m.recording.Skipped > 0:
		return nil, fmt.Errorf("%s holds no requests: all %d of its operations were skipped", path, m.recording.Skipped)
	case m.recording.Requests == 0:
		return nil, fmt.Errorf("%s holds no keys", path)
	}
	return m.recording, nil
}

func (m *mapper) readAll(in *input) error {
	report := &m.recording.Report
	p, layout, err := newParser(in, m.options, report)
	if m.layout, m.recording.Timed, m.place = layout, layout.timed, in.place; err == nil {
		err = m.takeAll(p, in)
	}
	switch {
	case errors.Is(err, io.EOF):
		if in.cut {
			report.Truncated = &Truncation{m.line + 1, errCutShort.Error()}
		}
	case m.unended && report.Records > 0 && mayBeACut(err):
		report.Truncated = &Truncation{m.line, err.Error()}
	default:
		return err
	}
	if t, ok := p.(*table); ok && report.Format == "csv" && t.clock.dates == "" && t.clock.unit > 0 {
		report.TimeUnit = t.clock.unit.String()[len("1"):]
	}
	return nil
}

// takeAll returns io.EOF if it has taken every record.
func (m *mapper) takeAll(p parser, in *input) (err error) {
	var records []record
	for records, err = range parseAhead(p, in) {
		m.sink += m.keys.touch(records, m.states)
		for i := range records {
			if err := m.takeInOrder(&records[i]); err != nil {
				return err
			}
		}
	}
	m.place = in.place
	return err
}

func (m *mapper) takeInOrder(r *record) error {
	if m.place = r.place; r.count > maxRequests {
		return errTooManyRequests
	}
	if r.at < m.now {
		if err := m.noteLate(m.now - r.at); err != nil {
			return err
		}
	}
	m.now = max(m.now, r.at)
	r.at = m.now
	err := m.take(r)
	if err == nil {
		m.recording.Records++
	}
	return err
}

// mayBeACut reports whether losing the end of a record could cause the error.
func mayBeACut(err error) bool {
	return !slices.ContainsFunc([]error{errNotText, errTooManyKeys, errTooManyRequests, ErrSpool}, func(other error) bool { return errors.Is(err, other) })
}

func (m *mapper) noteLate(by time.Duration) error {
	if by > m.options.MaxLate {
		return fmt.Errorf("the time goes back by %s; sort the trace with the oldest first, or raise `max_late` to replay it in the file's order", by)
	}
	report := &m.recording.Report
	if report.OutOfOrder == nil {
		report.OutOfOrder = &Disorder{FirstLine: m.line}
	}
	report.OutOfOrder.Records++
	report.OutOfOrder.WorstSeconds = max(report.OutOfOrder.WorstSeconds, by.Seconds())
	return nil
}

func (m *mapper) finish() error {
	report := &m.recording.Report
	if err := m.release(); err != nil {
		return err
	}
	if late := report.OutOfOrder; late != nil && late.Records*2 > report.Records {
		m.line = late.FirstLine
		return fmt.Errorf("from here on, %d of %d records are out of order; sort the trace with the oldest first", late.Records, report.Records)
	}
	if err := m.suspicion.err(); err != nil {
		m.line = m.suspicion.line
		return err
	}
	report.Skipped = report.Ignored
	for _, op := range m.operations {
		for action, count := range op.counts {
			if count > 0 {
				report.Operations = append(report.Operations, Mapping{Printable(op.name), Action(action).String(), count})
			}
		}
		report.Skipped += op.counts[fill] + op.counts[skip]
		delete(m.chosen, op.name)
	}
	slices.SortStableFunc(report.Operations, func(a, b Mapping) int { return cmp.Compare(b.Count, a.Count) })
	report.Unmet = slices.Sorted(maps.Keys(m.chosen))
	return m.recording.finish()
}
