package strategies

import "time"

// A rebuild that goes this long without progress is given up, so another can start.
const rebuildTimeout = 10 * time.Second

type redisFilter struct {
	shape      FilterShape
	rebuilding *Memory[bool]
}

func newRedisFilter(s *Stack, shape FilterShape) *redisFilter {
	f := &redisFilter{shape, NewMemory(s, false)}
	s.Start = append(s.Start, f.rebuild)
	return f
}

// heard starts a rebuild if the filter is lost.
func (f *redisFilter) heard(c *Call, answer Membership) {
	if answer == NoFilter && !*f.rebuilding.Use(c) {
		*f.rebuilding.Use(c) = c.Go(f.rebuild) == nil
	}
}

func (f *redisFilter) edit(c *Call, edit FilterEdit) (Token, error) {
	return c.Cache.FilterEdit(FilterKey, edit)
}

func (f *redisFilter) rebuild(c *Call) error {
	defer func() { *f.rebuilding.Use(c) = false }()
	token := c.NewToken()
	if mine, err := c.Cache.FilterBegin(FilterKey, f.shape, token, rebuildTimeout); !mine {
		return err
	}
	err := scanRows(c, func(ids []int64, last bool) (bool, error) {
		return c.Cache.FilterFill(FilterKey, token, ids, last, rebuildTimeout)
	})
	if err != nil {
		c.Cache.Release(FilterKey, token)
	}
	return err
}

const channelFilter = "filter"

// A localFilter is one of many, each built at its own time. So an edit names no
// filter, but the time at which its write began, and each instance compares.
type localFilter struct {
	shape FilterShape
	state *Memory[localFilterState]
}

type localFilterState struct {
	filter          Filter
	building, whole bool
	builtAt         time.Duration
}

func newLocalFilter(s *Stack, shape FilterShape) *localFilter {
	f := &localFilter{shape, NewMemory(s, localFilterState{})}
	s.Start, s.Listen = append(s.Start, f.rebuild), append(s.Listen, f.hear)
	return f
}

func (f *localFilter) ask(c *Call) Membership {
	state := f.state.Use(c)
	if state.whole {
		return Ask(state.filter, c.Key.ID)
	}
	if !state.building {
		state.building = c.Go(f.rebuild) == nil
	}
	return Unfinished
}

func (f *localFilter) edit(c *Call, edit FilterEdit) (Token, error) {
	began := Token(c.Now() + 1)
	if edit.Op == OpRead {
		return began, nil
	}
	return began, c.Cache.Publish(Notice{Channel: channelFilter, Key: Key{ID: edit.ID, Space: SpaceFilter}, Op: edit.Op, At: time.Duration(edit.Filter)})
}

func (f *localFilter) hear(c *Call, n Notice) {
	state := f.state.Use(c)
	wasWhole := state.whole && state.builtAt < n.At
	switch {
	case n.Channel == ChannelReconnected:
		*state = localFilterState{}
	case n.Channel != channelFilter || state.filter == nil:
	case n.Op == OpInsert && (!wasWhole || !state.filter.Has(n.Key.ID)):
		state.filter.Add(n.Key.ID)
	case n.Op == OpDelete && wasWhole:
		state.filter.Remove(n.Key.ID)
	}
}

func (f *localFilter) rebuild(c *Call) error {
	filter := f.shape.New()
	*f.state.Use(c) = localFilterState{filter: filter, building: true}
	err := scanRows(c, func(ids []int64, _ bool) (bool, error) {
		for _, id := range ids {
			filter.Add(id)
		}
		return true, nil
	})
	if state := f.state.Use(c); state.filter == filter {
		*state = localFilterState{filter: filter, whole: err == nil, builtAt: c.Now()}
	}
	return err
}
