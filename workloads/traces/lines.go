package traces

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lines reads an input as text.
type lines struct {
	*input
	scanner *bufio.Scanner
}

var (
	errLongLine = errors.New("a line in a trace may have at most 1 MB")
	errCutShort = errors.New("the file ends within it")
)

func (in *input) lines() *lines {
	l := &lines{in, bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
	l.scanner.Buffer(make([]byte, bufferBytes), maxLineBytes+len("\r\n"))
	l.scanner.Split(l.split)
	return l
}

// split is bufio.ScanLines, but a lone carriage return ends a line too, as in some spreadsheets' exports.
func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b > '\r':
		case b == '\n':
			return i + 1, data[:i], nil
		case b != '\r' || i+1 == len(data) && !atEOF:
		case i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
	if !atEOF || len(data) == 0 {
		return 0, nil, nil
	}
	l.unended = true
	return len(data), data, nil
}

// nextLine returns io.EOF at the end. The line lasts until the next call.
func (l *lines) nextLine() ([]byte, error) {
	more := l.scanner.Scan()
	if more {
		l.line++
	}
	if line := l.scanner.Bytes(); more && !l.unended && len(line) <= maxLineBytes {
		return line, nil
	}
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		l.line++
		return nil, errLongLine
	case err != nil:
		l.unended = false
		return nil, err
	case !more:
		return nil, io.EOF
	case len(l.scanner.Bytes()) > maxLineBytes:
		l.unended = false
		return nil, errLongLine
	case l.cut:
		return nil, errCutShort
	}
	return l.scanner.Bytes(), nil
}

// nextText returns the next line that isn't blank, without the spaces round it.
func (l *lines) nextText() ([]byte, error) {
	for {
		line, err := l.nextLine()
		if line = bytes.TrimSpace(line); err != nil || len(line) > 0 {
			return line, err
		}
	}
}

func isControl(b byte) bool { return b < ' ' && b != '\t' }

var errNotText = errors.New("this is not a line of text; a trace is plain, gzip or zstd, and UTF-16 needs its byte-order mark")
