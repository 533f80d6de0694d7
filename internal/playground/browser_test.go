package playground

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/cachelab/internal/browsertest"
	"example.com/cachelab/strategies"
)

const settled = `document.querySelector("#view").ariaBusy == "false"`

func open(t testing.TB, extra ...strategies.Mechanism) (tab *browsertest.Tab, address string) {
	server := httptest.NewServer(check(New(extra...))(t))
	t.Cleanup(server.Close)
	tab = browsertest.Open(t, server.URL+"/", "")
	tab.Await(settled)
	return tab, server.URL
}

func TestThePlaygroundInABrowser(t *testing.T) {
	const markup = `<script>console.error("ran")</script>`
	tab, address := open(t, strategies.Mechanism{Name: "mine", Summary: markup, Design: &strategies.Design{Uses: []strategies.Preset{{Name: "lock"}}}})
	press := func(selector string, keys ...string) {
		t.Helper()
		tab.Press(selector, keys...)
		tab.Await(settled)
	}
	has := func(selector, want string) {
		t.Helper()
		if got := strings.Join(tab.Texts(selector), "|"); !strings.Contains(got, want) {
			t.Errorf("%s: no %q in %q", selector, want, got)
		}
	}
	load := func() float64 {
		return browsertest.Eval[float64](tab, `charts[0].data[1].slice(0, 100).reduce((a, b) => a + b) / 100`)
	}

	has(".figures tbody th", "your lease|write-then-delete")
	before := load()
	press(`[name="workload.shop.rate"]`, kb.Home)
	if after := load(); after > before/2 || after < before/10 {
		t.Errorf("a tenth of the requests took the load from %g to %g", before, after)
	}
	press(`[name=use][value=lock]`, " ")
	has(".figures tbody th", "your lock|")
	// Typing the name would depend on the time between keys.
	press(`[name=failure]`, strings.Repeat(kb.ArrowDown, slices.Index(tab.Texts("[name=failure] option"), "db-down")))
	has("#toml pre", `kind = "db-down"`)
	has("figcaption", "Errors")
	press(`[name=use][value=no-cache]`, " ")
	has("#status", "`lock` has nothing to act on")
	if left := tab.Texts("#view *"); len(left) > 0 {
		t.Error("the last scene's figures are still shown")
	}
	press(`[name=use][value=no-cache]`, " ")
	press(`[name=use][value=mine]`, " ")
	has(".settings:enabled small", markup)

	scene := tab.Texts("#toml pre")
	tab.Do(chromedp.Reload())
	tab.Await(settled)
	if again := tab.Texts("#toml pre"); !slices.Equal(again, scene) || len(scene) != 1 {
		t.Errorf("after a reload the scene is\n%s\nand not\n%s", again, scene)
	}
	saved := browsertest.Eval[string](tab, `new Promise(done => {
		HTMLAnchorElement.prototype.click = function () { done(this.download + ":" + decodeURIComponent(this.href.split(",")[1])) };
		document.querySelector("[data-download]").click();
	})`)
	if strings.TrimSpace(saved) != "experiment.toml:"+scene[0] {
		t.Errorf("the download is %s", saved)
	}

	tab.Do(chromedp.Navigate(address + "/?experiment=incident-leader-cancelled"))
	tab.Await(settled)
	if rows := tab.Texts(".figures tbody th"); len(rows) != 2 {
		t.Errorf("another experiment must start with its own strategies, not %q", rows)
	}

	tab.Do(chromedp.Navigate(address + "/race"))
	tab.Await(settled)
	has("#guarantees tr:first-child td", "violated")
	tab.Press("[data-step=start]", kb.Enter, kb.ArrowRight, kb.ArrowRight)
	if steps := tab.Texts("#converges .step:not(.later)"); len(steps) != 2 || !strings.Contains(steps[1], "SELECT") {
		t.Errorf("two steps into the race: %q", steps)
	}
	press(`[name=use][value=lease]`, " ")
	has("#guarantees tr:first-child td", "holds")
	press(`[name=fault][value=lost-delete]`, " ")
	has("#guarantees tr:first-child td", "violated")

	tab.Do(chromedp.Navigate(address + "/notebooks/01-cache-aside.md"))
	has("h1", "Cache-aside")
	if !browsertest.Eval[bool](tab, `document.images.length > 0 && [...document.images].every(i => i.naturalWidth > 0)`) {
		t.Error("the lesson's charts don't show")
	}
}

// BenchmarkRedraw gives the time from a slider's move in the first scene to the frame that has the new charts.
func BenchmarkRedraw(b *testing.B) {
	tab, _ := open(b)
	var millis []float64
	for b.Loop() {
		millis = append(millis, browsertest.Eval[float64](tab, `new Promise(done => {
			const slider = document.querySelector('[name="strategy.ttl"]'), began = performance.now();
			slider.value = slider.value == 8 ? 7 : 8;
			slider.dispatchEvent(new Event("input", { bubbles: true }));
			new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)))).observe(viewBox, { childList: true });
		})`))
	}
	slices.Sort(millis)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(millis[len(millis)/2], "ms-median")
	b.ReportMetric(millis[len(millis)-1], "ms-slowest")
}
