package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
)

// A highlight is a few sentences on who wins at one thing, and at what cost.
type highlight struct {
	Lead, Text string
	// Details stand below, one a line.
	Details []string
}

func (all standings) highlights(beaters []int) (told []highlight) {
	for _, s := range all {
		switch usual := s.lead != "" && !s.rare; {
		case len(s.Rows) == 1:
			if usual && !math.IsNaN(s.costs[0]) || s.costs[0] > s.floor {
				told = append(told, highlight{Lead: s.value(0), Text: s.noun})
			}
		case usual, s.rare && s.winners != nil && s.costs[s.worst()] > max(s.floor, 2*s.costs[s.winners[0]]):
			h := all.whoWins(&s)
			// One that wins at several things has its price told once.
			h.Details = slices.DeleteFunc(h.Details, func(detail string) bool {
				return slices.ContainsFunc(told, func(earlier highlight) bool { return slices.Contains(earlier.Details, detail) })
			})
			told = append(told, h)
		}
	}
	var beaten []string
	for i, by := range beaters {
		if by >= 0 {
			beaten = append(beaten, all[0].name(i)+" (by "+all[0].name(by)+")")
		}
	}
	if beaten != nil {
		told = append(told, highlight{"Beaten outright", words.Sentences(words.Few(beaten)),
			[]string{"The other is no worse in staleness, mean or peak database load, p99 latency, failures, recovery or lost data, and is clearly better somewhere."}})
	}
	return told
}

// worst takes a standing that has winners.
func (s *standing) worst() int {
	worst := s.winners[0]
	for i, cost := range s.costs {
		if cost > s.costs[worst] {
			worst = i
		}
	}
	return worst
}

// namesAt names every row that the table shows with that figure.
func (s *standing) namesAt(value string) (names []string) {
	for i := range s.Rows {
		if s.value(i) == value {
			names = append(names, s.name(i))
		}
	}
	return names
}

// leaders returns the rows that the table shows as level with the best. It names those within noise of it, and those that match it by not answering.
func (s *standing) leaders() (level []int, near, refusing []string) {
	best, contenders := s.winners[0], sweep.Contenders(s.Rows)
	for i := range s.Rows {
		switch same := s.value(i) == s.value(best); {
		case same && slices.Contains(contenders, i):
			level = append(level, i)
		case slices.Contains(s.winners, i):
			near = append(near, s.name(i)+" ("+s.value(i)+")")
		case same || s.costs[i] < s.costs[best]:
			share := sweep.Share(sweep.Unanswered(&s.Rows[i]))
			refusing = append(refusing, fmt.Sprintf("%s (%s, with %s unanswered)", s.name(i), s.value(i), share))
		}
	}
	return level, near, refusing
}

func (all standings) whoWins(s *standing) highlight {
	if s.winners == nil {
		return highlight{Lead: s.lead, Text: "There was nothing to measure."}
	}
	best, worst := s.winners[0], s.worst()
	level, near, refusing := s.leaders()
	// Only a few are named, so those that pay least come first.
	prices, loads := map[int][]string{}, all[slices.Index(aspects, load)].costs
	for _, i := range level {
		prices[i] = all.price(i, s)
	}
	slices.SortStableFunc(level, func(i, j int) int {
		return cmp.Or(cmp.Compare(len(prices[i]), len(prices[j])), cmp.Compare(loads[i], loads[j]))
	})
	var names []string
	for _, i := range level {
		names = append(names, s.name(i))
	}
	h, figure := highlight{Lead: s.lead}, s.value(best)+s.unit
	if s.aspect == staleness && s.costs[best] == 0 {
		h.Details = []string{"None seen is no proof: the race explorer tells whether a read can be stale."}
	}
	switch {
	case s.aspect == staleness && s.costs[worst] == 0:
		h.Text = "No read was stale."
		return h
	case s.aspect == tail && sweep.Unanswered(&s.Rows[best]) > 0.01 && !s.Rows[best].NoTimeout:
		h.Text = "None is: each leaves over 1% of its requests unanswered, and those count as no faster than app.timeout."
		return h
	case len(s.Rows) == len(level):
		h.Text = "All are level, at " + figure + "."
		return h
	case len(s.Rows) == len(level)+len(near):
		h.Text = fmt.Sprintf("These seeds can't tell %s (%s) from %s.", words.Few(names), s.value(best), words.Few(near))
		return h
	}
	if h.Text = words.Few(names) + ", with " + figure; !slices.Contains(s.winners, worst) && s.value(worst) != s.value(best) {
		h.Text += fmt.Sprintf("; the worst is %s, for %s", s.value(worst), words.Few(s.namesAt(s.value(worst))))
	}
	if h.Text += "."; near != nil {
		h.Text += " These seeds can't tell the best from " + words.Few(near) + "."
	}
	if refusing != nil {
		h.Text += " This leaves out " + words.Few(refusing) + "."
	}
	if share := sweep.Unanswered(&s.Rows[level[0]]); refusing != nil && share > experiment.MostUnserved {
		h.Details = append(h.Details, names[0]+" itself leaves "+sweep.Share(share)+" unanswered.")
	}
	for _, i := range level[:words.Named(len(level))] {
		if prices[i] != nil { // of which none is left out, since the last are the gravest
			h.Details = append(h.Details, s.name(i)+" pays in "+words.List(prices[i])+".")
		}
	}
	return h
}

// price tells where a winner is behind the best.
func (all standings) price(row int, won *standing) (costs []string) {
	staler := false
	for _, s := range all {
		if s.aspect == won.aspect || s.winners == nil {
			continue
		}
		best := s.winners[0]
		for i, cost := range s.costs {
			// This share is of answered reads, so one that answers fewer still shows what can be had.
			if s.aspect == staleness && cost < s.costs[best] {
				best = i
			}
		}
		// A fault that was seen is a fact, though too few seeds had it to move the mean beyond noise.
		pays := s.clearlyWorse(row, best) || s.costs[best] == 0 && s.costs[row] > s.floor
		// An age is told only where the share of stale reads doesn't already tell against it.
		if pays && (!staler || !s.Metric.Is(metrics.OfStale)) {
			costs = append(costs, fmt.Sprintf("%s (%s; the best is %s)", s.noun, s.value(row), s.value(best)))
			staler = staler || s.aspect == staleness
		}
	}
	return costs
}
