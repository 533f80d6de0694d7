package traces

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferBytes = 64 << 10
	// As in the zstd program. A frame may ask for far more, and would get it.
	maxZstdWindow = 128 << 20
)

func openFile(path string) (*os.File, error) {
	// Opening a pipe or a device may block, and its results couldn't be repeated.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}

// An input is a trace's bytes, decompressed, and how far they have been read.
type input struct {
	*bufio.Reader
	ctx    context.Context
	source io.Reader
	// cut means that the compressed stream ended early.
	cut   bool
	place // of the last line or record
}

// A place is the number of a line or record, from 1. If that has no end, it may have been cut short.
type place struct {
	line    int64
	unended bool
}

func newInput(ctx context.Context, file io.Reader) (_ *input, err error) {
	raw := bufio.NewReaderSize(file, bufferBytes)
	in := &input{ctx: ctx, source: raw}
	switch magic, _ := raw.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		in.source, err = gzip.NewReader(raw)
	case string(magic) == "\x28\xb5\x2f\xfd", string(magic) == "\x50\x2a\x4d\x18": // pzstd begins with the second
		// With no goroutines of its own, it needs no closing.
		in.source, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	in.Reader = bufio.NewReaderSize(readerFunc(in.read), bufferBytes)
	return in, err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (in *input) read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := in.source.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		in.cut, err = true, io.EOF
	}
	return n, err
}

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
