package world

import (
	"time"

	"example.com/cachelab/fakedb"
	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/judge"
	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// An Inquiry follows the values of some rows and pages through a run, and finds the
// cause of each stale read of them. It only listens, so the run is as it is without it.
type Inquiry struct {
	// Suspects has the key of each row and page to follow.
	Suspects map[strategies.Key]bool
	// Stale is told of each stale read. It reports whether it keeps the finding, which the rest of the run may add to.
	Stale func(*story.Finding) (kept bool)

	tracer *story.Tracer
}

// Suspect returns the key that a read asked for.
func (c *Config) Suspect(read *workloads.Request) strategies.Key {
	if read.Kind == workloads.ReadList {
		return strategies.Setup{GroupSize: c.Data.GroupSize}.PageOf(read.ID)
	}
	return strategies.Key{ID: read.ID}
}

func (w *world) openInquiry(stack *strategies.Stack) {
	w.Inquiry.tracer = story.NewTracer(story.PolicyOf(stack))
	w.redis.Watch = func(sender fakeredis.Observer) fakeredis.Watcher {
		who := sender.(*worker).witness()
		if who.actor == nil {
			return nil
		}
		return func(cmd *fakeredis.Command, r fakeredis.Reply) {
			if cmd.Key.Space%strategies.Spaces <= strategies.SpacePage {
				who.key = cmd.Key
			}
			w.note(who, story.Event{Kind: story.Commanded, Command: cmd, Reply: r})
		}
	}
	w.db.Watch = func(to fakedb.Receiver, q fakedb.Served) {
		if q.Begins {
			w.note(to.(*receipt).witness, story.Event{Kind: story.Queried, Text: "BEGIN"})
		} else if q.Key.ID != 0 {
			w.note(to.(*receipt).witness, story.Event{Kind: story.Loaded, Key: q.Key, Entry: q.Row, Replica: q.OnReplica})
		}
	}
}

func (w *world) follows(key strategies.Key) bool {
	key = strategies.Key{ID: key.ID, Space: key.Space % strategies.Spaces}
	size := w.config.Data.GroupSize
	return w.Inquiry.Suspects[key] || size > 0 && key.Space == strategies.SpaceRow && w.Inquiry.Suspects[strategies.Setup{GroupSize: size}.PageOf(key.ID)]
}

// A witness is an actor with the key in Redis that it is about. It has no actor if nobody follows that key.
type witness struct {
	actor *story.Actor
	key   strategies.Key
}

func (wk *worker) witness() witness {
	key := wk.call.Key
	if !wk.world.follows(key) {
		return witness{}
	}
	key.Space += wk.life.prefix
	return witness{wk.actor(), key}
}

// actor returns the worker's part in the story, which is made when it is first needed.
func (wk *worker) actor() *story.Actor {
	if wk.part != nil {
		return wk.part
	}
	wk.part = &story.Actor{Role: story.Job, Instance: wk.life.instance.index}
	switch {
	case wk.feed == nil && wk.task.parent != nil:
		wk.part.Role, wk.part.Parent = story.Task, wk.task.parent
	case wk.feed == nil && wk.task.delivery != nil:
		wk.part.Role = story.Consumer
	case wk.feed == nil:
	case wk.Kind&workloads.External != 0:
		wk.part.Role = story.External
	case wk.Writes():
		wk.part.Role = story.Writer
	default:
		wk.part.Role = story.Reader
	}
	return wk.part
}

func (w *world) note(who witness, e story.Event) *story.Event {
	if who.actor == nil {
		return nil
	}
	kept := e
	kept.Actor, kept.At, kept.About = who.actor, max(e.At, w.kernel.Now()), who.key
	kept.Cached = w.redis.EntryAt(who.key)
	who.key.Space %= strategies.Spaces
	kept.Committed = w.db.Current(who.key)
	w.Inquiry.tracer.Note(&kept)
	return &kept
}

func (wk *worker) note(e story.Event) { wk.world.note(wk.witness(), e) }

func (wk *worker) noteTask(delay time.Duration) (parent *story.Actor) {
	if wk == wk.world.helper {
		return nil
	}
	who := wk.witness()
	wk.world.note(who, story.Event{Kind: story.Started, Delay: delay})
	return who.actor
}

func (w *world) noteLostTimer(t *task) {
	if t.parent != nil {
		task := &story.Actor{Role: story.Task, Instance: t.parent.Instance, Parent: t.parent}
		w.note(witness{task, t.subject.Key}, story.Event{Kind: story.Dropped, Text: "the timer went down with its instance"})
	}
}

func (w *world) noteCommit(who witness, c fakedb.Commit) {
	w.note(who, story.Event{
		Kind: story.Wrote, Key: strategies.Key{ID: c.ID}, Entry: c.Row, Change: c.Change,
		Draft: c.Draft, Page: c.Page, PageVersion: c.PageVersion, Text: string(c.Table),
	})
}

func (w *world) noteNotice(in *instance, n strategies.Notice) {
	if key := n.Key; w.follows(key) {
		key.Space += in.life.prefix
		w.note(witness{&story.Actor{Role: story.Listener, Instance: in.index}, key}, story.Event{Kind: story.Heard, Key: n.Key, Text: n.Channel})
	}
}

// blame is told which part was stale, if the answer was pieced together.
func (wk *worker) blame(verdict judge.Verdict, stalePart uint8, endedAt time.Duration) {
	w, c, who := wk.world, &wk.call, wk.witness()
	if who.actor == nil {
		return
	}
	s := story.Suspect{Part: wk.feed.part, Entry: c.Answer, Local: c.Facts.Has(strategies.LocalHit | strategies.Spared), Instance: who.actor.Instance, Began: wk.At, Age: verdict.Age}
	if stalePart > 0 {
		who.key.Part, s.Part, s.Entry.Version = stalePart, stalePart, c.Parts[stalePart-1]
		s.Local = s.Local || !who.actor.AskedFor(who.key)
	}
	s.Key, s.Answer = who.key, w.note(who, story.Event{Kind: story.Answered, At: endedAt, Entry: s.Entry, Facts: c.Facts})
	s.InRedis = s.Answer.Cached.Has && s.Answer.Cached.Version == s.Entry.Version
	if f := w.Inquiry.tracer.Blame(s); w.Inquiry.Stale(f) {
		w.Inquiry.tracer.Keep(f)
	}
}
