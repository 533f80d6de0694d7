package playground

import (
	"context"
	"encoding/json"
	"html"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/lab"
	"example.com/cachelab/notebooks"
	"example.com/cachelab/strategies"
)

func TestMain(m *testing.M) {
	longestRun, longestSearch = time.Hour, time.Hour
	m.Run()
}

func check[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// request is as the page sends it: a POST if there is a form.
func request(ctx context.Context, path, form string) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:8379"+path, strings.NewReader(form))
	if form != "" {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Origin", "http://127.0.0.1:8379")
	}
	return r
}

func send(site http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	site.ServeHTTP(w, r)
	return w
}

type reply struct{ HTML, Problem string }

func replyIn(t *testing.T, w *httptest.ResponseRecorder) (r reply) {
	t.Helper()
	if err := json.Unmarshal(w.Body.Bytes(), &r); err != nil {
		t.Fatalf("%d %s", w.Code, w.Body)
	}
	return r
}

func post(t *testing.T, site http.Handler, path, form string) reply {
	t.Helper()
	return replyIn(t, send(site, request(t.Context(), path, form)))
}

func tomlIn(r reply) string {
	return html.UnescapeString(regexp.MustCompile(`(?s)<pre tabindex="0">(.*)</pre>`).FindStringSubmatch(r.HTML)[1])
}

const smallScene = "experiment=tour&with=lease&workload.shop.rate=0&workload.attack.rate=0"

func TestTheDownloadedFileGivesWhatThePageShows(t *testing.T) {
	got := post(t, check(New())(t), "/", smallScene+"&use=cdc&use=ttl-jitter&cdc.action=update&strategy.ttl=4&workload.shop.skew=0&seeds=1&failure=db-slow&failure.db-slow.factor=3")
	file := tomlIn(got)
	for _, want := range []string{
		"seeds = 3\n", "rate = 500\n", "skew = 0\n", `name = "your cdc+ttl-jitter"`, `cdc.action = "update"`, `ttl = "2s"`, `ttl-jitter.spread = "500ms"`,
		`kind = "flush"`, "kind = \"db-slow\"\nname = \"db-slow\"\nat = \"16s\"\nuntil = \"24s\"\nfactor = 3\n",
	} {
		if !strings.Contains(file, want) {
			t.Errorf("no %q in:\n%s", want, file)
		}
	}
	r := check(check(lab.Parse(t.Context(), "experiment.toml", []byte(file), lab.Options{}))(t).Run(t.Context(), lab.RunOptions{}))(t)
	r.SetBaseline("lease")
	if view := check(page.NewView(r))(t); !strings.HasPrefix(got.HTML, string(view.HTML)) {
		t.Errorf("the file gives\n%s\nand the page\n%s", view.HTML, got.HTML)
	}
}

func TestAnUntouchedFormIsTheBuiltInItselfAtEachSweepPoint(t *testing.T) {
	for _, name := range experiments.Names() {
		b := check(newBench(name, strategies.Builtin()))(t)
		form, options := url.Values{"with": b.Strategies}, lab.Options{Seeds: 1}
		for i, s := range b.Swept {
			at := (i + 1) % len(s.Stops)
			form.Set(s.Name, string(rune('0'+at)))
			options.Set = append(options.Set, s.Name+"="+b.plan.Axes[i].Values[at].String())
		}
		text, set := b.scene(&choices{form: form})
		e := check(lab.Parse(t.Context(), name, text, lab.Options{Set: set}))(t)
		if want := check(lab.Load(t.Context(), name, options))(t); !strings.HasPrefix(want.TOML(), e.TOML()) || e.Work() > mostWork {
			t.Errorf("%s comes to %g, and is\n%s", name, e.Work(), e.TOML())
		}
	}
}

func TestOnlyWhatWasOfferedIsTaken(t *testing.T) {
	site := check(New())(t)
	for _, form := range []string{
		"experiment=../experiments/tour.toml", "experiment=playground_test.go", smallScene + "&workload.file=keys.txt", smallScene + "&redis=embedded",
		smallScene + "&seeds=100000", smallScene + "&use=bloom&bloom.capacity=1e9", smallScene + "&use=nothing", smallScene + "&with=lease%2Bcdc",
		smallScene + "&failure=flush&failure.flush.name=x", smallScene + "&lease.poll=1ms", smallScene + strings.Repeat("&with=lease", 10_000),
	} {
		if w := send(site, request(t.Context(), "/", form)); w.Code != http.StatusBadRequest {
			t.Errorf("%.120s: %d %.200s", form, w.Code, w.Body)
		}
	}
	for _, path := range []string{"/?experiment=playground_test.go", "/notebooks/embed.go", "/notebooks/..%2fgo.mod", "/server.go"} {
		if w := send(site, request(t.Context(), path, "")); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
}

func TestABadChoiceIsToldInWords(t *testing.T) {
	site := check(New())(t)
	for _, c := range [][3]string{
		{"/", "experiment=tour", "tick a strategy"},
		{"/", smallScene + "&use=no-cache&use=lease", "`lease` has nothing to act on"},
		{"/", "experiment=reference&use=lease&seeds=2", "this comes to 25,500,000 requests and rows"},
		{"/", "experiment=reference&use=replicas&replicas.copies=200", "this comes to 25,000,000 requests and rows"},
		{"/race", "use=no-cache&use=lease", "`lease` has nothing to act on"},
	} {
		if got := post(t, site, c[0], c[1]); !strings.HasPrefix(got.Problem, c[2]) || strings.Contains(got.HTML, "<table") {
			t.Errorf("%s: %q", c[1], got.Problem)
		}
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	site := check(New())(t)
	for _, c := range []struct {
		host, header, value string
		want                int
	}{
		{"localhost:9000", "Origin", "http://localhost:9000", http.StatusOK},
		{"rebound.invalid:8379", "Origin", "http://rebound.invalid:8379", http.StatusForbidden},
		{"localhost.invalid", "Origin", "http://localhost.invalid", http.StatusForbidden},
		{"127.0.0.1:8379", "Origin", "http://other.invalid", http.StatusForbidden},
		{"127.0.0.1:8379", "Origin", "http://127.0.0.1:3000", http.StatusForbidden},
		{"127.0.0.1:8379", "Origin", "null", http.StatusForbidden},
		{"127.0.0.1:8379", "Sec-Fetch-Site", "same-site", http.StatusForbidden},
	} {
		r := request(t.Context(), "/", "experiment=tour")
		r.Host = c.host
		r.Header.Set(c.header, c.value)
		if w := send(site, r); w.Code != c.want {
			t.Errorf("%+v: %d", c, w.Code)
		}
	}
}

// gate is a mechanism that holds each run up until the test lets it go.
type gate struct {
	Width           int `key:"width" min:"2" max:"5" help:"of the gate"`
	entered, opened chan struct{}
}

func (g *gate) Install(*strategies.Stack) {
	select {
	case g.entered <- struct{}{}:
	case <-g.opened:
	}
	<-g.opened
}

func withGate(t *testing.T) (http.Handler, *gate) {
	g := gate{2, make(chan struct{}), make(chan struct{})}
	t.Cleanup(func() { close(g.opened) })
	return check(New(strategies.Mechanism{Name: "gate", New: func(strategies.Setup) strategies.Settings { return new(g) }}))(t), &g
}

func TestARunEndsWhenItIsSupersededOrAbandoned(t *testing.T) {
	for _, want := range []string{errSuperseded.Error(), context.Canceled.Error()} {
		site, g := withGate(t)
		ctx, abandon := context.WithCancel(t.Context())
		done := make(chan *httptest.ResponseRecorder)
		go func() { done <- send(site, request(ctx, "/", "experiment=tour&use=gate")) }()
		if <-g.entered; want == context.Canceled.Error() {
			abandon()
		} else if newer := post(t, site, "/", smallScene); newer.Problem != "" {
			t.Error(newer.Problem)
		}
		if got := replyIn(t, <-done); got.Problem != want {
			t.Errorf("%q, want %q", got.Problem, want)
		}
		abandon()
	}
}

func TestARunEndsAtItsTimeLimit(t *testing.T) {
	longestRun = time.Millisecond
	defer func() { longestRun = time.Hour }()
	site, _ := withGate(t)
	if got := post(t, site, "/", "experiment=tour&use=gate"); !strings.HasPrefix(got.Problem, "this was stopped after 1ms") {
		t.Errorf("%q", got.Problem)
	}
}

func TestAnOlderRequestThatArrivesLateYields(t *testing.T) {
	var turns turn
	take := func(sent string) context.Context {
		r := request(t.Context(), "/", smallScene)
		r.Header.Set("Sent-At", sent)
		return turns.take(r)
	}
	if newer, older := take("2.5"), take("2.25"); newer.Err() != nil || older.Err() == nil {
		t.Errorf("the newer has %v, and the older %v", newer.Err(), older.Err())
	}
}

func TestControlsComeFromDeclarations(t *testing.T) {
	site, _ := withGate(t)
	page := send(site, request(t.Context(), firstScene, "")).Body.String()
	wants := []string{
		`<label title="of the gate">width <select name="gate.width"><option value="">2</option><hr><option>3</option><option>5</option></select>`,
		`<select name="ttl-jitter.spread"><option value="">auto</option>`,
	}
	for _, name := range append(strategies.Builtin().Names(), "gate") {
		wants = append(wants, `name="use" value="`+name+`"`)
	}
	for _, want := range wants {
		if !strings.Contains(page, want) {
			t.Errorf("the page has no %s", want)
		}
	}
}

func TestEveryLinkOfTheLessonsLeadsSomewhere(t *testing.T) {
	site := check(New())(t)
	paths := []string{"/notebooks/"}
	for i := 0; i < len(paths); i++ {
		w := send(site, request(t.Context(), paths[i], ""))
		if w.Code >= http.StatusBadRequest {
			t.Errorf("%s: %d", paths[i], w.Code)
		}
		if !strings.HasPrefix(paths[i], "/notebooks/") {
			continue
		}
		for _, link := range regexp.MustCompile(` (?:href|src)="([^"#:]+)["#]`).FindAllStringSubmatch(w.Body.String(), -1) {
			if to := check(check(url.Parse(paths[i]))(t).Parse(link[1]))(t).String(); !slices.Contains(paths, to) {
				paths = append(paths, to)
			}
		}
	}
	for _, name := range check(fs.Glob(notebooks.FS, "[0-9]*.md"))(t) {
		if !slices.Contains(paths, "/notebooks/"+name) {
			t.Errorf("no link leads to %s", name)
		}
	}
}
