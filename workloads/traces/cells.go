package traces

import (
	"bytes"
	"errors"
	"io"
)

// A splitter cuts lines into cells. encoding/csv can't serve: it has no limit on a record, allocates for
// each, and either refuses a quote within a bare cell or lets an unclosed one swallow the file.
type splitter struct {
	separator byte
	cells     [][]byte
	unquoted  []byte // backs the quoted cells
}

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errAfterQuote = errors.New(`text follows a closing quote; within quotes, write " as ""`)
)

// split returns the cells, without the spaces round them. They last until the next call.
func (s *splitter) split(line []byte) (_ [][]byte, err error) {
	s.cells, s.unquoted = s.cells[:0], s.unquoted[:0]
	for more := true; more; {
		end := 0
		for end < len(line) && line[end] != s.separator {
			end++
		}
		cell := bytes.TrimSpace(line[:end])
		if len(cell) > 0 && cell[0] == '"' {
			if cell, line, err = s.unquote(line[bytes.IndexByte(line, '"')+1:]); err != nil {
				return nil, err
			}
			if end = bytes.IndexByte(line, s.separator); end < 0 {
				end = len(line)
			}
			if len(bytes.TrimSpace(line[:end])) > 0 {
				return nil, errAfterQuote
			}
		}
		s.cells, more = append(s.cells, cell), end < len(line)
		line = line[min(end+1, len(line)):]
	}
	return s.cells, nil
}

func (s *splitter) unquote(text []byte) (cell, rest []byte, err error) {
	for start := len(s.unquoted); ; text = text[1:] {
		part, after, closed := bytes.Cut(text, []byte{'"'})
		if !closed {
			return nil, nil, errOpenQuote
		}
		if s.unquoted, text = append(s.unquoted, part...), after; len(text) == 0 || text[0] != '"' {
			return bytes.TrimSpace(s.unquoted[start:]), text, nil
		}
		s.unquoted = append(s.unquoted, '"')
	}
}

// splitAtBest cuts a line at the separator that gives the most cells, and at least one.
func splitAtBest(line []byte) (cells [][]byte, separator byte) {
	cells, separator = [][]byte{bytes.Trim(line, `" `)}, ','
	// A comma comes last, since in a tie it is likelier to be part of a cell.
	for _, candidate := range []byte("\t;|,") {
		if cut, err := (&splitter{separator: candidate}).split(line); err == nil && len(cut) > len(cells) {
			cells, separator = cut, candidate
		}
	}
	return cells, separator
}

// splitRow is split for a row whose quoted cells may go on over further lines.
func (s *splitter) splitRow(line []byte, rest *lines) ([][]byte, error) {
	cells, err := s.split(line)
	if err == nil || !errors.Is(err, errOpenQuote) {
		return cells, err
	}
	first, row := rest.line, bytes.Clone(line)
	for errors.Is(err, errOpenQuote) && len(row) <= maxLineBytes {
		line, readErr := rest.nextLine()
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return nil, readErr
		}
		// An even number of quotes leaves the cell open.
		if row = append(append(row, '\n'), line...); bytes.Count(line, []byte{'"'})%2 == 1 {
			cells, err = s.split(row)
		}
	}
	if err != nil && rest.line > first {
		rest.line, rest.unended, err = first, false, errOpenQuote
	}
	return cells, err
}

func isEmpty(cell []byte) bool { return len(cell) == 0 }

func startsWithDigit(cell []byte) bool { return len(cell) > 0 && cell[0]-'0' <= 9 }
