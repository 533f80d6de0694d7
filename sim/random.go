package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// A Stream is a source of random numbers for one part of the world. What one
// part draws has no effect on another's numbers.
type Stream struct {
	*rand.Rand
	source rand.PCG
}

// NewStream returns the stream that the seed and the name determine.
func NewStream(seed int64, name string) *Stream {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(name), uint64(seed)))
	s := new(Stream)
	s.source.Seed(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
	s.Rand = rand.New(&s.source)
	return s
}

// Uint64 returns 64 random bits, without Rand's call through an interface.
func (s *Stream) Uint64() uint64 { return s.source.Uint64() }
