package strategies

// x/sync/singleflight can't serve here: it blocks real goroutines.
var singleflight = Mechanism{
	Name:    "singleflight",
	Summary: "Readers on one instance share one load per key",
	Help: "The first miss looks at the cache again and loads; later misses on the same instance wait for its answer. " +
		"A herd shrinks to one load per instance. A reader that joins after a write shares an answer loaded before it, " +
		"so this brings stale reads back even under a lease.",
	Layer: LayerCoalesce,
	New:   func(Setup) Settings { return &singleflightSettings{Detach: true} },
}

type singleflightSettings struct {
	Detach  bool `key:"detach" try:"" help:"the load outlives its first caller's timeout"`
	Recheck bool `key:"recheck" help:"a reader shares only a load that began after it missed"`
}

type flight struct {
	landed Signal
	answer Entry
	err    error
	users  int // the load and its waiters; the last one recycles the flight
}

type flightTable struct {
	open  map[Key]*flight
	spare []*flight
}

type flightGroup struct {
	*singleflightSettings
	stack     *Stack
	miss, run Step // run is fly, bound once
	flights   *Memory[flightTable]
}

func (f *singleflightSettings) Install(s *Stack) {
	g := &flightGroup{singleflightSettings: f, stack: s, miss: s.Miss, flights: NewMemory(s, flightTable{open: map[Key]*flight{}})}
	g.run, s.Miss = g.fly, g.share
}

func (g *flightGroup) share(c *Call) error {
	f := g.flights.Use(c).open[c.Key]
	if f != nil && g.Recheck {
		// This flight may have read the row before a write that has since
		// returned. The next one can't have.
		if _ = g.await(c, f); c.Err() != nil {
			return c.Err()
		}
		f = g.flights.Use(c).open[c.Key]
	}
	if f != nil {
		return g.await(c, f)
	}
	if !g.Detach {
		g.open(c)
		return g.fly(c)
	}
	if err := c.Go(g.run); err != nil {
		return err
	}
	return g.await(c, g.open(c))
}

func (g *flightGroup) open(c *Call) (f *flight) {
	table := g.flights.Use(c)
	if last := len(table.spare) - 1; last >= 0 {
		f, table.spare = table.spare[last], table.spare[:last]
	} else {
		f = &flight{landed: c.NewSignal()}
	}
	f.users, table.open[c.Key] = 1, f
	return f
}

func (g *flightGroup) fly(c *Call) (err error) {
	if !g.stack.LookAgain(c) {
		err = g.miss(c)
	}
	table := g.flights.Use(c)
	f := table.open[c.Key]
	delete(table.open, c.Key)
	f.answer, f.err = c.Answer, err
	f.landed.Broadcast()
	g.leave(c, f)
	return err
}

func (g *flightGroup) await(c *Call, f *flight) error {
	f.users++
	err := c.Await(f.landed)
	if err == nil {
		c.Answer, err = f.answer, f.err
	}
	g.leave(c, f)
	return err
}

func (g *flightGroup) leave(c *Call, f *flight) {
	table := g.flights.Use(c)
	if f.users--; f.users == 0 {
		table.spare = append(table.spare, f)
	}
}
