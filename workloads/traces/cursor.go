package traces

import (
	"cmp"
	"time"
)

// A Run is Count requests in a row that are alike.
type Run struct {
	ID     int64
	Action Action
	Count  int64
	// At is their time since the first request. Peers requests share it, of which Before came earlier.
	At            time.Duration
	Peers, Before int64
}

// A Cursor reads a Recording, a Run at a time.
type Cursor struct {
	Run
	recording      *Recording // which keeps its files open
	runs, instants spoolReader
	read           int64
}

// Cursor returns a new one. Several may be used at once.
func (r *Recording) Cursor() *Cursor {
	c := &Cursor{recording: r}
	c.Rewind()
	return c
}

// Rewind goes back to before the first run.
func (c *Cursor) Rewind() {
	c.Run, c.read = Run{}, 0
	c.runs.start(&c.recording.runs)
	c.instants.start(&c.recording.instants)
}

// Next moves to the next run. It reports false at the end, or if Err would fail.
func (c *Cursor) Next() bool {
	if c.read == c.recording.Requests {
		return false
	}
	if c.Before += c.Count; c.Before == c.Peers {
		c.At += time.Duration(c.instants.get())
		c.Peers, c.Before = int64(c.instants.get()), 0
	}
	word := c.runs.get()
	c.ID, c.Action, c.Count = int64(word>>idShift), Action(word&(repeated-1)), 1
	if word&repeated != 0 {
		c.Count = int64(c.runs.get())
	}
	c.read += c.Count
	return c.runs.err == nil && c.instants.err == nil
}

// Err returns what stopped the cursor early.
func (c *Cursor) Err() error { return spoolError(cmp.Or(c.runs.err, c.instants.err)) }
