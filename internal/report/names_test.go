package report

import (
	"bytes"
	"encoding/xml"
	"testing"

	"example.com/cachelab/internal/chart"
)

func TestNoNameBecomesAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"lease+bloom": "lease+bloom", "a; b-c": "a; b-c", "=1+1": "'=1+1", " -1": "' -1", "@SUM(A1)": "'@SUM(A1)", "\u00a0+1": "'\u00a0+1",
		"\u200b=1": "'\u200b=1", "＝1+1": "'＝1+1", "a;=1+1": "a;'=1+1", `=a;"=1";@b`: `'=a;'"=1";'@b`,
	} {
		if got := textCells(name)[0]; got != want {
			t.Errorf("%q is written %q", name, got)
		}
	}
}

func TestNoNameBecomesMarkdown(t *testing.T) {
	for name, want := range map[string]string{
		"stale_age_max_ms": "stale_age_max_ms", "__init__": `\_\_init\_\_`, "___a___ b": `\_\_\_a\_\_\_ b`, "中_文_": `中\_文\_`,
		"[a](http://b)": `\[a\](http\://b)`, "www.a.com": `www\.a.com`, `a\|b`: `a\\\|b`, "<b>&amp;": `\<b\>\&amp;`,
	} {
		if got := escapeMarkdown(name); got != want {
			t.Errorf("%q is written %q", name, got)
		}
	}
}

func TestNoNameBreaksAnSVG(t *testing.T) {
	const name = "]]></text><script>&\uffff"
	var svg bytes.Buffer
	body := chart.HeatMap{X: name, Y: name, Columns: []string{name}, Rows: []string{name}, Names: []string{name}, Tiles: [][]chart.Tile{{{Winners: []int{0}}}}}
	if err := (chart.Figure{Title: name, Body: body}).SVG(&svg); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(svg.Bytes(), new(struct{})); err != nil || bytes.Contains(svg.Bytes(), []byte("<script")) {
		t.Errorf("%v in:\n%s", err, &svg)
	}
}
