package strategies

import "time"

// waiting is how readers wait while another holds the right to load.
type waiting struct {
	Poll   time.Duration `key:"poll" min:"1us" help:"the wait between looks"`
	Polls  int           `key:"polls" max:"1000000" help:"looks before giving up"`
	GiveUp string        `key:"give_up" oneof:"load fail" help:"then load without filling, or fail"`
}

// Shrink implements Shrinker.
func (w *waiting) Shrink() string {
	if w.Polls <= 1 {
		return ""
	}
	w.Polls = 1
	return "polling is cut to two tries"
}

// An attempt tries to answer a miss. It reports false if another holds the permit.
type attempt func(c *Call, again bool) (done bool, err error)

// poll repeats the attempt until it is done, or gives up.
func (w *waiting) poll(c *Call, try attempt, miss Step) error {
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
