package lab

import (
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/memory"
)

const (
	// A full backlog of parked processes takes most of a gigabyte.
	bytesPerCell = 1 << 30
	bytesPerRow  = 150
	// No run takes less, even from a cold start.
	leastBytesPerRow = 20
)

func (e *Experiment) defaultJobs() int {
	var rows int64
	for _, p := range e.plan.Points {
		for _, s := range p.Strategies {
			rows = max(rows, (p.Config.Data.Rows+p.Config.SpareRows())*int64(s.KeysPerRow()))
		}
	}
	return max(1, min(runtime.GOMAXPROCS(0), int(min(memory.Physical(), memory.HeapLimit())/(bytesPerCell+rows*bytesPerRow))))
}

// checkMemory refuses a run that is sure to pass `ulimit -v`.
func (e *Experiment) checkMemory() error {
	limit := memory.HeapLimit()
	for _, p := range e.plan.Points {
		if rows := p.Config.Data.Rows + p.Config.SpareRows(); rows*leastBytesPerRow > limit {
			return fmt.Errorf("%s rows need at least %s of memory, and `ulimit -v` leaves %s; lower `data.rows`, or raise the limit",
				humanize.Comma(rows), humanize.IBytes(uint64(rows*leastBytesPerRow)), humanize.IBytes(uint64(max(limit, 0))))
		}
	}
	return nil
}

// ballast makes the garbage collector wait. It runs whenever the heap has doubled, which with small cells is after
// every few, and it slows every core. Unlike a change to GOGC, this costs a large heap no more than a small one.
func ballast(cells int) []byte {
	const manyCells, size = 100, 32 << 20
	if cells < manyCells || !memory.Has(4*size) {
		return nil
	}
	return make([]byte, size)
}
