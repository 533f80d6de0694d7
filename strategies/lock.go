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
		return &lockSettings{10 * time.Second, waiting{Poll: 50 * time.Millisecond, Polls: 20, GiveUp: "load"}, true}
	},
}

type lockSettings struct {
	Timeout time.Duration `key:"timeout" min:"1ms" help:"the life of the lock"`
	waiting
	Atomic bool `key:"atomic" try:"" help:"false sends SETNX and EXPIRE apart, so a crash between them leaves the lock for ever"`
}

func (l *lockSettings) Install(s *Stack) {
	miss, guard := s.Miss, mutex{SpaceLock, l.Timeout, !l.Atomic}
	try := func(c *Call, again bool) (bool, error) {
		if again && s.LookAgain(c) {
			return true, nil
		}
		locked, err := guard.run(s, c, miss)
		if !locked && err != nil {
			return true, loadWithoutFilling(c, miss)
		}
		return locked, err
	}
	s.Miss = func(c *Call) error { return l.poll(c, try, miss) }
}
