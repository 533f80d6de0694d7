package chart

import (
	"bytes"
	"encoding/xml"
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
