// Package journal keeps records in a file that only grows, so that whatever was
// written before a crash can be read after it. Each record has its length and a checksum.
package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

const (
	magic     = "cachelab cells 1\n"
	frameSize = 8
)

// ErrForeign means that a file is no journal, or is cut short before its header ends.
var ErrForeign = errors.New("this is not a file of cells that this cachelab can read")

func frame[T any](record *T) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, frameSize))
	err := gob.NewEncoder(out).Encode(record)
	framed := out.Bytes()
	binary.LittleEndian.PutUint32(framed, uint32(len(framed)-frameSize))
	binary.LittleEndian.PutUint32(framed[4:], crc32.ChecksumIEEE(framed[frameSize:]))
	return framed, err
}

type reader struct {
	*bufio.Reader
	body bytes.Buffer
	// whole counts the bytes up to the end of the last good record.
	whole int64
}

var errTorn = errors.New("no whole record is left")

func next[T any](r *reader, record *T) error {
	var head [frameSize]byte
	_, err := io.ReadFull(r, head[:])
	if r.body.Reset(); err == nil {
		_, err = io.CopyN(&r.body, r, int64(binary.LittleEndian.Uint32(head[:])))
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	size := int64(frameSize + r.body.Len())
	if err != nil || crc32.ChecksumIEEE(r.body.Bytes()) != binary.LittleEndian.Uint32(head[4:]) || gob.NewDecoder(&r.body).Decode(record) != nil {
		return errTorn
	}
	r.whole += size
	return nil
}

// Read returns the header, and gives visit each record up to the first that is torn or
// damaged. It also returns the size of what it read. With no visit it reads only the header.
func Read[H, R any](path string, visit func(*R) error) (header H, whole int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return header, 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r := &reader{Reader: bufio.NewReaderSize(file, 64<<10), whole: int64(len(magic))}
	if start, _ := r.ReadSlice('\n'); string(start) != magic || next(r, &header) != nil {
		return header, 0, ErrForeign
	}
	for visit != nil && err == nil {
		record := new(R)
		if err = next(r, record); errors.Is(err, errTorn) {
			return header, r.whole, nil
		} else if err == nil {
			err = visit(record)
		}
	}
	return header, r.whole, err
}

// A Writer appends records, from any goroutine.
type Writer[R any] struct{ *os.File }

// Open goes on after the bytes that Read found whole or, if there are none, starts with the header.
func Open[H, R any](path string, header H, whole int64) (*Writer[R], error) {
	framed, err := frame(&header)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if err = os.Truncate(path, whole); err == nil && whole == 0 {
		_, err = file.Write(append([]byte(magic), framed...))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer[R]{file}, nil
}

// Append hands the record to the operating system at once, so that it outlives the process.
func (w *Writer[R]) Append(record *R) error {
	framed, err := frame(record)
	if err == nil {
		_, err = w.Write(framed)
	}
	return err
}
