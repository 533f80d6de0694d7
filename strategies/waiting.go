package strategies

import "time"

// Waiting is how readers wait while another holds the right to load.
type Waiting struct {
	Poll   time.Duration `key:"poll" min:"1us" help:"the wait between looks"`
	Polls  int           `key:"polls" max:"1000000" help:"looks before giving up"`
	GiveUp string        `key:"give_up" oneof:"load fail" help:"then load without filling, or fail"`
}

// Shrink implements Shrinker.
func (w *Waiting) Shrink() string {
	if w.Polls <= 1 {
		return ""
	}
	w.Polls = 1
	return "polling is cut to two tries"
}

// An attempt tries to answer a miss. It reports false if another holds the permit.
type attempt func(c *Call, again bool) (done bool, err error)

// poll repeats the attempt until it is done, or gives up.
func (w *Waiting) poll(c *Call, try attempt, miss Step) error {
	if err := c.Err(); err != nil {
		return err
	}
	for polls := 0; ; polls++ {
		if c.Seen.Held {
			return loadWithoutFilling(c, miss) // nobody can fill it, so there is nothing to wait for
		}
		if done, err := try(c, polls > 0); done {
			return err
		}
		if c.Seen.Has {
			// The holder is refreshing an entry that can still be served.
			c.Answer = c.Seen
			return nil
		}
		if polls == w.Polls {
			break
		}
		c.Facts |= Waited
		if err := c.Sleep(w.Poll); err != nil {
			return err
		}
	}
	if w.GiveUp == "fail" {
		return ErrRejected
	}
	return loadWithoutFilling(c, miss)
}

// loadWithoutFilling is the way on for a reader that has no permit.
func loadWithoutFilling(c *Call, miss Step) error {
	c.NoFill = true
	return miss(c)
}

// A mutex is a lock in Redis that goes with a cached key.
type mutex struct {
	space   Space
	timeout time.Duration
	// apart sends SETNX and EXPIRE as two commands.
	apart bool
}

// run runs step if it gets the lock, unless a second look answers first.
// The error is step's if it got the lock, and Redis's if it didn't.
func (m mutex) run(s *Stack, c *Call, step Step) (locked bool, err error) {
	if err := c.Err(); err != nil {
		return false, err
	}
	key, token, ttl := c.Key.In(m.space), c.NewToken(), m.timeout
	if m.apart {
		ttl = 0
	}
	locked, err = c.Cache.Lock(key, token, ttl)
	if locked || err != nil { // a SET whose reply never came may still have landed
		defer c.Cache.Release(key, token)
	}
	if locked && m.apart {
		_ = c.Cache.Expire(key, token, m.timeout) // if this is never sent, the lock is for ever
	}
	if !locked || s.LookAgain(c) {
		return locked, err
	}
	return true, step(c)
}
