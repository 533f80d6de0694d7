package playground

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/catalog"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/report/page"
	"example.com/cachelab/internal/report/words"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab"
	"example.com/cachelab/strategies"
)

// A bench is a built-in experiment with the controls that change it.
type bench struct {
	plan *experiment.Experiment

	Name, Title string
	// Swept has a slider for each swept key, and Dials for the traffic, the TTL and the seeds. Each is named by its key's path.
	Swept, Dials []web.Slider
	Strategies   []string
	Shelves      shelves
	Failures     []option
}

// ownTTLs is the TTL's first stop where the strategies don't agree on one.
const ownTTLs = "each its own"

func newBench(name string, registry strategies.Registry) (*bench, error) {
	text, _ := experiments.Text(name)
	plan, err := experiment.Load(context.Background(), experiment.File{Path: name, Text: text}, experiment.Options{Registry: registry})
	if err != nil {
		return nil, err
	}
	p := plan.Points[0]
	b := &bench{plan: plan, Name: name, Title: plan.Title, Strategies: p.StrategyNames(), Shelves: shelvesOf(registry, p.Setup()), Failures: failuresOf(p.Config.Duration)}
	for _, axis := range plan.Axes {
		s := web.Slider{Name: axis.Path, Help: "The experiment sweeps this key."}
		for _, value := range axis.Values {
			s.Stops = append(s.Stops, cmp.Or(value.Text, value.String()))
		}
		b.Swept = append(b.Swept, s)
	}
	for _, w := range p.Config.Workloads {
		for _, f := range schema.FieldsOf(w.Settings) {
			if stops := trafficStops(f); stops != nil {
				b.addDial("workload."+w.Base().Name+"."+f.Key, f.Help(), stops)
			}
		}
	}
	b.addDial("strategy.ttl", "how long a cached row lives, under every strategy", strings.Fields("100ms 200ms 500ms 1s 2s 5s 10s 20s 30s 1m 2m 5m 10m 1h never"))
	b.Dials = append(b.Dials, web.Slider{Name: "seeds", Help: "runs of each strategy; more than one gives intervals", Stops: []string{"1", "3", "5"}})
	return b, nil
}

func trafficStops(f schema.Field) (stops []string) {
	switch f.Key {
	case "skew":
		return strings.Fields("0 0.2 0.4 0.6 0.7 0.8 0.9 0.99 1.1 1.2 1.4 1.7 2")
	case "writes":
		return strings.Fields("0 0.001 0.002 0.005 0.01 0.02 0.05 0.1 0.2 0.3 0.5")
	case "rate":
		if rate, _ := f.Node().Float(); rate > 0 {
			for _, factor := range []float64{0.1, 0.2, 0.3, 0.5, 0.7, 1.2, 1.5, 2, 3, 4, 5} {
				stops = append(stops, f.Node().Like(factor*rate).Text)
			}
		}
	}
	return stops
}

// addDial starts it at the experiment's own value. A key that is swept has its slider already.
func (b *bench) addDial(path, help string, stops []string) {
	p := b.plan.Points[0]
	key, err := p.Key(path)
	if err != nil || slices.ContainsFunc(b.plan.Axes, key.Sweeps) {
		return
	}
	own := key.Value.Text
	if key.OfStrategy() && slices.ContainsFunc(p.Strategies, func(s *experiment.Strategy) bool { return s.TTL != p.Strategies[0].TTL }) {
		own = ownTTLs
	}
	size := func(stop string) float64 {
		if x, ok := schema.ParseValue(stop, schema.Pos{}).Float(); ok {
			return x
		} else if stop == ownTTLs {
			return -1
		}
		return math.Inf(1)
	}
	stops = append(slices.DeleteFunc(stops, func(stop string) bool { return size(stop) == size(own) }), own)
	slices.SortFunc(stops, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
	b.Dials = append(b.Dials, web.Slider{Name: path, Help: help, Stops: stops, At: slices.Index(stops, own)})
}

func (s *site) bench(name string) (*bench, error) {
	if load := s.benches[name]; load != nil {
		return load()
	}
	return nil, refuse(http.StatusNotFound, "%.80q is not a built-in experiment", name)
}

// The first scene is small, so that it follows a slider at once.
const firstScene = "/?experiment=" + experiments.Default + "&with=write-then-delete&use=lease"

func (s *site) benchPage(w http.ResponseWriter, r *http.Request) error {
	if r.URL.RawQuery == "" {
		http.Redirect(w, r, firstScene, http.StatusFound)
		return nil
	}
	b, err := s.bench(r.FormValue("experiment"))
	if err != nil {
		return err
	}
	return writePage(w, web.Page{Title: "Playground", Script: script}, "bench", struct {
		*bench
		Experiments []catalog.Entry
	}{b, catalog.Experiments().Entries})
}

// yours marks the reader's strategy, which may have the mechanisms of one of the experiment's.
const yours = "your "

// scene returns the experiment that the form describes, as a file and the keys to set in it. It has no file without a strategy.
func (b *bench) scene(c *choices) (text []byte, set []string) {
	point := 0
	for _, s := range b.Swept {
		point = point*len(s.Stops) + c.position(s)
	}
	p := b.plan.Points[point]
	for _, s := range b.Dials {
		if at := c.position(s); at != s.At || s.Name == "seeds" {
			set = append(set, s.Name+"="+s.Stops[at])
		}
	}
	var own []*schema.Node
	if table := b.Shelves.strategy(c); table != nil {
		ttl, _ := p.Key("strategy.ttl") // every strategy has one
		own = append(own, table.With("name", schema.NewString(yours+table.Get("name").Text, table.Pos)).With("ttl", ttl.Value))
	}
	with := c.all("with", b.Strategies)
	edits := []experiment.Edit{experiment.UseStrategies(own, with...)}

	var kinds []string
	for _, f := range b.Failures {
		kinds = append(kinds, f.Name)
	}
	if kind := c.one("failure", kinds); kind != "" {
		edits = append(edits, experiment.AddEvent(b.Failures[slices.Index(kinds, kind)].table(c).With("kind", schema.NewString(kind, schema.Pos{}))))
	}
	if own == nil && with == nil {
		return nil, nil
	}
	return p.Source(edits...), set
}

func (s *site) run(ctx context.Context, c *choices) (answer, error) {
	b, err := s.bench(c.one("experiment", experiments.Names()))
	if err != nil {
		return answer{}, cmp.Or(c.err, err)
	}
	text, set := b.scene(c)
	if err := c.finish(); err != nil {
		return answer{}, err
	} else if text == nil {
		return problem("tick a strategy, or some mechanisms for one of your own")
	}
	e, err := lab.Parse(ctx, b.Name, text, lab.Options{Set: set, Mechanisms: s.extra})
	if err != nil {
		return answer{}, err
	}
	file, err := web.Render(templates, "toml", e.TOML())
	if err != nil {
		return answer{}, err
	}
	if work := e.Work(); work > mostWork {
		return answer{page.View{HTML: file}, fmt.Sprintf("this comes to %s requests and rows, and the playground runs up to %s; "+
			"lower a rate or the seeds, untick a strategy, or download the file for `cachelab run`", words.Number(work), words.Number(mostWork))}, nil
	}
	r, err := e.Run(ctx, lab.RunOptions{})
	if err != nil {
		return answer{}, err
	}
	if names := r.Strategies(); len(names) > 1 && strings.HasPrefix(names[0], yours) {
		r.SetBaseline(names[1])
	}
	view, err := page.NewView(r)
	view.HTML += file
	return answer{View: view}, err
}
