package strategies

import "time"

var bloomFilter = Mechanism{
	Name:    "bloom",
	Summary: "A Bloom filter turns away ids that don't exist",
	Help: "The filter is built from the database before the run, and asked before each read. Only its false positives " +
		"reach the database. In Redis it costs every read a round trip, all to one shard, and it can be flushed or " +
		"evicted; the next read then starts a rebuild, which scans the table.",
	Role:  RoleFilter,
	Layer: LayerFilter,
	New: func(s Setup) Settings {
		return &bloomSettings{Capacity: s.Rows, ErrorRate: 0.01, Place: "redis", OnLoss: "pass"}
	},
}

type bloomSettings struct {
	Capacity  int64   `key:"capacity" min:"1" max:"1e9" help:"the rows it is sized for; by default data.rows"`
	ErrorRate float64 `key:"error_rate" min:"1e-9" max:"0.5" help:"false positives at capacity"`
	Place     string  `key:"place" oneof:"redis local" help:"one filter in Redis, or one in each instance"`
	OnLoss    string  `key:"on_loss" oneof:"pass reject" help:"until a lost filter is rebuilt, let every id through, or answer \"not found\" to all"`
}

const (
	scanPage = 1000
	// A rebuild that goes this long without progress is given up, so another can start.
	rebuildTimeout = 10 * time.Second
)

var filterKey = Key{Space: SpaceFilter}

func (b *bloomSettings) Install(s *Stack) {
	shape := FilterShape{b.Capacity, b.ErrorRate}
	if b.Place == "local" {
		ask := localFilter(s, shape)
		s.Enter = append(s.Enter, func(c *Call) bool { return b.turnsAway(c, ask(c)) })
		return
	}
	ask, read := redisFilter(s, shape), s.Read
	s.Read = func(c *Call) error {
		if b.turnsAway(c, ask(c)) {
			return nil
		}
		return read(c)
	}
}

func (b *bloomSettings) turnsAway(c *Call, answer Membership) bool {
	switch {
	case answer == MaybePresent:
		c.Facts |= PassedFilter
	case answer == Absent || b.OnLoss == "reject":
		c.Facts |= Filtered
		c.Answer = Entry{Has: true, Null: true}
		return true
	}
	return false
}

func localFilter(s *Stack, shape FilterShape) func(*Call) Membership {
	filter := NewMemory(s, *NewFilter(shape))
	s.Start = append(s.Start, func(c *Call) error {
		return scanRows(c, func(ids []int64, _ bool) (bool, error) {
			filter.Use(c).Add(ids...)
			return true, nil
		})
	})
	return func(c *Call) Membership { return filter.Use(c).Has(c.Key.ID) }
}

func redisFilter(s *Stack, shape FilterShape) func(*Call) Membership {
	rebuilding := NewMemory(s, false)
	rebuild := func(c *Call) error {
		defer func() { *rebuilding.Use(c) = false }()
		token := c.NewToken()
		if mine, err := c.Cache.FilterBegin(filterKey, shape, token, rebuildTimeout); !mine {
			return err
		}
		err := scanRows(c, func(ids []int64, last bool) (bool, error) {
			return c.Cache.FilterFill(filterKey, token, ids, last, rebuildTimeout)
		})
		if err != nil {
			c.Cache.Release(filterKey, token)
		}
		return err
	}
	s.Start = append(s.Start, rebuild)
	return func(c *Call) Membership {
		answer, err := c.Cache.FilterHas(filterKey, c.Key.ID)
		if busy := rebuilding.Use(c); err == nil && answer == NoFilter && !*busy {
			*busy = c.Go(rebuild) == nil
		}
		return answer
	}
}

// A filter is lost when the database is at its busiest, so a scan keeps its
// place and asks again for a page that was refused.
const (
	scanAttempts = 100
	scanBackoff  = 50 * time.Millisecond
)

// scanRows hands every row's id to add, a page at a time, until add says no.
func scanRows(c *Call, add func(ids []int64, last bool) (bool, error)) error {
	for after := int64(0); ; {
		ids, err := c.DB.Scan(after, scanPage)
		for attempts := 1; err != nil && attempts < scanAttempts && c.Sleep(scanBackoff) == nil; attempts++ {
			ids, err = c.DB.Scan(after, scanPage)
		}
		if err != nil {
			return err
		}
		last := len(ids) < scanPage
		if more, err := add(ids, last); last || !more {
			return err
		}
		after = ids[len(ids)-1]
	}
}
