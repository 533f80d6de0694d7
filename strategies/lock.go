package strategies

import "time"

var lock = Mechanism{
	Name:    "lock",
	Summary: "One reader loads under a Redis lock while the others poll",
	Help: "A miss takes a lock with SET NX PX, looks again, loads, fills, and releases by compare-and-delete. " +
		"It stops a herd, at the price of the waiters' latency. Writes ignore the lock, so late fills still happen.",
	Role:  RolePermit,
	Layer: LayerPermit,
	Needs: NeedsCache,
	New: func(Setup) Settings {
		return &lockSettings{10 * time.Second, Waiting{Poll: 50 * time.Millisecond, Polls: 20, GiveUp: "load"}}
	},
}

type lockSettings struct {
	Timeout time.Duration `key:"timeout" min:"1ms" help:"the life of the lock"`
	Waiting
}

func (l *lockSettings) Install(s *Stack) {
	miss := s.Miss
	try := func(c *Call, again bool) (bool, error) {
		if again && s.LookAgain(c) {
			return true, nil
		}
		locked, err := s.underLock(c, c.Key.In(SpaceLock), l.Timeout, miss)
		if !locked && err != nil {
			return true, loadWithoutFilling(c, miss)
		}
		return locked, err
	}
	s.Miss = func(c *Call) error { return l.poll(c, try, miss) }
}
