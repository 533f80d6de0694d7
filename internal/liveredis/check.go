package liveredis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/strategies"
)

// Prepare does what the Options allow to the server, or says why it can't.
func (s *Server) Prepare(ctx context.Context) error {
	o := s.address.options
	if o.HotKeys {
		err := s.eachMaster(ctx, func(master *redis.Client) error {
			result, err := master.HotKeysGet(ctx).Result()
			if result != nil && result.TrackingActive {
				return lack("somebody else is using it")
			} else if errors.Is(err, redis.Nil) {
				return nil
			}
			return err
		})
		if err != nil {
			return s.cannot("HOTKEYS", err)
		}
	}
	if o.Functions && s.library == "" {
		if err := s.loadFunctions(ctx); err != nil {
			_ = s.deleteFunctions() // from any master that took them
			return s.cannot("functions (FUNCTION LOAD)", err)
		}
	}
	return nil
}

// A lack is something missing from a server that works.
type lack string

func (l lack) Error() string { return string(l) }

// cannot tells a server that says no from one that says nothing.
func (s *Server) cannot(what string, err error) error {
	_, lacks := errors.AsType[lack](err)
	if _, answered := errors.AsType[redis.Error](err); answered || lacks || errors.Is(err, strategies.ErrOutOfMemory) {
		return Refusal{fmt.Errorf("%s can't do %s here: %w", s.Name, what, s.address.scrub(err))}
	}
	return fmt.Errorf("can't use Redis at %s: %w", s.address, s.address.scrub(err))
}

// Check tries on each master everything that the demand needs, and names the first thing that fails.
// That also leaves the scripts in the server's cache.
func (s *Server) Check(ctx context.Context, d Demand) error {
	p := s.newPort(time.Minute)
	defer func() { _ = p.removeAll() }() // the trials have tried it, and the keys expire
	for _, trial := range []struct {
		needed bool
		name   string
		try    func(strategies.Key) error
	}{
		{true, "GET, SET, DEL and UNLINK under " + s.Prefix(), p.tryPlain},
		{d.Conditions, "Lua scripts", p.tryScripts},
		{d.Filters, "filters", p.tryFilters},
		{d.Rewinds, "the copies that a failover needs", p.tryRewind},
		{d.Notices, "pub/sub", func(key strategies.Key) error { return p.tryNotices(ctx, key, 0) }},
		{d.Tracking, "client tracking", func(key strategies.Key) error { return p.tryNotices(ctx, key, 1) }},
	} {
		for i := 0; trial.needed && i < min(len(s.tags), math.MaxUint8); i++ { // copies are on consecutive masters
			if err := trial.try(strategies.Key{ID: 1, Copy: uint8(i)}); cmp.Or(p.trouble.first, err) != nil {
				return s.cannot(trial.name, cmp.Or(p.trouble.first, err))
			}
		}
	}
	return nil
}

// A trial need not look at each error: the port keeps the first, unless the server is full.

var trialPut = strategies.Put{Entry: strategies.Entry{Has: true, Version: 1}}

func (p *port) tryPlain(key strategies.Key) error {
	_, err := p.Put(key, trialPut)
	_, _ = p.Get(key)
	_, _ = p.Drop(key, strategies.Drop{})
	return cmp.Or(err, p.remove([]strategies.Key{key}))
}

func (p *port) tryScripts(key strategies.Key) error {
	_, _ = p.Drop(key, strategies.Drop{Hold: time.Second})
	_, _ = p.Drop(key, strategies.Drop{})
	_, err := p.Put(key, trialPut)
	_, _ = p.Drop(key, strategies.Drop{Keep: true})
	_, _, _ = p.Claim(key, strategies.Entry{}, 1, time.Second)
	_ = p.Expire(key, 1, time.Second)
	p.Release(key, 1)
	return err
}

func (p *port) tryFilters(key strategies.Key) (err error) {
	key.Space = strategies.SpaceFilter
	for _, cuckoo := range []bool{false, true} {
		_, _ = p.FilterBegin(key, strategies.FilterShape{Capacity: 100, ErrorRate: 0.01, Cuckoo: cuckoo}, 1, time.Second)
		_, _ = p.FilterFill(key, 1, []int64{1}, true, time.Second)
		_, _ = p.FilterEdit(key, strategies.FilterEdit{Op: strategies.OpDelete, ID: 1, Filter: 1})
		_, _ = p.FilterHas(key, 1)
		p.Release(key, 1)
		err = cmp.Or(err, p.remove([]strategies.Key{key}))
	}
	return err
}

func (p *port) tryRewind(key strategies.Key) error {
	filter := key
	filter.Space = strategies.SpaceFilter
	return cmp.Or(p.copyOf(key).err, p.copyOf(filter).err)
}

func (p *port) tryNotices(ctx context.Context, key strategies.Key, readers int) error {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	heard := make(chan struct{}, 1)
	s, err := p.subscribe(ctx, readers, func(strategies.Notice) {
		select {
		case heard <- struct{}{}:
		default:
		}
	})
	defer s.running.Wait()
	defer cancel()
	switch {
	case err != nil:
		return err
	case readers == 0:
		err = p.Publish(strategies.Notice{Key: key})
	default:
		_, _ = s.Get(key)
		err = cmp.Or(p.openLines(ctx), p.server.client.Exists(ctx, p.of(key)).Err())
		_, _ = p.Put(key, trialPut)
	}
	if err != nil {
		return err
	}
	select {
	case <-heard:
		return nil
	case <-ctx.Done():
		return lack("no message came")
	}
}
