package strategies

import (
	"errors"
	"fmt"
	"time"
)

// filtering is what the filters share: where one lives, and how it keeps up with the table.
type filtering struct {
	Capacity  int64   `key:"capacity" try:"" min:"1" max:"1e9" help:"the rows it is sized for; by default all that the run will have"`
	ErrorRate float64 `key:"error_rate" min:"1e-9" max:"0.5" help:"the most false positives at capacity"`
	Place     string  `key:"place" oneof:"redis local" help:"one filter in Redis, or one in each instance, kept up by pub/sub"`
	OnLoss    string  `key:"on_loss" try:"" oneof:"pass reject" help:"until a lost filter is rebuilt, let every id through, or answer \"not found\" to all"`

	cuckoo bool
}

func newFiltering(s Setup, cuckoo bool) *filtering {
	return &filtering{Capacity: s.Rows, ErrorRate: 0.01, Place: "redis", OnLoss: "pass", cuckoo: cuckoo}
}

// A run holds every instance's filter in one machine's memory.
const mostFilterBytes = 1 << 30

func (f *filtering) Check(s Setup) error {
	switch bytes := (FilterShape{f.Capacity, f.ErrorRate, f.cuckoo}).Bytes(); {
	case f.Place == "redis" && s.ShardBytes > 0 && bytes > s.ShardBytes/2:
		return fmt.Errorf("its %d bytes are over half of a shard's share of `redis.max_memory`; raise that or `error_rate`", bytes)
	case bytes > mostFilterBytes || f.Place == "local" && bytes*int64(s.Instances) > mostFilterBytes:
		return errors.New("filters may take at most 1 GB in all; lower `capacity`, or raise `error_rate`")
	}
	return nil
}

func (f *filtering) Shrink() string {
	f.Capacity = min(f.Capacity, fewKeys)
	return ""
}

// An editor is Cache.FilterEdit, for a filter wherever it is.
type editor func(*Call, FilterEdit) (Token, error)

func (f *filtering) Install(s *Stack) {
	var edit editor
	if shape := (FilterShape{f.Capacity, f.ErrorRate, f.cuckoo}); f.Place == "local" {
		home := newLocalFilter(s, shape)
		edit = home.edit
		s.Enter = append(s.Enter, func(c *Call) bool { return c.Key.Space == SpaceRow && f.turnsAway(c, home.ask(c)) })
	} else {
		home := newRedisFilter(s, shape)
		edit = home.edit
		s.Sift = func(c *Call, answer Membership) bool {
			home.heard(c, answer)
			return f.turnsAway(c, answer)
		}
	}
	commit := s.Commit
	insert := detached(func(c *Call) error { return insertRow(c, edit, commit) })
	s.Commit = func(c *Call) error {
		switch {
		case c.Change.Op == OpInsert:
			return insert(c)
		case c.Change.Op == OpDelete && f.cuckoo:
			return deleteRow(c, edit, commit)
		}
		return commit(c)
	}
}

func (f *filtering) turnsAway(c *Call, answer Membership) bool {
	switch {
	case answer == MaybePresent:
		c.Facts |= PassedFilter
	case answer == Absent || answer != NoAnswer && f.OnLoss == "reject":
		c.Facts |= Filtered
		c.NotFound()
		return true
	}
	return false
}

// insertRow adds the id before the commit, so that no reader is turned away
// after it, and again afterwards if the filter is no longer the same:
//
//	writer   add ─────────────────────── commit, add again
//	another       flush, rebuild (scans no such row)
//
// It runs detached, because a commit can outlive its request. Should a whole rebuild fit
// between the first add and the commit, the row is turned away until the second add lands.
func insertRow(c *Call, edit editor, commit Step) error {
	filter, err := edit(c, FilterEdit{Op: OpInsert, ID: c.Key.ID})
	if err == nil {
		err = commit(c)
	}
	if err != nil {
		return err
	}
	_ = persist(c, func() error {
		_, err := edit(c, FilterEdit{OpInsert, c.Key.ID, filter})
		return err
	})
	return nil
}

// deleteRow removes the id only from a filter that was whole before the commit.
// A later one never had it, and would lose another row with the same fingerprint.
func deleteRow(c *Call, edit editor, commit Step) error {
	filter, _ := edit(c, FilterEdit{Op: OpRead})
	err := commit(c)
	if err == nil && c.Change.Committed && filter != 0 {
		_, _ = edit(c, FilterEdit{OpDelete, c.Key.ID, filter}) // failure leaves only a false positive
	}
	return err
}

// A filter is lost when its servers are in trouble, so work on one keeps trying.
const (
	filterAttempts = 100
	filterBackoff  = 50 * time.Millisecond
	scanPage       = 1000
)

func persist(c *Call, try func() error) error {
	err := try()
	for attempts := 1; err != nil && attempts < filterAttempts && c.Sleep(filterBackoff) == nil; attempts++ {
		err = try()
	}
	return err
}

// scanRows hands every row's id to add, a page at a time, until add says no.
func scanRows(c *Call, add func(ids []int64, last bool) (bool, error)) error {
	for after := int64(0); ; {
		var ids []int64
		err := persist(c, func() (err error) {
			ids, err = c.DB.Scan(after, scanPage)
			return err
		})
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
