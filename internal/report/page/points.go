package page

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"example.com/cachelab/internal/report/sweep"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/web"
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
	const usualTimelines = 4
	lines := max(1, len(positions)) * min(mostSeries, len(points[0].Rows)) * usualTimelines
	views := map[string]View{}
	for key, i := range positions {
		v, err := point{points[i]}.view(p.room.rows(), max(leastSamples, p.room.samples()/lines))
		if err != nil {
			return err
		}
		if views[key] = v; strings.Trim(key, "0 ") == "" {
			p.First = v.HTML
		}
	}
	if fixed := slices.DeleteFunc(slices.Clone(p.Sweep), func(key string) bool { return slices.Contains(keys, key) }); len(fixed) > 0 {
		p.Extent = clip(p.Extent + ", at " + words.Point(fixed, p.Rows[0].Params))
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	encoder := json.NewEncoder(zipper)
	encoder.SetEscapeHTML(false)
	err := cmp.Or(encoder.Encode(views), zipper.Close())
	p.Packed = template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes()))
	return err
}
