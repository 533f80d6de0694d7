package explore

import (
	"slices"
	"time"

	"example.com/cachelab/internal/story"
	"example.com/cachelab/strategies"
)

// A world is one scene, with all that has been learned of how its parts behave.
type world struct {
	*Question
	scene    Scene
	faults   set
	strategy *strategies.Strategy
	stack    *strategies.Stack // for its traits alone
	watch    *watch
	// firstOwn is the first request's instance.
	firstOwn, instances int
	// foreign means that a mechanism is not built in, and readsClock that it has asked the time.
	foreign, readsClock bool
	// background says which instances run consumers or jobs.
	background []bool
	// alike means that requests of one role can change places.
	alike bool
	// sought has the properties that are still in question.
	sought set
	// assumed is what the shortcuts rely on.
	assumed, seen habits

	redis     machine[redisInput, redisOutput, []redisKey]
	truth     machine[truthInput, truthOutput, truthView]
	actors    map[hash]*actor
	messages  map[envelope]*message
	notices   map[strategies.Notice]*notice
	choices   []*reply
	blank     []*memory // by instance
	positions map[hash]*position
	strides   int

	narrator *narrator // unless nil
}

func newWorld(q *Question, scene Scene, watch *watch) *world {
	w := &world{
		Question: q, scene: scene, faults: setOf(Faults, q.Faults...), watch: watch, instances: 1, sought: setOf(Properties, q.Properties...),
		positions: map[hash]*position{}, actors: map[hash]*actor{}, messages: map[envelope]*message{}, notices: map[strategies.Notice]*notice{},
	}
	w.strategy, _ = q.Strategy.OnOneRow(1)
	w.stack = w.strategy.Stack(0)
	if scene.Place != Shared {
		w.firstOwn = min(1, len(w.stack.Consumers)+len(w.stack.Jobs))
		w.instances = 1 + w.instanceOf(scene.Readers+scene.Writers-1)
		w.strategy, _ = q.Strategy.OnOneRow(w.instances)
	}
	for i := range w.instances {
		w.background = append(w.background, i == 0 && len(w.stack.Consumers) > 0 ||
			slices.ContainsFunc(w.stack.Jobs, func(job strategies.Job) bool { return job.Everywhere || i == 0 }))
	}
	// Another's mechanism may give each instance a part of its own to play.
	w.foreign = isForeign(q.Strategy)
	w.alike = !q.pruning.noShortcuts && (scene.Place != Apart || !w.foreign)
	w.redis.build, w.redis.forgetful = newRedis, q.pruning.noMemory
	w.truth.build, w.truth.forgetful = w.newTruth, q.pruning.noMemory
	return w
}

func isForeign(s *strategies.Strategy) bool {
	return slices.ContainsFunc(s.Layers(), func(u strategies.Use) bool {
		_, builtin := strategies.Builtin().Find(u.Name)
		return !builtin
	})
}

// instanceOf numbers the requests from zero, the writers first.
func (w *world) instanceOf(request int) int {
	switch w.scene.Place {
	case Shared:
		return 0
	case ByRole:
		return w.firstOwn + int(bit(request >= w.scene.Writers))
	default:
		return w.firstOwn + request
	}
}

// first returns the state before any request. It starts afresh from the habits that are assumed.
func (w *world) first() *state {
	s := &state{redis: w.redis.first(), truth: w.truth.first()}
	w.blank = nil
	for i := range w.instances {
		blank, _ := w.newLive(i).look()
		w.blank, s.instances = append(w.blank, blank), append(s.instances, instance{memory: blank})
	}
	for i := range w.instances {
		for n := range w.stack.Start {
			w.runAlone(s, w.startUp(s, i, n))
		}
	}
	for i := 0; i < w.instances && w.scene.Start != Empty; i++ {
		w.runAlone(s, w.launch(s, hash(i).withText("preload"), actor{role: story.Listener, instance: i, setUp: w.preload}))
	}
	// Writers come first, so that of two shortest schedules the one in which they act sooner is found.
	for n := range w.scene.Writers + w.scene.Readers {
		who := actor{role: story.Reader, request: n, instance: w.instanceOf(n)}
		if n < w.scene.Writers {
			who.role = story.Writer
		}
		w.launch(s, hash(n).withText("request"), who)
	}
	if w.seen = w.assumed; w.MaxPause > 0 {
		s.zone = newZone().arrange(w.timers(s))
	}
	return s
}

func (w *world) startUp(s *state, instance, n int) *actor {
	return w.launch(s, hash(instance).withInt(n).withText("start"), actor{role: story.Listener, instance: instance, starts: n + 1})
}

// preload fills Redis, from the first instance, and then each instance's own cache.
func (w *world) preload(s *strategies.Stack, c *strategies.Call) {
	for c.Key = range s.Keys(row.ID) {
		if c.Answer, _ = c.DB.Read(c.Key, true); s.Instance == 0 {
			if s.Prepare(c, 0); w.scene.Start == Due && c.Put.Entry.FreshUntil > 0 {
				c.Put.Entry.FreshUntil = -time.Hour
			}
			if c.Put.Entry.Has {
				_, _ = c.Cache.Put(c.Key, c.Put)
			}
		}
		// A local copy that isn't due would keep its readers from the entry in Redis that is.
		if tier := s.Local; tier != nil && !c.Answer.Null && c.Key.Copy == 0 && (w.scene.Start == Cached || tier.Refreshes) {
			c.Answer, _ = c.Cache.Get(c.Key)
			for memory := range s.Memories() {
				s.Touched(c, memory)
			}
			tier.Preload(c, time.Duration(bit(w.scene.Start == Due))*(tier.TTL-1))
		}
	}
}

// launch adds a process for an actor. The key stands for everything that makes it what it is.
func (w *world) launch(s *state, key hash, like actor) *actor {
	crashed := bit(s.instances[like.instance].crashed)
	for twin := hash(0); ; twin++ {
		name := key.with(twin<<1 | crashed)
		who := w.actors[name]
		if who == nil {
			who = w.newActor(name, twin, like)
		}
		if !s.has(func(p *proc) bool { return p.actor.id == who.id }) {
			p := proc{actor: who, at: who.start}
			if who.start.call.kind == ended {
				p.reply = emptyReply
			}
			s.add(p)
			w.narrator.enter(who)
			return who
		}
	}
}

func (w *world) newActor(name, twin hash, like actor) *actor {
	who := &like
	switch who.root = who; {
	case who.role == story.Task:
		// Its id, and so its tokens, are the same however its parent came to start it.
		who.root, who.id = who.parent.root, who.id.with(twin)
		who.start = &position{call: who.start.call, depth: who.start.depth}
	case who.isRequest():
		who.id, who.start = name, &position{call: call{kind: arriving}}
	default:
		who.id, who.start = name, new(position)
	}
	who.start.id, w.actors[name] = name, who
	return who
}

// runAlone takes the first step of the first process that can go on, until the actor has ended
// or, if it is nil, all have. It reports whether they did.
func (w *world) runAlone(s *state, who *actor) bool {
	for w.settle(s); s.cut == ""; w.settle(s) {
		next := slices.IndexFunc(s.procs, func(p proc) bool {
			return p.actor == s.moving || s.moving == nil && started(&p) && !p.waitsFor(awaiting)
		})
		if next < 0 || who != nil && s.moving == nil && s.find(who) == nil {
			return !s.has(started)
		}
		w.proceed(s, s.procs[next].actor, 0)
	}
	return false
}

func (w *world) message(e envelope) *message {
	if w.messages[e] == nil {
		w.messages[e] = &message{fingerprint(&e), e}
	}
	return w.messages[e]
}

func (w *world) notice(n strategies.Notice) *notice {
	if w.notices[n] == nil {
		w.notices[n] = &notice{fingerprint(&n), n}
	}
	return w.notices[n]
}

func (w *world) choice(n int) *reply {
	if n >= mostChoices {
		return reply{n: n}.sealed()
	}
	for len(w.choices) <= n {
		w.choices = append(w.choices, reply{n: len(w.choices)}.sealed())
	}
	return w.choices[n]
}
