package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestNoNameBreaksAnSVG(t *testing.T) {
	const name = "]]></text><script>&\uffff"
	var svg bytes.Buffer
	body := HeatMap{X: name, Y: name, Columns: []string{name}, Rows: []string{name}, Names: []string{name}, Tiles: [][]Tile{{{Winners: []int{0}}}}}
	if err := (Figure{Title: name, Body: body}).SVG(&svg); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(svg.Bytes(), new(struct{})); err != nil || bytes.Contains(svg.Bytes(), []byte("<script")) {
		t.Errorf("%v in:\n%s", err, &svg)
	}
}

type svgText struct {
	X    float64 `xml:"x,attr"`
	Y    float64 `xml:"y,attr"`
	Text string  `xml:",chardata"`
}

func textsOf(t *testing.T, body Body) []svgText {
	t.Helper()
	var (
		svg    bytes.Buffer
		parsed struct {
			Texts []svgText `xml:"g>text"`
		}
	)
	if err := (Figure{Body: body}).SVG(&svg); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(svg.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Texts
}

func TestANumberedWinnerIsNotTakenForAValue(t *testing.T) {
	body := HeatMap{Columns: []string{"a"}, Rows: []string{"b"}, Names: []string{strings.Repeat("long ", 50)}, Tiles: [][]Tile{{{Winners: []int{0}, Value: "97.5"}}}}
	if texts := textsOf(t, body); !slices.ContainsFunc(texts, func(s svgText) bool { return s.Text == "#1" }) {
		t.Errorf("%v", texts)
	}
}

func TestALongNameLeavesItsAsideWhole(t *testing.T) {
	s := Series{Name: strings.Repeat("延", 40), Aside: " (0.0059% errors) (40% default answers)"}
	if label := s.label(300); !strings.HasSuffix(label, s.Aside) || widthOf(labelStyle, label) > 300 {
		t.Error(label)
	}
}

func TestLongTextsOfBarsStayOnThePageAndOffEachOther(t *testing.T) {
	const shed = " (0.0059% errors) (40% default answers)"
	texts := textsOf(t, Bars{X: Axis{Format: func(x float64) string { return fmt.Sprintf("%.4f%%", x) }}, Bars: []Bar{
		{Name: strings.Repeat("延", 40), Text: "none seen: under one burst in 3,900 writes" + shed},
		{Name: "b", Value: 5, Text: "41.3%, oldest ≥4.98s" + shed},
	}})
	for i, s := range texts {
		end := s.X + float64(widthOf(tickStyle, s.Text))
		if end > float64(width) || slices.ContainsFunc(texts[i+1:], func(next svgText) bool { return next.Y == s.Y && s.X <= next.X && next.X < end }) {
			t.Errorf("%q has no room in %v", s.Text, texts)
		}
	}
}

func TestALogAxisReachesTheEndOfAnInterval(t *testing.T) {
	axis := Axis{Log: true, Format: func(x float64) string { return fmt.Sprint(x) }}
	texts := textsOf(t, Lines{X: axis, Y: axis, Markers: true, Series: []Series{{Points: []Point{{X: 1, Y: 8, Low: 0, High: 20}}}}})
	if !slices.ContainsFunc(texts, func(s svgText) bool { return s.Text == "0" }) {
		t.Errorf("%v", texts)
	}
}
