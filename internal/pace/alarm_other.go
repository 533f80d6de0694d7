//go:build !linux

package pace

import (
	"time"

	"example.com/cachelab/sim"
)

type alarm struct{ timer *time.Timer }

func newAlarm(ring func()) (*alarm, error) { return &alarm{time.AfterFunc(sim.Never, ring)}, nil }

func (a *alarm) set(after time.Duration) error {
	a.timer.Reset(after)
	return nil
}

func (a *alarm) close() error {
	a.timer.Stop()
	return nil
}
