package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

type deploy struct {
	Brief
	Batch     int  `key:"batch" min:"1" max:"4096" help:"instances that are down at once; the batches share the time evenly"`
	NewPrefix bool `key:"new_prefix" help:"the new version uses other keys, and each version invalidates only its own"`
}

func (e *deploy) batches(c *Config) int { return (c.App.Instances + e.Batch - 1) / e.Batch }

func (e *deploy) end(c *Config) time.Duration {
	return cmp.Or(e.Until, e.At+time.Duration(e.batches(c))*time.Second)
}

func (e *deploy) Span(c *Config) (at, until time.Duration) { return e.At, min(e.end(c), c.Duration) }

// The prefix takes the bits of a key's space above strategies.Spaces.
const mostNewPrefixes = 256/int(strategies.Spaces) - 1

// prefix counts the deploys with a new one, up to and including this.
func (e *deploy) prefix(c *Config) (n int) {
	for _, other := range c.Events {
		if d, ok := other.EventSettings.(*deploy); ok && d.NewPrefix && d.At <= e.At {
			n++
		}
	}
	return n
}

func (e *deploy) Check(c *Config) (string, error) {
	if e.prefix(c) > mostNewPrefixes {
		return "new_prefix", errors.New("a run may have at most 7 deploys with a new prefix")
	}
	return "", nil
}

func (e *deploy) schedule(w *world) {
	each, prefix := (e.end(w.config)-e.At)/time.Duration(e.batches(w.config)), strategies.Space(e.prefix(w.config))*strategies.Spaces
	at := e.At
	w.deploys = true
	for batch := range slices.Chunk(w.instances, e.Batch) {
		for _, in := range batch {
			w.at(at, func() { w.takeDown(in, false) })
			w.at(at+each, func() {
				in.nextPrefix = prefix
				w.bringUp(in)
			})
		}
		at += each
	}
}

// OnInstances is for events that befall one instance, or all.
type OnInstances struct {
	Brief
	Instance int `key:"instance" help:"the first that it befalls, counting from 0"`
	Count    int `key:"count" min:"1" max:"4096" help:"how many, from that one on"`
}

// Check implements EventSettings.
func (e *OnInstances) Check(c *Config) (string, error) {
	if key, err := checkIndex("instance", &e.Instance, c.App.Instances, "app.instances"); err != nil || e.Instance+e.Count <= c.App.Instances {
		return key, err
	}
	return "count", fmt.Errorf("%d instances from number %d on are more than `app.instances`, which is %d", e.Count, e.Instance, c.App.Instances)
}

func (e *OnInstances) during(w *world, begin, end func(*instance)) {
	at, until := e.Span(w.config)
	w.interrupts = true
	for _, in := range w.instances[e.Instance:][:e.Count] {
		w.at(at, func() { begin(in) })
		w.at(until, func() { end(in) })
	}
}

type crash struct{ OnInstances }

func (e *crash) schedule(w *world) {
	e.during(w, func(in *instance) { w.takeDown(in, true) }, w.bringUp)
}

type pause struct{ OnInstances }

func (e *pause) schedule(w *world) {
	e.during(w, func(in *instance) {
		in.pauses++
		w.kernel.Freeze(in.owner())
		for _, wk := range w.workers.All() {
			if wk.feed != nil && wk.proc.Active() && wk.life.instance == in {
				wk.watchPause()
			}
		}
	}, func(in *instance) {
		if in.pauses--; in.pauses == 0 {
			w.kernel.Thaw(in.owner())
		}
	})
}
