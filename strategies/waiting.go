package strategies

import "time"

// Waiting is how readers wait while another holds the right to load.
type Waiting struct {
	Poll   time.Duration `key:"poll" min:"1us" help:"the wait between looks"`
	Polls  int           `key:"polls" max:"1000000" help:"looks before giving up"`
	GiveUp string        `key:"give_up" oneof:"load fail" help:"then load without filling, or fail"`
}

// An attempt tries to answer a miss. It reports false if another holds the permit.
type attempt func(c *Call, again bool) (done bool, err error)

// poll repeats the attempt until it is done, or gives up.
func (w *Waiting) poll(c *Call, try attempt, miss Step) error {
	if err := c.Err(); err != nil {
		return err
	}
	for polls := 0; ; polls++ {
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

// underLock runs step if it gets the lock, unless a second look answers first.
// The error is step's if it got the lock, and Redis's if it didn't.
func (s *Stack) underLock(c *Call, key Key, timeout time.Duration, step Step) (locked bool, err error) {
	if err := c.Err(); err != nil {
		return false, err
	}
	token := c.NewToken()
	locked, err = c.Cache.Lock(key, token, timeout)
	if locked || err != nil { // a SET whose reply never came may still have landed
		defer c.Cache.Release(key, token)
	}
	if !locked || s.LookAgain(c) {
		return locked, err
	}
	return true, step(c)
}
