package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab/results"
)

// PageName is the report's name among the result files.
const PageName = "report.html"

const mostPageBytes = 2_000_000

// A room is a measure of how much a page may hold. All that grows with a run has a share of it, and rows are the last to go.
type room int

const fullRoom room = 4000

func (r room) rows() int         { return int(min(3*r, fullRoom)) }
func (r room) samples() int      { return 100 * int(r) }
func (r room) verdicts() int     { return 1 + int(r)/8 }
func (r room) cases() int        { return 1 + int(r)/160 }
func (r room) pictureBytes() int { return 120 * int(r) }
func (r room) tomlBytes() int    { return 50 * int(r) }

// WritePage writes report.html, with less of the results if all would take 2 MB.
func WritePage(w io.Writer, r *results.Results, cases []StaleCase) error {
	script, _ := pageFiles.ReadFile("page/report.js") // it is embedded
	for space := fullRoom; ; {
		p := page{Results: r, room: space}
		body, err := p.render(cases)
		if err != nil {
			return err
		}
		var out bytes.Buffer
		if err := (web.Page{Title: p.Title, Body: body, Script: string(script)}).Write(&out); err != nil {
			return err
		}
		if out.Len() < mostPageBytes || space == 1 {
			_, err := out.WriteTo(w)
			return err
		}
		space = max(1, room(0.75*float64(space)*mostPageBytes/float64(out.Len())))
	}
}

// A page is what the template "report" shows.
type page struct {
	*results.Results
	room room
	// pictured counts the bytes of the pictures so far.
	pictured int

	Title, Extent, Tally      string
	LiveNotes, LeftOut        []string
	Verdicts, FurtherVerdicts []verdict
	Sliders                   []web.Slider
	First, Packed             template.HTML
	Pictures                  []picture
	Cases                     []caseSection
	Command, TOML             string
}

type verdict struct {
	OK     bool
	Claim  string
	Checks []string
}

type picture struct {
	Title  string
	Source template.URL
}

// clip bounds a text whose length is the user's to choose.
func clip(text string) string {
	const longest = 2000
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func clipAll(texts []string) (clipped []string) {
	for _, text := range texts {
		clipped = append(clipped, clip(text))
	}
	return clipped
}

func (p *page) leaveOut(format string, args ...any) {
	p.LeftOut = append(p.LeftOut, clip(fmt.Sprintf(format, args...)))
}

func (p *page) render(cases []StaleCase) (template.HTML, error) {
	p.Title, p.Extent, p.LiveNotes = clip(headline(&p.Summary)), clip(extent(&p.Summary)), clipAll(liveNotes(&p.Summary))
	p.addVerdicts()
	p.addCases(cases)
	p.addRecipe()
	if err := errors.Join(p.addViews(), p.addPictures()); err != nil {
		return "", err
	}
	return web.Render(templates, "report", p)
}

// Verdicts that hold are folded away beyond this many, so that the figures start on the first screens.
const mostOpenVerdicts = 8

func (p *page) addVerdicts() {
	all := findings(&p.Summary)
	if len(all) == 0 {
		return
	}
	p.Tally = tally(all)
	failed := slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return f.ok })
	all = slices.Concat(failed, slices.DeleteFunc(all, func(f finding) bool { return !f.ok }))
	if most := p.room.verdicts(); len(all) > most {
		p.leaveOut("It lists %d of %d verdicts, failures first; summary.md has them all.", most, len(all))
		all = all[:most]
	}
	for i, f := range all {
		if v := (verdict{f.ok, clip(f.claim), clipAll(f.checks)}); !f.ok || i < mostOpenVerdicts {
			p.Verdicts = append(p.Verdicts, v)
		} else {
			p.FurtherVerdicts = append(p.FurtherVerdicts, v)
		}
	}
}

func (p *page) addRecipe() {
	p.Command = "cachelab run experiment.toml"
	if b := p.Baseline; b != nil && b.Strategy != p.Rows[0].Strategy {
		p.Command += " --baseline " + shellWord(b.Strategy)
	}
	if p.Live != nil && p.Live.Topology == "embedded" {
		p.Command += " --redis embedded"
	} else if p.Live != nil {
		p.Command += " --redis URL"
	}
	if p.TOML = p.Results.TOML; len(p.TOML) > p.room.tomlBytes() {
		p.TOML = ""
		p.leaveOut("It has no copy of experiment.toml, which is in the same folder.")
	}
}

// addSliders returns the swept values that it keeps, by key: all of them, or as many as fit, evenly spread.
func (p *page) addSliders() (keys []string, kept [][]string) {
	keys = variedKeys(p.Results)
	counts := make([]int, len(keys))
	rows := func() int {
		n := strategyCount(&p.Summary)
		for _, count := range counts {
			n *= count
		}
		return n
	}
	for i, key := range keys {
		kept = append(kept, sweptValues(p.Results, key))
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
	points, positions := pointsOf(p.Results), map[string]int{}
	for i, point := range points {
		stops := make([]int, len(keys))
		for k, key := range keys {
			stops[k] = slices.Index(kept[k], paramText(point.rows[0].Params, key))
		}
		if !slices.Contains(stops, -1) {
			positions[strings.Trim(fmt.Sprint(stops), "[]")] = i
		}
	}
	const usualTimelines = 4
	lines := max(1, len(positions)) * min(mostSeries, len(points[0].rows)) * usualTimelines
	views := map[string]View{}
	for key, i := range positions {
		v, err := points[i].view(i, p.room.rows(), max(leastSamples, p.room.samples()/lines))
		if err != nil {
			return err
		}
		if views[key] = v; strings.Trim(key, "0 ") == "" {
			p.First = v.HTML
		}
	}
	if fixed := slices.DeleteFunc(slices.Clone(p.Sweep), func(key string) bool { return slices.Contains(keys, key) }); len(fixed) > 0 {
		p.Extent = clip(p.Extent + ", at " + pointLabel(fixed, p.Rows[0].Params))
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	encoder := json.NewEncoder(zipper)
	encoder.SetEscapeHTML(false)
	err := cmp.Or(encoder.Encode(views), zipper.Close())
	p.Packed = template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes()))
	return err
}

// fits counts a picture in, unless it would take more than is left for pictures.
func (p *page) fits(size int) bool {
	if p.pictured+size > p.room.pictureBytes() {
		return false
	}
	p.pictured += size
	return true
}

func (p *page) addPictures() error {
	var figures []func() chart.Figure
	for _, h := range heatMapsOf(p.Results) {
		figures = append(figures, h.figure)
	}
	for _, s := range sweepsOf(p.Results) {
		figures = append(figures, s.figure)
	}
	for i, draw := range figures {
		var svg bytes.Buffer
		figure := draw()
		if err := figure.SVG(&svg); err != nil {
			return err
		}
		source := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())
		if !p.fits(len(source)) {
			p.leaveOut("It has %d of the %d charts across the sweep; the folder charts/ has them all.", i, len(figures))
			break
		}
		p.Pictures = append(p.Pictures, picture{clip(figure.Title), template.URL(source)})
	}
	return nil
}
