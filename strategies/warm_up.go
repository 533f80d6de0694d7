package strategies

import "time"

var warmUp = Mechanism{
	Name:    "warm-up",
	Summary: "The hottest rows are loaded ahead of their readers",
	Help: "One instance loads them at a limited rate, once or on a schedule. Traffic doesn't wait for it, so it must " +
		"start early enough. Rows loaded together expire together, unless there is jitter.",
	Layer: LayerDoor,
	Needs: NeedsCache,
	New:   func(Setup) Settings { return &warmUpSettings{Keys: 1000, Rate: 1000} },
}

type warmUpSettings struct {
	Keys  int           `key:"keys" min:"1" max:"1e8" help:"rows to load, the most read first"`
	Rate  float64       `key:"rate" min:"0.001" max:"1e9" help:"loads a second"`
	At    time.Duration `key:"at" help:"when it first runs"`
	Every time.Duration `key:"every" zero:"never" min:"1ms" help:"how often it runs again"`
}

func (w *warmUpSettings) Install(s *Stack) {
	gap := time.Duration(float64(time.Second) / w.Rate)
	load := func(c *Call) error {
		// The look-up lets a permit tell this entry from one that another fills meanwhile.
		if err := s.Lookup(c); err != nil {
			return err
		}
		return s.Miss(c)
	}
	s.Jobs = append(s.Jobs, Job{First: w.At, Every: w.Every, Step: func(c *Call) error {
		ids, err := c.DB.Hottest(w.Keys)
		for _, id := range ids {
			for c.Key = range s.Keys(id) {
				_ = c.Go(load) // if the backlog is full, the row's readers will load it
				if err := c.Sleep(gap); err != nil {
					return err
				}
			}
		}
		return err
	}})
}
