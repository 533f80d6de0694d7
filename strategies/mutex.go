package strategies

import "time"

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
