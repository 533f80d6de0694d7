package traces

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"time"
)

// oracle reads libCacheSim's records: u32 seconds, u64 id, u32 size and i64 next access, little-endian.
type oracle struct {
	*input
	buffer [oracleBytes]byte
	key    []byte
}

const oracleBytes = 24

func (o *oracle) next(r *record) error {
	b := o.buffer[:]
	_, err := io.ReadFull(o, b)
	if errors.Is(err, io.EOF) {
		return err
	}
	switch o.line++; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		o.unended = true
		return errCutShort
	case err != nil:
		return err
	case o.line == 1 && !isOracle(b):
		return errors.New("this is not an oracle-general record")
	}
	o.key = strconv.AppendUint(o.key[:0], binary.LittleEndian.Uint64(b[4:]), 10)
	r.at, r.key, r.size = time.Duration(binary.LittleEndian.Uint32(b))*time.Second, o.key, int64(binary.LittleEndian.Uint32(b[12:]))
	return nil
}

// isOracle goes by the next access: a position in the trace, or a mark for none. No text looks like either.
func isOracle(head []byte) bool {
	if len(head) < oracleBytes {
		return false
	}
	next := int64(binary.LittleEndian.Uint64(head[16:]))
	return next >= -2 && next < 1<<40 || next == math.MaxInt64
}
