package strategies

import "cmp"

var replicas = Mechanism{
	Name:    "replicas",
	Summary: "A row is cached under several keys, on different shards",
	Help: "A read picks one copy at random, which spreads a hot key over as many shards as there are copies. " +
		"Each copy misses, loads and takes memory on its own, and a write deletes them all, one after another.",
	Layer: LayerCopy,
	Needs: NeedsCache,
	New:   func(Setup) Settings { return &replicaSettings{Copies: 5} },
}

type replicaSettings struct {
	Copies int `key:"copies" min:"1" max:"256" help:"keys for each row"`
}

func (r *replicaSettings) KeysPerRow() int { return r.Copies }

func (r *replicaSettings) Shrink() string {
	if r.Copies <= 2 {
		return ""
	}
	r.Copies = 2
	return "a row has two copies"
}

func (r *replicaSettings) Install(s *Stack) {
	s.Copies = r.Copies
	// The whole read runs on one copy: a lease on one says nothing of the others.
	s.Enter = append(s.Enter, func(c *Call) bool {
		if !c.Cold {
			c.Key.Copy = uint8(c.Choose(r.Copies))
		}
		return false
	})
	s.WrapChanges(func(next Step) Step {
		return func(c *Call) (failure error) {
			for i := range r.Copies {
				c.Key.Copy = uint8(i)
				failure = cmp.Or(next(c), failure)
			}
			c.Key.Copy = 0
			return failure
		}
	})
}
