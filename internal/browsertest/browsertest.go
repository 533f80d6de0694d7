// Package browsertest drives pages in Chromium, for tests.
package browsertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/cachelab/internal/installed"
)

// A Tab fails its test if a page writes to the console, or asks for anything outside its own site.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

const patience = 2 * time.Minute

// Open starts a browser on a page. The site is what the address of every request must start with.
func Open(t testing.TB, site, page string) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(installed.Program(t, "chromium")), chromedp.WindowSize(1400, 1000), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")) // and chromedp adds --no-sandbox, for root alone
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		watchers.Wait()
	})
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	watchers.Go(func() {
		for m, err := range messages {
			if err == nil {
				t.Errorf("the console has %s", m)
			}
		}
	})
	watchers.Go(func() {
		for r, err := range requests {
			if err == nil && !strings.HasPrefix(r.Request.URL, site) && !strings.HasPrefix(r.Request.URL, "data:") {
				t.Errorf("the page asked for %s", r.Request.URL)
			}
		}
	})
	tab := &Tab{t, ctx}
	tab.Do(chromedp.Navigate(site + page))
	return tab
}

func run[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, stop := context.WithTimeout(tab.ctx, patience)
	defer stop()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return value
}

// Do carries out steps.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	run(tab, "a step", chromedp.Steps(steps...))
}

// Eval returns the value of JavaScript, or of its promise.
func Eval[T any](tab *Tab, code string) T {
	tab.t.Helper()
	return run(tab, code, chromedp.Evaluate[T](code, chromedp.EvalAwaitPromise))
}

// Await waits for a condition in JavaScript.
func (tab *Tab) Await(condition string) {
	tab.t.Helper()
	Eval[bool](tab, "new Promise(done => (function look() { ("+condition+") ? done(true) : setTimeout(look, 5) })())")
}

// Texts returns the text of each element that matches.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent.trim())", selector))
}

// Press focuses the first element that matches, and types.
func (tab *Tab) Press(selector string, keys ...string) {
	tab.t.Helper()
	tab.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(strings.Join(keys, "")))
}
