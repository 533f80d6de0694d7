package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab/results"
)

// addSliders returns the swept values that it keeps, by key: all of them, or as many as fit, evenly spread.
func (p *page) addSliders() (keys []string, kept [][]string) {
	keys = sweep.VariedKeys(p.Results)
	counts := make([]int, len(keys))
	rows := func() int {
		n := len(p.Strategies())
		for _, count := range counts {
			n *= count
		}
		return n
	}
	for i, key := range keys {
		kept = append(kept, sweep.Values(p.Results, key))
		counts[i] = len(kept[i])
	}
	for len(counts) > 0 && slices.Max(counts) > 1 && rows() > p.room.rows() {
		counts[slices.Index(counts, slices.Max(counts))]--
	}
	for i, all := range kept {
		if kept[i] = nil; counts[i] < len(all) {
			p.leaveOut("Its slider has %d of the %d values of %s, evenly spread; summary.csv has them all.", counts[i], len(all), keys[i])
		}
		for n := range counts[i] {
			kept[i] = append(kept[i], all[n*(len(all)-1)/max(1, counts[i]-1)])
		}
		p.Sliders = append(p.Sliders, web.Slider{Name: clip(keys[i]), Stops: clipAll(kept[i])})
	}
	return keys, kept
}

// A thinner timeline would lose its shape.
const leastSamples = 20

func (p *page) addViews() error {
	keys, kept := p.addSliders()
	points, positions := sweep.Points(p.Results), map[string]int{}
	for i, point := range points {
		stops := make([]int, len(keys))
		for k, key := range keys {
			stops[k] = slices.Index(kept[k], words.Param(point.Rows[0].Params, key))
		}
		if !slices.Contains(stops, -1) {
			positions[strings.Trim(fmt.Sprint(stops), "[]")] = i
		}
	}
	views, err := p.viewsAt(points, positions)
	if err != nil {
		return err
	}
	p.First = views[strings.TrimSpace(strings.Repeat("0 ", len(keys)))].HTML
	if fixed := slices.DeleteFunc(slices.Clone(p.Sweep), func(key string) bool { return slices.Contains(keys, key) }); len(fixed) > 0 {
		p.Extent = clip(p.Extent + ", at " + words.Point(fixed, p.Rows[0].Params))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(views); err != nil {
		return err
	}
	p.Packed, err = pack(text.Bytes())
	return err
}

// viewsAt gives timelines what room the rows leave.
func (p *page) viewsAt(points []*results.Results, positions map[string]int) (map[string]View, error) {
	const usualTimelines = 4
	strategies, shown := len(points[0].Rows), max(1, len(positions))
	samples := p.room.samples(shown*min(strategies, p.room.rows())) / (shown * min(strategies, mostSeries) * usualTimelines)
	if samples < leastSamples {
		samples = 0
		p.leaveOut("It has no timelines; timeline.csv has them all.")
	}
	var (
		views = map[string]View{}
		mutex sync.Mutex
		group errgroup.Group
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for key, i := range positions {
		group.Go(func() error {
			v, err := point{points[i]}.view(layout{rows: p.room.rows(), samples: samples})
			mutex.Lock()
			defer mutex.Unlock()
			views[key] = v
			return err
		})
	}
	return views, group.Wait()
}
