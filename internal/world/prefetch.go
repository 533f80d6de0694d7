package world

import "example.com/cachelab/workloads"

// A prefetcher reads the memory that a batch of requests will need. In a tight loop the
// processor overlaps the cache misses that it would otherwise meet one by one.
type prefetcher struct {
	// Here a row is its id less one. Those written lead the cold ones, which are all that a voucher won't serve.
	rows [batchSize]uint32
	cold [2 * batchSize]uint32
	sink byte // keeps the compiler from dropping the reads
}

func (p *prefetcher) prefetch(w *world, requests []workloads.Request) {
	rows, written := p.rows[:len(requests)], 0
	for i := range rows {
		r := &requests[i]
		if rows[i] = 0; uint64(r.ID-1) < uint64(w.judge.Rows) {
			rows[i] = uint32(r.ID - 1)
		}
		p.cold[written%batchSize] = rows[i]
		written += int(r.Kind / workloads.Write & 1) // without a branch
	}
	cold := w.redis.Unvouched(p.cold[:written], rows)
	p.sink += w.judge.Touch(cold, cold[:written]) + w.db.Touch(cold) + w.redis.Touch(cold)
}
