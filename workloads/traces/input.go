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
