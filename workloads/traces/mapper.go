package traces

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An operation is one name in a trace, with what has become of it.
type operation struct {
	name    string
	action  Action
	removes bool
	// suspect means that it is a write only for want of evidence.
	suspect bool
	counts  [skip + 1]int64
}

// A mapper turns records, in order of time, into a Recording's requests.
type mapper struct {
	layout
	options   *Options
	chosen    map[string]Action
	ignore    *regexp.Regexp
	keys      *Keys
	recording *Recording
	place     // of the record in hand
	now       time.Duration
	sink      uint64 // keeps the compiler from dropping touch

	operations []*operation
	spellings  map[string]*operation
	states     []keyState // by id-1
	// locks has keys that were set only if absent, and had never been read.
	locks     Keys
	suspicion suspicion
	habits    habits
	flushed   bool
	// held is a set that waits to see whether a miss of its key is listed next.
	held   record
	heldOp *operation
}

func (m *mapper) operation(spelling []byte) (*operation, error) {
	if op := m.spellings[string(spelling)]; op != nil {
		return op, nil
	}
	if len(m.spellings) == maxOperations || len(spelling) > 100 {
		return nil, fmt.Errorf("the operation is %s: a trace may have at most %d, of 100 bytes each", quote(spelling), maxOperations)
	}
	op := &operation{name: operationName(string(spelling))}
	if i := slices.IndexFunc(m.operations, func(other *operation) bool { return other.name == op.name }); i >= 0 {
		m.spellings[string(spelling)] = m.operations[i]
		return m.operations[i], nil
	}
	action, known := m.chosen[op.name]
	if !known {
		if action, known = m.actions[op.name]; action == fillOrWrite && m.blind {
			action, op.suspect = Write, true
		}
	}
	if !known && !m.skipsOthers {
		return nil, fmt.Errorf("unknown operation %s; list it in one of `operations.%s`", quote(spelling), strings.Join(actionNames, "`, `."))
	} else if !known {
		action = skip
	}
	op.action, op.removes = action, slices.Contains(removals, op.name)
	m.operations, m.spellings[string(spelling)] = append(m.operations, op), op
	return op, nil
}

func (m *mapper) take(r *record) error {
	if m.ignore != nil && m.ignore.Match(r.key) {
		m.recording.Ignored += r.count
		return nil
	}
	if r.op == nil {
		_, err := m.request(r, Read, r.count)
		return err
	}
	op, err := m.operation(r.op)
	if err != nil || r.count == 0 {
		return err
	}
	if m.heldOp != nil && (op.action != Read || r.at != m.held.at || string(r.key) != string(m.held.key)) {
		if err := m.release(); err != nil {
			return err
		}
	}
	switch {
	case op.action == skip, m.releasesLock(r, op):
		m.skipped(r, op)
		return nil
	case op.action < fill:
		return m.plain(r, op)
	case m.storesFirst:
		key := m.held.key[:0]
		key = append(key, r.key...)
		m.held, m.heldOp = *r, op
		m.held.key = key
		return nil
	}
	return m.store(r, op)
}

func (m *mapper) release() error {
	op := m.heldOp
	if m.heldOp = nil; op == nil {
		return nil
	}
	return m.store(&m.held, op)
}

func (m *mapper) releasesLock(r *record, op *operation) bool {
	return (op.removes || r.scripted) && m.locks.find(r) != 0 && m.keys.find(r) == 0
}

// skipped follows the commands that are no requests, but change what the recorded cache holds.
func (m *mapper) skipped(r *record, op *operation) {
	op.counts[skip] += r.count
	if op.name == "flushall" || op.name == "flushdb" {
		m.flushed = true
		for i := range m.states {
			m.states[i].cachedUntil = uncached
		}
	} else if id := m.keys.find(r); r.ttl >= 0 && id > 0 && int(id) <= len(m.states) {
		m.states[id-1].expire(r)
	}
}

func (m *mapper) plain(r *record, op *operation) error {
	id, err := m.request(r, op.action, r.count)
	if err != nil {
		return err
	}
	state, err := m.state(id)
	if err != nil {
		return err
	}
	switch op.counts[op.action] += r.count; {
	case op.action == Read:
		m.habits.read(r)
		state.read(r, m.options, !m.blind && !m.flushed)
		return nil
	case op.removes:
		state.cachedUntil = uncached
	case op.suspect:
		m.suspicion.note(state, r, op.name, m.options)
	}
	state.deleted, state.filling = op.action == Delete, false
	return nil
}

func (m *mapper) store(r *record, op *operation) (err error) {
	id := m.keys.find(r)
	if id == 0 && op.action == fill {
		if op.counts[fill] += r.count; op.name == string(setNX) && m.locks.find(r) == 0 {
			_, err = m.locks.add(r)
		}
		return err
	}
	if id, err = m.id(r); err != nil {
		return err
	}
	state, err := m.state(id)
	if err != nil {
		return err
	}
	if op.action == fillOrWrite {
		m.habits.weighDoubt(state, m.keys.Reads(int64(id)), r, m.options)
	}
	fills := state.store(r, m.options)
	if op.action == fill {
		fills = r.count
	} else if state.doubtful {
		m.recording.GuessedFills += fills
	}
	op.counts[fill], op.counts[Write] = op.counts[fill]+fills, op.counts[Write]+r.count-fills
	if fills < r.count {
		state.deleted, m.habits.writes = false, m.habits.writes+r.count-fills
		_, err = m.request(r, Write, r.count-fills)
	}
	return err
}

func (m *mapper) state(id uint32) (_ *keyState, err error) {
	if more := int(id) - len(m.states); more > 0 {
		if m.states, err = reserve(m.states, more, m.keys); err != nil {
			return nil, err
		}
		m.states = m.states[:id]
	}
	return &m.states[id-1], nil
}

// id finds or adds the record's key, and notes its size.
func (m *mapper) id(r *record) (id uint32, err error) {
	if id = m.keys.find(r); id == 0 {
		// Redis's keys may be any bytes, or none.
		if m.options.Format != "monitor" && len(r.key) == 0 {
			return 0, errors.New("the key is empty")
		} else if m.options.Format != "monitor" && slices.ContainsFunc(r.key, isControl) {
			return 0, fmt.Errorf("%w (the key %s has a control character)", errNotText, quote(r.key))
		}
		if id, err = m.keys.add(r); err != nil {
			return 0, err
		}
	}
	if r.size > 0 && m.options.Sizes {
		m.keys.setSize(id, r.size)
	}
	return id, nil
}

var errTooManyRequests = errors.New("a trace, like a cell, may have at most 10 billion requests")

func (m *mapper) request(r *record, action Action, count int64) (uint32, error) {
	id, err := m.id(r)
	if err != nil {
		return 0, err
	}
	if m.recording.Requests+count > maxRequests {
		return 0, errTooManyRequests
	}
	if action == Read {
		m.keys.entries[id-1].reads += count
	}
	m.recording.add(r.at, id, action, count)
	return id, m.recording.err()
}
