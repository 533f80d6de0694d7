package judge

import (
	"time"

	"example.com/cachelab/sim"
)

// A recall remembers the latest changes to floors, so that one can be asked for a little late.
type recall struct {
	kernel    *sim.Kernel // nil remembers none
	span      time.Duration
	shifts    sim.Queue[shift]
	unsettled func(id int64)
}

type shift struct {
	at   time.Duration
	item Item
	from Floor
}

// Recall lets FloorAt look back so far, and tells of each row whose Settled version may have changed.
func (j *Judge) Recall(k *sim.Kernel, span time.Duration, unsettled func(id int64)) {
	j.recall = recall{kernel: k, span: span, unsettled: unsettled}
}

func (j *Judge) noteShift(item Item) {
	r := &j.recall
	if r.kernel == nil {
		return
	}
	if int64(item) < j.Rows {
		r.unsettled(int64(item) + 1)
	}
	now := r.kernel.Now()
	if r.shifts.Full() {
		for r.shifts.Len() > 0 && r.shifts.Front().at < now-r.span {
			r.shifts.Pop()
		}
	}
	r.shifts.Push(shift{now, item, j.Arrive(item)})
}

// FloorAt returns the floor for a read that arrived a little earlier.
func (j *Judge) FloorAt(item Item, arrival time.Duration) Floor {
	floor, shifts := j.Arrive(item), &j.recall.shifts
	for i := shifts.Len() - 1; i >= 0 && shifts.At(i).at > arrival; i-- {
		if r := shifts.At(i); r.item == item {
			floor = r.from
		}
	}
	return floor
}

// Unsettled is no item's version.
const Unsettled = 0

// Settled returns the version that is fresh for any read that has arrived, and that the judge Knows. It may be Unsettled.
func (j *Judge) Settled(item Item) uint64 {
	if item == NoItem || j.items[item].answered < j.items[item].returned || j.drafts.everOwed {
		return Unsettled
	}
	return FirstVersion + uint64(j.items[item].answered)
}
