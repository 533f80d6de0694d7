package traces

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
)

// ErrSpool means that the temporary folder failed. It is no fault of the trace.
var ErrSpool = errors.New("can't keep a parsed trace in the temporary folder; free some room, or set TMPDIR")

// A spool is a sequence of numbers, written once and then read by any number of
// readers at once. All but its tail is in a temporary file that has no name.
type spool struct {
	file *os.File
	size int64
	tail []byte
	err  error
}

const spoolTail = 256 << 10

func (s *spool) put(n uint64) {
	if s.tail = binary.AppendUvarint(s.tail, n); len(s.tail) >= spoolTail {
		s.flush()
	}
}

func (s *spool) flush() {
	if s.file == nil && s.err == nil {
		s.create()
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.tail)
	}
	s.size, s.tail = s.size+int64(len(s.tail)), s.tail[:0]
}

func (s *spool) create() {
	if s.file, s.err = os.CreateTemp("", "cachelab-trace-"); s.err == nil && os.Remove(s.file.Name()) != nil {
		// Windows removes no open file.
		runtime.AddCleanup(s, func(file *os.File) { _, _ = file.Close(), os.Remove(file.Name()) }, s.file)
	}
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrSpool, err)
}

type spoolReader struct {
	spool          *spool
	offset         int64 // in its file
	buffer, unread []byte
	err            error
}

func (r *spoolReader) start(s *spool) { *r = spoolReader{spool: s, buffer: r.buffer} }

// get must not be called for more numbers than were put.
func (r *spoolReader) get() uint64 {
	if len(r.unread) == 0 {
		r.refill()
	}
	n, width := binary.Uvarint(r.unread)
	r.unread = r.unread[width:]
	return n
}

func (r *spoolReader) refill() {
	left := r.spool.size - r.offset
	if left == 0 {
		r.unread = r.spool.tail
		return
	}
	if r.buffer == nil {
		r.buffer = make([]byte, bufferBytes)
	}
	var n int
	n, r.err = r.spool.file.ReadAt(r.buffer[:min(left, bufferBytes)], r.offset)
	for n > 0 && r.buffer[n-1] >= 0x80 { // the rest of that number comes next time
		n--
	}
	r.unread, r.offset = r.buffer[:n], r.offset+int64(n)
}
