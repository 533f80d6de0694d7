// Package page writes report.html, and the view of one sweep point that it shares with the playground.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"example.com/cachelab/internal/chart"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/report/figures"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab/results"
)

// Name is the report's name among the result files.
const Name = "report.html"

//go:embed report.js
var script string

const mostPageBytes = 2_000_000

// A room is a measure of how much a page may hold. All that grows with a run has a share of it, and rows are the last to go.
type room int

const fullRoom room = 4000

func (r room) viewBytes() int    { return 400 * int(r) }
func (r room) pictureBytes() int { return 70 * int(r) }
func (r room) tomlBytes() int    { return 50 * int(r) }
func (r room) verdicts() int     { return 1 + int(r)/8 }
func (r room) cases() int        { return 1 + int(r)/160 }

// About what a row's figures take once packed, and a sample of a timeline.
const (
	rowBytes    = 280
	sampleBytes = 3
)

func (r room) rows() int { return r.viewBytes() / rowBytes }

// samples returns how many there is room for beside so many rows.
func (r room) samples(rows int) int { return (r.viewBytes() - rows*rowBytes) / sampleBytes }

// Write writes report.html, with less of the results if all would take 2 MB.
func Write(w io.Writer, r *results.Results, cases []StaleCase) error {
	for space := fullRoom; ; {
		p := page{Results: r, room: space}
		body, err := p.render(cases)
		if err != nil {
			return err
		}
		var out bytes.Buffer
		if err := (web.Page{Title: p.Title, Body: body, Script: script}).Write(&out); err != nil {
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
	Verdicts, FurtherVerdicts []report.Finding
	Sliders                   []web.Slider
	First, Packed             template.HTML
	Pictures                  []picture
	Cases                     []caseSection
	Command, TOML             string
}

type picture struct {
	Title  string
	Packed template.HTML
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
	p.Title, p.Extent, p.LiveNotes = clip(words.Headline(&p.Summary)), clip(report.Extent(&p.Summary)), clipAll(report.LiveNotes(&p.Summary))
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
	all := report.Findings(&p.Summary)
	if len(all) == 0 {
		return
	}
	p.Tally = report.Tally(all)
	failed := slices.DeleteFunc(slices.Clone(all), func(f report.Finding) bool { return f.OK })
	all = slices.Concat(failed, slices.DeleteFunc(all, func(f report.Finding) bool { return !f.OK }))
	if most := p.room.verdicts(); len(all) > most {
		p.leaveOut("It lists %d of %d verdicts, failures first; summary.md has them all.", most, len(all))
		all = all[:most]
	}
	for i, f := range all {
		if v := (report.Finding{OK: f.OK, Claim: clip(f.Claim), Checks: clipAll(f.Checks)}); !f.OK || i < mostOpenVerdicts {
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

// fits counts a picture in, unless it would take more than is left for pictures.
func (p *page) fits(size int) bool {
	if p.pictured+size > p.room.pictureBytes() {
		return false
	}
	p.pictured += size
	return true
}

func (p *page) addPictures() error {
	var all []func() chart.Figure
	for _, figure := range figures.AcrossSweep(p.Results) {
		all = append(all, figure)
	}
	for i, draw := range all {
		var svg bytes.Buffer
		figure := draw()
		if err := figure.SVG(&svg); err != nil {
			return err
		}
		packed, err := pack(svg.Bytes())
		if err != nil {
			return err
		}
		if !p.fits(len(packed)) {
			p.leaveOut("It has %d of the %d charts across the sweep; the folder charts/ has them all.", i, len(all))
			break
		}
		p.Pictures = append(p.Pictures, picture{clip(figure.Title), packed})
	}
	return nil
}

// pack returns data as report.js unpacks it: gzipped, in base64.
func pack(data []byte) (template.HTML, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(data)
	err = cmp.Or(err, zipper.Close())
	return template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes())), err
}
