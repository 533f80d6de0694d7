package workloads

import (
	"iter"
	"math/big"
)

// Rates are the reads and writes a second on consecutive rows. They last until the next are yielded.
type Rates struct {
	// Before counts the rows before these.
	Before        int64
	Reads, Writes []float32
}

// inBlocks goes through the rows in order of id, few enough at a time to stay in the processor's cache.
func (s *Scene) inBlocks(fill func(*Rates)) iter.Seq[*Rates] {
	const block = 2048
	return func(yield func(*Rates) bool) {
		r := &Rates{Reads: make([]float32, block), Writes: make([]float32, block)}
		for ; r.Before < s.Rows; r.Before += block {
			n := min(block, s.Rows-r.Before)
			r.Reads, r.Writes = r.Reads[:n], r.Writes[:n]
			if fill(r); !yield(r) {
				return
			}
		}
	}
}

// A ranker undoes an order: it gives the rank of each row in turn.
type ranker struct{ rank, step, rows uint64 }

func (o order) ranker() ranker {
	step := new(big.Int).ModInverse(big.NewInt(int64(o.stride)), big.NewInt(int64(o.rows))).Uint64()
	return ranker{(o.rows - o.offset) * step % o.rows, step, o.rows}
}

func (r *ranker) next() uint64 {
	rank := r.rank
	if r.rank += r.step; r.rank >= r.rows {
		r.rank -= r.rows
	}
	if rank == 0 {
		return r.rows
	}
	return rank
}

// Rates implements Steady.
func (h *HotKey) Rates(scene *Scene) iter.Seq[*Rates] {
	perKey, ranks := h.OpeningRate()/float64(h.Keys), scene.order(byReads).ranker()
	reads, writes := float32(perKey*h.readShare()), float32(perKey*(h.Writes+h.Deletes))
	return scene.inBlocks(func(r *Rates) {
		for i := range r.Reads {
			if r.Reads[i], r.Writes[i] = 0, 0; ranks.next() <= uint64(h.Keys) {
				r.Reads[i], r.Writes[i] = reads, writes
			}
		}
	})
}

// Rates implements Steady.
func (z *Zipf) Rates(scene *Scene) iter.Seq[*Rates] {
	skew, byReads := z.popularity(scene, false)
	writeSkew, byWrites := z.popularity(scene, true)
	readLaw, readRanks, writeRanks := newPowerLaw(scene.Rows, skew), byReads.ranker(), byWrites.ranker()
	writeLaw := readLaw
	if writeSkew != skew {
		writeLaw = newPowerLaw(scene.Rows, writeSkew)
	}
	perRead, perWrite := z.OpeningRate()*z.readShare()/readLaw.sum, z.OpeningRate()*(z.Writes+z.Deletes)/writeLaw.sum
	apart := perWrite > 0 && (writeLaw != readLaw || byWrites != byReads)
	return scene.inBlocks(func(r *Rates) {
		for i := range r.Reads {
			weight := readLaw.weight(readRanks.next())
			if r.Reads[i] = float32(perRead * weight); apart {
				weight = writeLaw.weight(writeRanks.next())
			}
			r.Writes[i] = float32(perWrite * weight)
		}
	})
}
