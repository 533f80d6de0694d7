package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// This file is for a caller that decides for itself when keys expire and are evicted.

// Contents is everything that a key holds.
type Contents struct {
	Key   strategies.Key
	Entry strategies.Entry
	Token strategies.Token
	// HoldLeft is the rest of a tombstone's life. TokenLeft is the rest of the token's, or zero if it has no end.
	HoldLeft, TokenLeft time.Duration
	Filter              strategies.Filter
	Builder             strategies.Token
	Trackers            []int
}

// Contents returns every key, in the order of their names. The filters are the server's own.
func (s *Server) Contents() (all []Contents) {
	left := func(until time.Duration) time.Duration {
		if until == sim.Never {
			return 0
		}
		return until - time.Millisecond - s.kernel.Now() // a key outlives its TTL by a millisecond
	}
	for i := range s.shards {
		ks := &s.shards[i].keyspace
		for j := range ks.slots {
			slot := &ks.slots[j]
			x := ks.extraOf(slot)
			c := Contents{Key: slot.key(), Entry: slot.entry, Token: x.token, Filter: x.filter, Builder: x.builder}
			if c.Trackers = slices.Sorted(slices.Values(s.store.trackers[sparseKeyOf(c.Key)])); c.Entry.Held {
				c.HoldLeft = left(x.entryUntil)
			}
			if c.Token != 0 {
				c.TokenLeft = left(x.tokenUntil)
			}
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b Contents) int { return compareKeys(a.Key, b.Key) })
	return all
}

func (s *Server) locate(key strategies.Key) (*keyspace, int32) {
	return &s.shards[s.ShardOf(key)].keyspace, s.store.position(key)
}

// Evict removes a key, which must exist.
func (s *Server) Evict(key strategies.Key) {
	ks, at := s.locate(key)
	ks.remove(at)
}

// ExpireToken ends the token of a key, which must exist.
func (s *Server) ExpireToken(key strategies.Key) {
	ks, at := s.locate(key)
	ks.voidToken(at)
}

// Backdate changes the FreshUntil of a key, which must exist.
func (s *Server) Backdate(key strategies.Key, freshUntil time.Duration) {
	ks, at := s.locate(key)
	ks.slots[at].entry.FreshUntil = freshUntil
}

// EntryAt returns what a GET would find now, without using the key.
func (s *Server) EntryAt(key strategies.Key) strategies.Entry {
	if ks, at := s.locate(key); at != nowhere && s.kernel.Now() < ks.extraOf(&ks.slots[at]).entryUntil {
		return ks.slots[at].entry
	}
	return strategies.Entry{}
}
