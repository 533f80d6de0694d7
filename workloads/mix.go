package workloads

import (
	"errors"
	"fmt"
	"math"
	"time"

	"example.com/cachelab/sim"
)

// Mix holds the keys that say what a workload's requests ask for.
type Mix struct {
	Writes         float64  `key:"writes" max:"1" help:"the share of requests that update a row, or put it back if it was deleted"`
	Inserts        float64  `key:"inserts" max:"1" help:"the share that insert a new row"`
	Deletes        float64  `key:"deletes" max:"1" help:"the share that delete a row, picked as for an update"`
	ExternalWrites float64  `key:"external_writes" max:"1" help:"the share of all those that another service makes, straight to the database"`
	ListReads      float64  `key:"list_reads" max:"1" help:"the share of reads that ask for the row's list page"`
	RecentReads    *float64 `key:"recent_reads" zero:"auto" max:"1" help:"the share of reads that favour the newest rows, first the one about to be inserted; auto is twice inserts, up to a half"`
}

// Shares implements Steady.
func (m *Mix) Shares() *Mix { return m }

func (m *Mix) check(scene *Scene) (string, error) {
	switch all := m.Writes + m.Inserts + m.Deletes; {
	case all > 1+1e-9:
		return "writes", fmt.Errorf("`writes`, `inserts` and `deletes` add up to %g, which is more than all requests", all)
	case m.ListReads > 0 && scene.GroupSize == 0:
		return "list_reads", errors.New("there are no list pages; set `data.group_size`")
	}
	return "", nil
}

func (m *Mix) recent() float64 {
	if m.RecentReads != nil && m.Inserts > 0 {
		return *m.RecentReads
	}
	return min(2*m.Inserts, 0.5)
}

// readShare counts recent reads too: until rows have been inserted, they follow the usual ranking.
func (m *Mix) readShare() float64 { return max(0, 1-m.Writes-m.Inserts-m.Deletes) }

// SpareRows returns how many ids the workload needs for its inserts, with room for chance.
func SpareRows(w Settings, duration time.Duration) int64 {
	steady, ok := w.(Steady)
	if !ok || steady.Shares().Inserts == 0 {
		return 0
	}
	inserts := w.Requests(duration) * steady.Shares().Inserts
	if synthetic, ok := w.(Synthetic); ok && synthetic.Timing().Clients > 0 {
		inserts *= 10 // its rate is only a guess
	}
	return int64(min(inserts+8*math.Sqrt(inserts)+20, 10*MaxRows))
}

// A mixer decides what each request asks for.
type mixer struct {
	*Mix
	stream *sim.Stream
	// A draw below the n-th bound, and no earlier one, is the n-th of an update, a delete and an insert.
	bounds [3]uint64
	plain  bool // every read is of a row by the usual ranking

	spare    IDRange
	inserted int64
	recency  *rankSampler
}

func (m *Mix) mixer(scene *Scene, a *Arrivals, skew float64) *mixer {
	x := &mixer{Mix: m, stream: a.stream(scene, "mix"), spare: scene.Spare[a.Name], plain: m.ListReads == 0 && m.recent() == 0}
	for i, share := range []float64{m.Writes, m.Writes + m.Deletes, m.Writes + m.Deletes + m.Inserts} {
		x.bounds[i] = uint64(math.Round(share * (1 << 53)))
	}
	if m.recent() > 0 {
		x.recency = newRankSampler(scene.Rows, skew)
	}
	return x
}

func (x *mixer) err() error {
	if x.inserted > x.spare.Count {
		return fmt.Errorf("a closed loop ran so fast that it used up the %d ids set aside for its inserts; give it a `think` time", x.spare.Count)
	}
	return nil
}

// choose sets the request's kind, and reports whether that settled its id as well.
func (x *mixer) choose(r *Request) bool {
	draw := x.stream.Uint64() >> 11
	if draw >= x.bounds[2] {
		return !x.plain && x.chooseRead(r)
	}
	if r.Kind = Write; draw >= x.bounds[0] && draw < x.bounds[1] {
		r.Kind = Delete
	}
	if x.stream.Happens(x.ExternalWrites) {
		r.Kind |= External
	}
	if draw < x.bounds[1] {
		return false
	}
	r.ID = x.spare.First + x.inserted
	x.inserted++
	return true
}

func (x *mixer) chooseRead(r *Request) bool {
	if x.stream.Happens(x.ListReads) {
		r.Kind = ReadList
	}
	if !x.stream.Happens(x.recent()) {
		return false
	}
	// Ranks from before the first insert fall to the usual ranking.
	age := x.recency.draw(x.stream) - 1
	r.ID = x.spare.First + x.inserted - age
	return age <= x.inserted
}
