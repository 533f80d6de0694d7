package strategies

import "time"

// These are a Stack's steps for reads, before any mechanism wraps them.

// FilterKey holds the filter that Sift hears from.
var FilterKey = Key{Space: SpaceFilter}

// Sifts reports whether a read is to ask the filter in Redis.
func (s *Stack) Sifts(c *Call) bool {
	return s.Sift != nil && c.Key.Space == SpaceRow && !c.Facts.Has(PassedFilter)
}

func (s *Stack) read(c *Call) error {
	if s.Sifts(c) {
		if answer, _ := c.Cache.FilterHas(FilterKey, c.Key.ID); s.Sift(c, answer) { // an error is NoAnswer
			return nil
		}
	}
	// An error from Redis sends the read on to the database, if there is time left.
	if err := s.Lookup(c); err != nil {
		if c.Facts |= CacheFailed; c.Err() != nil {
			return err
		}
	}
	if s.Serve(c) {
		return nil
	}
	return s.Reload(c)
}

// Serve answers with what the look-up found, if that will do. It never waits.
func (s *Stack) Serve(c *Call) bool {
	if !c.Seen.Has {
		return false
	}
	due := Fresh
	for _, judge := range s.Due {
		due = max(due, judge(c))
	}
	if due == RefreshNow {
		return false
	}
	if due == RefreshBehind {
		_ = c.Go(s.Refresh) // if the backlog is full, a later read will ask again
	}
	c.Answer = c.Seen
	c.Facts |= Hit
	return true
}

func (s *Stack) reload(c *Call) error {
	found := c.Seen
	err := s.Miss(c)
	if err == nil && found.Has && c.Answer == found {
		c.Facts |= Hit // another was reloading, and the reader kept what it found
	}
	return err
}

func (s *Stack) miss(c *Call) error {
	if err := c.Err(); err != nil {
		return err
	}
	began := c.Now()
	err := s.Load(c)
	switch {
	case err != nil:
	case s.Loaded(c, c.Now()-began):
		_ = s.Store(c) // the reader has its answer, whether or not Redis takes it
	case c.Seen.Has && c.Answer.Null && !c.NoFill:
		_ = s.invalidate(c) // a refresh has found the row gone
	}
	return err
}

// Loaded prepares the Put for a load that took so long, and reports whether it is to be sent.
func (s *Stack) Loaded(c *Call, took time.Duration) bool {
	// A value loaded during a hold must not be stored once it ends: it may be a lagging replica's.
	if c.NoFill || c.Seen.Held {
		return false
	}
	s.Prepare(c, took)
	return c.Put.Entry.Has
}

// Prepare fills in the Put that would store the call's Answer.
func (s *Stack) Prepare(c *Call, loadTime time.Duration) {
	c.Put.Entry, c.Put.TTL = c.Answer, s.TTL
	c.Put.Entry.Has, c.Put.Entry.LoadTime = !c.Answer.Null, loadTime
	for _, shape := range s.Shape {
		shape(c)
	}
}

// LookAgain answers the call if the cache has been filled since its last look.
func (s *Stack) LookAgain(c *Call) bool {
	before := c.Seen
	if s.Lookup(c) != nil || !c.Seen.Replaces(before) {
		return false
	}
	c.Answer = c.Seen
	return true
}

// Degrade answers with a local value, however old, or else with a default.
func (s *Stack) Degrade(c *Call) {
	if s.Spare == nil || !s.Spare(c) {
		c.Facts |= Degraded
	}
}

func lookup(c *Call) (err error) {
	c.Seen, err = c.Cache.Get(c.Key)
	return err
}

func (s *Stack) load(c *Call) (err error) {
	c.Answer, err = c.DB.Read(c.Key, s.FromPrimary)
	return err
}

func store(c *Call) error {
	stored, err := c.Cache.Put(c.Key, c.Put)
	if stored {
		c.Rebuilds++
	}
	return err
}
