package strategies

import "fmt"

var dbLimit = Mechanism{
	Name:    "db-limit",
	Summary: "Loads beyond a rate or a concurrency are rejected",
	Help: "Under a rate, the database gets only what it can finish in time, so the loads that pass refill the cache and an overload " +
		"ends. The rest fail, and count as errors. Each instance has an even share of the cap. Writes are not limited.",
	Layer: LayerLoad,
	New:   func(Setup) Settings { return &dbLimitSettings{} },
}

type dbLimitSettings struct {
	Rate        float64 `key:"rate" try:"5000" zero:"auto" above:"0" max:"1e9" help:"loads a second, over all instances; auto is 1,000, or no cap if concurrency is set"`
	Burst       int     `key:"burst" zero:"auto" min:"1" max:"1e9" help:"loads that may pass at once; auto is a tenth of a second's worth; at least 1 an instance"`
	Concurrency int     `key:"concurrency" zero:"unlimited" min:"1" max:"1e9" help:"loads that callers are waiting for, over all instances; one that times out frees its place, though its query goes on"`
}

const defaultLoadRate = 1000

func (d *dbLimitSettings) rate() float64 {
	if d.Rate == 0 && d.Concurrency == 0 {
		return defaultLoadRate
	}
	return d.Rate
}

func (d *dbLimitSettings) Check(setup Setup) error {
	if d.Concurrency > 0 && d.Concurrency < setup.Instances {
		return fmt.Errorf("`concurrency` is %d, which leaves some of the %d `app.instances` no loads at all", d.Concurrency, setup.Instances)
	}
	if d.Burst > 0 && d.rate() == 0 {
		return fmt.Errorf("`burst` is %d, but there is no `rate` for it to exceed", d.Burst)
	}
	return nil
}

func (d *dbLimitSettings) Install(s *Stack) {
	if d.rate() > 0 {
		d.capRate(s)
	}
	if d.Concurrency > 0 {
		d.capConcurrency(s)
	}
}

func (d *dbLimitSettings) capRate(s *Stack) {
	limit, tokens, load := shareRate(s, d.rate(), d.Burst), NewMemory(s, bucket(0)), s.Load
	s.Load = func(c *Call) error {
		if !limit.take(tokens.Use(c), c.Now()) {
			return ErrRejected
		}
		return load(c)
	}
}

func (d *dbLimitSettings) capConcurrency(s *Stack) {
	free, load := NewMemory(s, shareOf(d.Concurrency, s)), s.Load
	s.Load = func(c *Call) error {
		if *free.Use(c) == 0 {
			return ErrRejected
		}
		*free.Use(c)--
		err := load(c)
		*free.Use(c)++
		return err
	}
}
