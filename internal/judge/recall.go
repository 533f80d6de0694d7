package judge

import (
	"time"

	"example.com/cachelab/sim"
)

// A recall remembers the latest rises of floors, so that one can be asked for a little late.
type recall struct {
	kernel    *sim.Kernel // nil remembers none
	span      time.Duration
	rises     sim.Queue[rise]
	unsettled func(id int64)
}

type rise struct {
	at   time.Duration
	item Item
	from history
}

// Recall lets FloorAt look back so far, and tells of each row whose Settled version may have changed.
func (j *Judge) Recall(k *sim.Kernel, span time.Duration, unsettled func(id int64)) {
	j.recall = recall{kernel: k, span: span, unsettled: unsettled}
}

func (j *Judge) noteRise(item Item) {
	r := &j.recall
	if r.kernel == nil {
		return
	}
	if int64(item) < j.Rows {
		r.unsettled(int64(item) + 1)
	}
	now := r.kernel.Now()
	if r.rises.Full() {
		for r.rises.Len() > 0 && r.rises.Front().at < now-r.span {
			r.rises.Pop()
		}
	}
	r.rises.Push(rise{now, item, j.items[item]})
}

// FloorAt returns the floor for a read that arrived a little earlier.
func (j *Judge) FloorAt(item Item, arrival time.Duration) Floor {
	floor, rises := j.Arrive(item), &j.recall.rises
	for i := rises.Len() - 1; i >= 0 && rises.At(i).at > arrival; i-- {
		if r := rises.At(i); r.item == item {
			floor.returned, floor.answered = r.from.returned, r.from.answered
		}
	}
	if floor.owed != nil && floor.owed.returnedAt > arrival {
		floor.owed = nil
	}
	return floor
}

// Unsettled is no item's version.
const Unsettled = 0

// Settled returns the version that is fresh for any read that has arrived, and that the judge Knows. It may be Unsettled.
func (j *Judge) Settled(item Item) uint64 {
	if item == NoItem || j.items[item].answered < j.items[item].returned || j.drafts.owing > 0 {
		return Unsettled
	}
	return FirstVersion + uint64(j.items[item].answered)
}
