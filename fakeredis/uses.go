package fakeredis

import "example.com/cachelab/strategies"

// Uses says what a run has asked of Redis, besides GET, SET and DEL.
type Uses struct {
	Conditions, Holds, Filters bool
	Notices, Tracking          bool
}

func (u *Uses) note(c *Command) {
	switch c.Op {
	case OpGet, OpFilterHas, OpFilterEdit, OpPublish:
	case OpPut:
		u.Conditions = u.Conditions || c.Put.HasConditions()
	case OpDrop:
		u.Conditions, u.Holds = u.Conditions || c.Drop != strategies.Drop{}, u.Holds || c.Drop.Hold > 0
	default:
		u.Conditions, u.Filters = true, u.Filters || c.Op == OpFilterBegin
	}
}
