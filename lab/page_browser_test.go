// The browser's client takes a minute to compile again for the race detector, and no goroutines of ours meet here.
//go:build !race

package lab

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/cachelab/internal/browsertest"
)

func TestTheReportInABrowser(t *testing.T) {
	r := runPaged(t)
	path, _ := savePage(t, r)
	tab := browsertest.Open(t, "file://"+filepath.ToSlash(path), "")
	tab.Await(`charts.length > 0`)
	texts := func(selector string, want ...string) {
		t.Helper()
		if got := tab.Texts(selector); len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
			t.Errorf("%s: %q, want %q", selector, got, want)
		}
	}
	texts("h1", "</title>"+markup)
	texts(".verdicts b", "FAIL", "ok")
	texts(".figures tbody th", markup, "租约")
	texts("#toml pre", strings.TrimSpace(r.TOML))

	// Sliders are in order of size, so the first view is the file's third point.
	shows := func(row int) {
		t.Helper()
		load := browsertest.Eval[float64](tab, `+document.querySelector(".figures tbody tr").cells[4].dataset.value`)
		line := browsertest.Eval[[]float64](tab, `charts[0].data[1]`)
		if want := r.Rows[row].Metrics["db_qps"].Mean; fmt.Sprintf("%.5g", load) != fmt.Sprintf("%.5g", want) || !slices.Equal(line, r.Details[row].Timelines[0].Column("db_qps")) {
			t.Errorf("the page has a load of %g and %v, and row %d has %g", load, line, row, want)
		}
	}
	shows(4)
	tab.Press(`[name="workload.rate"]`, kb.ArrowRight)
	shows(0)
	tab.Press(`[name="strategy.ttl"]`, kb.End)
	shows(2)
	texts("#sweep output", "2000", "1m")

	tab.Press(`[data-key=stale_ratio] button`, kb.Enter)
	texts(".figures tbody th", "租约", markup)
	tab.Press(`[data-key=stale_ratio] button`, kb.Enter)
	texts(".figures tbody th", markup, "租约")

	holds := func(what, condition string) {
		t.Helper()
		if !browsertest.Eval[bool](tab, condition) {
			t.Errorf("%s: not so that %s", what, condition)
		}
	}
	tab.Press(".plot", strings.Repeat(kb.ArrowRight, 21), "+")
	holds("the timelines share a cursor and a zoom", `charts.slice(0, 3).every(u => u.cursor.idx == 20 && Math.abs(u.scales.x.max - u.scales.x.min - 2) < 1e-9)`)
	texts(".readout b", "2–2.1s · "+markup)
	tab.Press(".plot", strings.Repeat(kb.ArrowLeft, 5), "0")
	holds("the cursor keeps its time through a zoom", `charts.slice(0, 3).every(u => u.cursor.idx == 15)`)
	area := browsertest.Eval[struct{ X, Y, Width float64 }](tab, `charts[0].over.getBoundingClientRect().toJSON()`)
	x, y := area.X+area.Width/4, area.Y+20
	tab.Do(chromedp.MouseEvent("mouseMoved", x, y), chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseMoved", x+area.Width/4, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseReleased", x+area.Width/4, y, chromedp.ButtonLeft))
	holds("a drag zooms them all", `charts.slice(0, 3).every(u => Math.abs(u.scales.x.min - 1) < 0.02 && Math.abs(u.scales.x.max - 2) < 0.02)`)
	tab.Press(".legend input", " ")
	holds("the legend hides a strategy", `charts.every(u => !u.series[1].show && u.series[2].show)`)

	tab.Press(`[data-step=start]`, kb.Enter, kb.ArrowRight)
	holds("the diagram steps", `document.querySelectorAll(".step:not(.later)").length == 1 && document.querySelectorAll(".later").length > 1`)
	tab.Await(`[...document.images].every(i => i.src && i.complete)`)
	holds("the pictures show", `document.images.length == 21 && [...document.images].every(i => i.naturalWidth > 0)`)
	holds("no name became an element", `document.scripts.length == 1 && [...document.images].every(i => i.src.startsWith("data:"))`)
}
