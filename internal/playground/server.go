// Package playground is the site of `cachelab serve`: experiments to change, races to step through, and the lessons.
//
// A request can only choose among what a form offered it, so none can name a file or a server.
package playground

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab"
	"example.com/cachelab/strategies"
)

//go:embed *.html
var templateFiles embed.FS

var templates = web.Templates(templateFiles)

//go:embed playground.js
var script string

// Limits on a request.
const (
	mostFormBytes = 64 << 10
	mostWork      = 12e6 // as experiment.Point counts it
)

// Limits on time. A search that meets its own leaves verdicts unknown. Tests lift them, since a machine may be slow.
var longestRun, longestSearch = 20 * time.Second, 5 * time.Second

type site struct {
	extra       []strategies.Mechanism
	raceShelves func() shelves
	// benches has one for each built-in, made when it is first asked for.
	benches map[string]func() (*bench, error)
	turn    turn
}

// New returns the site, which offers the extra mechanisms with the built-in ones.
func New(extra ...strategies.Mechanism) (http.Handler, error) {
	registry, err := strategies.Builtin().With(extra...)
	if err != nil {
		return nil, err
	}
	s := &site{extra: extra, benches: map[string]func() (*bench, error){}}
	s.raceShelves = sync.OnceValue(func() shelves { return shelvesOf(registry, experiment.DefaultSetup()) })
	for _, name := range experiments.Names() {
		s.benches[name] = sync.OnceValues(func() (*bench, error) { return newBench(name, registry) })
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", handler(s.benchPage))
	mux.Handle("POST /{$}", s.working(s.run))
	mux.Handle("GET /race", handler(s.racePage))
	mux.Handle("POST /race", s.working(s.race))
	mux.Handle("GET /notebooks/{name...}", handler(lesson))
	return onlyLocal(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, mostFormBytes))), nil
}

// onlyLocal refuses a site that has pointed its own name at this machine. Any port will do, for the sake of tunnels.
func onlyLocal(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "cachelab answers only as 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// A refusal is a failure that is no fault of the server's.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, err.Error(), refused.status)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func writePage[T any](w http.ResponseWriter, p web.Page, name string, data T) (err error) {
	if p.Body, err = web.Render(templates, name, data); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := p.Write(&out); err != nil {
		return err
	}
	return respond(w, "text/html; charset=utf-8", out.Bytes())
}

// respond never fails, since a reader who has left can be told nothing.
func respond(w http.ResponseWriter, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body)
	return nil
}

// An answer is a view, or else what is wrong with the reader's choice. That is no failure of the request.
type answer struct {
	page.View
	Problem string `json:"problem,omitempty"`
}

func problem(format string, args ...any) (answer, error) {
	return answer{Problem: fmt.Sprintf(format, args...)}, nil
}

var errSuperseded = errors.New("a newer run, perhaps from another tab, took this one's place")

// A turn lets one request work at a time: the latest.
type turn struct {
	mutex  sync.Mutex
	sent   float64
	holder context.Context
	cancel context.CancelCauseFunc
}

// take goes by the page's clock, since a request that was abandoned may arrive after the one that replaced it.
func (t *turn) take(r *http.Request) context.Context {
	sent, _ := strconv.ParseFloat(r.Header.Get("Sent-At"), 64) // zero will do
	ctx, cancel := context.WithCancelCause(r.Context())
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.holder != nil && t.holder.Err() == nil && sent < t.sent {
		cancel(errSuperseded)
		return ctx
	}
	if t.holder != nil {
		t.cancel(errSuperseded)
	}
	t.sent, t.holder, t.cancel = sent, ctx, cancel
	return ctx
}

func (s *site) working(work func(context.Context, *choices) (answer, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			return refuse(http.StatusBadRequest, "this is not the playground's form: %w", err)
		}
		tooLong := fmt.Errorf("this was stopped after %s; ask for less, or use the command line", longestRun)
		ctx, stop := context.WithTimeoutCause(s.turn.take(r), longestRun, tooLong)
		defer stop()
		a, err := work(ctx, &choices{form: r.PostForm})
		if err != nil && ctx.Err() != nil {
			a, err = problem("%v", context.Cause(ctx))
		} else if bad, ok := errors.AsType[lab.InputError](err); ok {
			a, err = problem("%s", withoutPlaces(bad))
		}
		if err != nil {
			return err
		}
		body, err := json.Marshal(a)
		if err != nil {
			return err
		}
		return respond(w, "application/json", body)
	}
}
