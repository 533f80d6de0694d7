package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

var errRolledBack = fmt.Errorf("the write was rolled back: %w", strategies.ErrUnavailable)

type truthMove uint8

const (
	calling truthMove = iota // the actor's call, which may be its arrival or its end
	failingWrite
	abandoning
	replicating
	crashing
	closing // all is quiet, so what has not committed never will
)

type truthInput struct {
	move   truthMove
	actor  *actor
	call   *call
	callID hash
	// sought has what is in question of fresh, monotonic and committed, if the actor is a reader.
	sought set
	// n is a draft, or an instance.
	n uint64
}

type truthOutput struct {
	reply    *reply
	violated set
	// news tells of a commit.
	news *strategies.Message
	// part is the first stale one in an answer that was pieced together.
	part uint8
}

// A truthView is what the search must know of the database.
type truthView struct {
	row, onReplica strategies.Entry
	lagging        bool
	// drafts has the version that each counts as, or zero.
	drafts []uint64
}

// version returns zero for a draft that no commit has covered.
func (v *truthView) version(e strategies.Entry) uint64 {
	if e.IsDraft() {
		return v.drafts[e.Version-strategies.FirstDraft]
	}
	return e.Version
}

// differs reports whether an entry is a value, and not the database's. A marked one is a kind of tombstone.
func (v *truthView) differs(e strategies.Entry) bool {
	return e.Has && !e.Marked && (e.Null != v.row.Null || !e.Null && v.version(e) != v.row.Version)
}

type truthNode = node[truthInput, truthOutput, truthView]

// A truthModel is the database, and the judge with the requests that are open.
type truthModel struct {
	write  Write
	rows   *fakedb.Rows
	judge  *judge.Judge
	open   map[int]*request
	drafts int
	// clock counts the writes that returned before their commits. The judge needs no other times.
	clock time.Duration
	// The judge orders only committed values. So these are kept if there are drafts:
	// every answer so far, and the pairs of answers whose order is still to be settled.
	answers   []uint64
	unsettled [][2]uint64
}

type request struct {
	instance int
	arrival  time.Duration
	floors   []judge.Floor // of the row, then of each part
	earlier  []uint64      // the answers that had been given

	commit judge.Change
	draft  uint64
	sent   bool // the draft has been to the database
}

func (w *world) newTruth() model[truthInput, truthOutput, truthView] {
	schema := fakedb.Schema{Rows: 1, Size: func(strategies.Key) uint32 { return 0 }}
	if w.scene.Write == Insert {
		schema.Rows, schema.Spare = 0, 1
	}
	m := &truthModel{write: w.scene.Write, rows: fakedb.NewRows(schema), open: map[int]*request{}, judge: judge.New(judge.Layout{Rows: 1, Parts: len(w.stack.Parts)})}
	m.rows.UsesReplica = w.faults.has(replicaLag)
	return m
}

func (m *truthModel) look() (truthView, hash) {
	v := truthView{row: m.rows.Current(row), onReplica: m.rows.Read(row, false), lagging: m.rows.Lag() > 0}
	for i := range m.drafts {
		v.drafts = append(v.drafts, m.judge.VersionOf(strategies.FirstDraft+uint64(i)))
	}
	return v, fingerprint(m)
}

func (m *truthModel) apply(in truthInput) (out truthOutput) {
	var r reply
	switch in.move {
	case calling:
		r = m.call(in, &out)
	case failingWrite:
		m.noteSent(in.actor, in.call.write)
		r.change, r.err = in.call.write.Change, errRolledBack
	case abandoning:
		out.lose(m.judge.Abandon(in.n))
	case replicating:
		m.rows.Replicate()
	case crashing:
		for number := range 2*MostRequests + 1 {
			if req := m.open[number]; req != nil && req.instance == int(in.n) {
				m.endWrite(req, true, &out)
				delete(m.open, number)
			}
		}
		out.lose(m.judge.Crashed(int(in.n)))
	case closing:
		for i := range m.drafts {
			out.lose(m.judge.Abandon(strategies.FirstDraft + uint64(i)))
		}
	}
	m.settleOrder(&out)
	out.reply = &r
	return out
}

func (out *truthOutput) lose(loss judge.Loss) {
	if loss.Reads > 0 {
		out.violated |= committed
	}
}

func (m *truthModel) call(in truthInput, out *truthOutput) (r reply) {
	switch who, c := in.actor, in.call; c.kind {
	case arriving:
		if who.role == story.Writer || in.sought.has(fresh|monotonic) {
			r.change.Op = m.arrive(who)
		}
	case ended:
		if req := m.open[who.request]; who.role == story.Writer {
			m.endWrite(req, c.failed, out)
		} else if !c.failed && !c.facts.Has(strategies.Degraded) && (in.sought.has(fresh|monotonic) || in.sought.has(committed) && m.drafts > 0) {
			m.endRead(cmp.Or(req, &request{floors: make([]judge.Floor, 1+m.judge.Parts)}), c, out)
		}
		delete(m.open, who.request)
	case loading:
		r.entry = m.rows.Read(c.key, c.primary)
	case writing:
		r.entry, r.change = m.commit(who, c.write, out)
	case drafting:
		m.drafts++
		r.entry = strategies.Entry{Has: true, Null: c.write.Op == strategies.OpDelete, Version: m.judge.Draft(judge.Change{ID: c.write.ID, Part: c.write.Part}, who.instance)}
		if who.role == story.Writer {
			m.open[who.request].draft = r.entry.Version
		}
	case scanning:
		if c.key.ID < row.ID && c.n > 0 && m.rows.Exists(row.ID) {
			r.ids = []int64{row.ID}
		}
	case listing:
		r.messages = m.rows.Oldest(c.write.Table, c.n)
	case replacing:
		m.rows.Replace(c.write.Table, c.upTo, c.messages)
	default:
	}
	return r
}

func (m *truthModel) arrive(who *actor) strategies.Op {
	req := &request{instance: who.instance}
	switch m.open[who.request] = req; {
	case who.role == story.Reader:
		req.arrival, req.earlier = 2*m.clock+1, m.answers
		for part := range uint8(1 + m.judge.Parts) {
			req.floors = append(req.floors, m.judge.Arrive(m.judge.Item(row, part)))
		}
		return strategies.OpRead
	case !m.rows.Exists(row.ID):
		return strategies.OpInsert
	case m.write == Delete:
		return strategies.OpDelete
	}
	return strategies.OpUpdate
}

// writeOf returns the open write that an actor is, or works for, or nil.
func (m *truthModel) writeOf(who *actor) *request {
	if who.root.role != story.Writer {
		return nil
	}
	return m.open[who.root.request]
}

func (m *truthModel) noteSent(who *actor, w strategies.Write) {
	if req := m.writeOf(who); req != nil && w.Draft != 0 {
		req.sent = true
	}
}

func (m *truthModel) commit(who *actor, w strategies.Write, out *truthOutput) (strategies.Entry, strategies.Change) {
	m.noteSent(who, w)
	c, _ := m.rows.Write(w) // it fails only after billions
	if !c.Committed {
		return c.Row, c.Change
	}
	change := judge.Change{ID: c.ID, Part: c.Part, Version: c.Row.Version}
	out.news = new(c.Message())
	m.judge.Committed(change, c.Draft, c.Op != strategies.OpUpdate)
	if req := m.writeOf(who); req != nil {
		change, req.commit = req.commit, change // an earlier commit of the same write counts as returned
	}
	if change.Version > 0 {
		m.judge.Returned(change, 0)
	}
	return c.Row, c.Change
}

func (m *truthModel) endWrite(req *request, failed bool, out *truthOutput) {
	if req.commit.Version > 0 {
		m.judge.Returned(req.commit, 0)
	}
	switch {
	case req.draft == 0:
	case !failed && !req.sent:
		m.clock++
		m.judge.Acknowledged(req.draft, 2*m.clock)
	default:
		out.lose(m.judge.Abandon(req.draft))
	}
}

func (m *truthModel) endRead(req *request, c *call, out *truthOutput) {
	versions, firstPart := c.parts, uint8(1)
	if len(versions) == 0 {
		if versions, firstPart = []uint64{c.answer.Version}, 0; c.answer.Null && !c.answer.IsDraft() {
			versions[0] = m.rows.LastAbsent(row.ID) // one "not found" is as good as another
		}
	}
	for i, version := range versions {
		part := firstPart + uint8(i)
		v := m.judge.Answer(m.judge.Item(row, part), version, req.floors[part], req.arrival)
		if v.Stale && !out.violated.has(fresh) {
			out.violated, out.part = out.violated|fresh, part
		}
		if v.Backward {
			out.violated |= monotonic
		}
		if v.Dirty {
			out.violated |= committed
		}
	}
	if m.drafts > 0 && req.arrival > 0 {
		for _, earlier := range req.earlier {
			m.unsettled = append(m.unsettled, [2]uint64{earlier, versions[0]})
		}
		m.answers = slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(m.answers), versions[0]))))
	}
}

// settleOrder looks for a read that went back from a draft, or to one.
func (m *truthModel) settleOrder(out *truthOutput) {
	version := func(answer uint64) (uint64, bool) {
		if answer < strategies.FirstDraft {
			return answer, true
		}
		v := m.judge.VersionOf(answer)
		return v, v != 0
	}
	m.unsettled = slices.DeleteFunc(m.unsettled, func(pair [2]uint64) bool {
		earlier, earlierKnown := version(pair[0])
		later, laterKnown := version(pair[1])
		// A draft that is still open is newer than every commit so far.
		if laterKnown && (!earlierKnown || later < earlier) {
			out.violated |= monotonic
		}
		return laterKnown || earlierKnown || pair[0] == pair[1]
	})
	if len(m.unsettled) == 0 {
		m.unsettled = nil
	}
}
