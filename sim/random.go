package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A Stream is a source of random numbers for one part of the world. What one
// part draws has no effect on another's numbers.
type Stream struct {
	*rand.Rand
	state uint64
}

// NewStream returns the stream that the seed and the name determine.
func NewStream(seed int64, name string) *Stream {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(name), uint64(seed)))
	s := &Stream{state: binary.LittleEndian.Uint64(sum[:])}
	s.Rand = rand.New(s)
	return s
}

// Uint64 returns 64 random bits, by Wang Yi's wyrand. Unlike the generators of
// math/rand, it is small enough for the compiler to inline.
func (s *Stream) Uint64() uint64 {
	s.state += 0x2d358dccaa6c78a5
	high, low := bits.Mul64(s.state, s.state^0x8bb84b93962eacc9)
	return high ^ low
}

// Happens reports true with that probability. For zero it draws nothing.
func (s *Stream) Happens(share float64) bool { return share > 0 && s.Float64() < share }
