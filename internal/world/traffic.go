package world

import (
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// traffic is the long-run rates on rows, or on pages, each a second and indexed by id-1.
type traffic struct {
	families []*family
	// unheard has the writes that leave entries alone, by the part they change. Each may be nil.
	unheard [][]float32
}

// A family is the keys that differ only in id and copy: whole rows, one part of each, or pages.
type family struct {
	space strategies.Space
	part  uint8
	// changes are the writes that remove or replace an entry.
	reads, changes []float32
	// typical and longest have the mean and the greatest of its TTLs, which may be random.
	typical, longest lifetime
	classes          []class // once they are needed
}

func (f *family) key(i int) strategies.Key {
	return strategies.Key{ID: int64(i + 1), Space: f.space, Part: f.part}
}

func (p *preloader) newTraffic(space strategies.Space, keys int64, split bool) traffic {
	t := traffic{unheard: make([][]float32, 1+len(p.config.Data.Parts))}
	for part := range uint8(len(t.unheard)) {
		if keys > 0 && split == (part > 0) {
			t.families = append(t.families, &family{space: space, part: part, reads: make([]float32, keys), changes: make([]float32, keys)})
		}
	}
	return t
}

// openingTraffic adds up the workloads that start first. One that joins later is a surprise to the cache.
func (p *preloader) openingTraffic() (rows, pages traffic) {
	data := &p.config.Data
	rows, pages = p.newTraffic(strategies.SpaceRow, data.Rows, p.stack.Split), p.newTraffic(strategies.SpacePage, p.judge.Pages, false)
	opening := sim.Never
	for _, wl := range p.config.Workloads {
		if _, ok := wl.Settings.(workloads.Steady); ok {
			opening = min(opening, wl.Base().From)
		}
	}
	for _, wl := range p.config.Workloads {
		steady, ok := wl.Settings.(workloads.Steady)
		if !ok || wl.Base().From != opening {
			continue
		}
		mix, cached := steady.Shares(), 1.0
		if wl.Base().Bypass {
			cached = 0
		}
		heard := 1 - mix.ExternalWrites
		if p.stack.Follows != "" {
			heard = 1
		} else if p.stack.OnWrite == strategies.Keeps {
			heard = 0
		}
		part, heardByPages := data.PartNumber(wl.Base().Part), heard
		if p.stack.ForgetsPages {
			heardByPages = 0
		}
		for rates := range steady.Rates(p.scene) {
			rows.add(rates, 1, part, cached*(1-mix.ListReads), heard)
			pages.add(rates, data.GroupSize, 0, cached*mix.ListReads, heardByPages)
		}
	}
	return rows, pages
}

// add adds one workload's rates on some rows to keys that each cover a group of rows.
func (t *traffic) add(rates *workloads.Rates, group int64, part uint8, readShare, heardShare float64) {
	addTo := func(sums, byRow []float32, share float64) {
		switch {
		case share == 0:
		case group == 1: // spares a division
			sums = sums[rates.Before:][:len(byRow)]
			for i, rate := range byRow {
				sums[i] += rate * float32(share)
			}
		default:
			for i, rate := range byRow {
				sums[(rates.Before+int64(i))/group] += rate * float32(share)
			}
		}
	}
	for _, f := range t.families {
		if f.part == 0 || part == 0 || f.part == part {
			addTo(f.reads, rates.Reads, readShare)
			addTo(f.changes, rates.Writes, heardShare)
		}
	}
	if heardShare < 1 && len(t.families) > 0 {
		if t.unheard[part] == nil {
			t.unheard[part] = make([]float32, len(t.families[0].reads))
		}
		addTo(t.unheard[part], rates.Writes, 1-heardShare)
	}
}
