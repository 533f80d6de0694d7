package traces

import (
	"iter"
	"slices"
)

// A batch is records that have been parsed ahead, with bytes of their own.
type batch struct {
	records []record
	text    []byte
	// err is what stopped the parser after these, if anything did.
	err error
}

const (
	batchRecords = 1024
	batches      = 3
)

func (b *batch) fill(p parser, in *input) {
	b.records, b.text = b.records[:0], b.text[:0]
	for n := 0; n < batchRecords && len(b.text) < bufferBytes; n++ {
		b.records = append(b.records, record{count: 1})
		r := &b.records[n]
		if b.err = p.next(r); b.err != nil {
			b.records = b.records[:n]
			return
		}
		if r.key, r.hash, r.place = b.keep(r.key), hashOf(r.key), in.place; r.op != nil {
			r.op = b.keep(r.op)
		}
	}
}

func (b *batch) keep(bytes []byte) []byte {
	b.text = append(b.text, bytes...)
	return b.text[len(b.text)-len(bytes):]
}

// parseAhead yields the records a few at a time, and at last the error that ended them. It
// decompresses and parses on a goroutine of its own, which has the input until the loop is over.
func parseAhead(p parser, in *input) iter.Seq2[[]record, error] {
	return func(yield func([]record, error) bool) {
		empty, full := make(chan *batch, batches), make(chan *batch, batches)
		for range batches {
			empty <- new(batch)
		}
		go func() {
			defer close(full)
			for b := range empty {
				b.fill(p, in)
				if full <- b; b.err != nil {
					return
				}
			}
		}()
		defer func() {
			close(empty)
			for open := true; open; { // until the goroutine has let go of the input
				_, open = <-full
			}
		}()
		for b := range full {
			for few := range slices.Chunk(b.records, readAhead) {
				if !yield(few, nil) {
					return
				}
			}
			if b.err != nil {
				yield(nil, b.err)
				return
			}
			empty <- b
		}
	}
}
