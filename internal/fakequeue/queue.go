// Package fakequeue models a message queue that delays, duplicates and reorders,
// and delivers each message until it has been handled.
package fakequeue

import (
	"iter"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// Config is an experiment's [queue] table.
type Config struct {
	Send       sim.Latency   `key:"send" help:"a producer's wait for the broker to take a message"`
	Latency    sim.Latency   `key:"latency" help:"from the broker, or from a commit in the change log, to a consumer"`
	Duplicates float64       `key:"duplicates" max:"1" help:"the share of messages that are delivered a second time, late"`
	Reorder    float64       `key:"reorder" max:"1" help:"the share that are delivered late, so that others overtake them"`
	Late       time.Duration `key:"late" max:"1h" help:"the most by which those are late"`
	Consumers  int           `key:"consumers" min:"1" max:"1e5" help:"messages handled at once; those of one row go to one consumer, in order"`
	Retry      time.Duration `key:"retry" min:"1ms" help:"until a message whose handling failed is delivered again"`
}

// DefaultConfig returns a healthy queue.
func DefaultConfig() Config {
	return Config{
		Send: sim.Latency{Fixed: time.Millisecond}, Latency: sim.Latency{P50: 10 * time.Millisecond, P99: 50 * time.Millisecond},
		Late: 200 * time.Millisecond, Consumers: 16, Retry: time.Second,
	}
}

// A Delivery is a message in the queue.
type Delivery struct {
	Topic string
	strategies.Message
	due func()
	// delayed means that it is waiting out a delay that its sender asked for, and so is no backlog.
	delayed bool
}

type consumer struct {
	waiting sim.Queue[*Delivery]
	busy    bool
}

// A Queue is the broker and its consumers.
type Queue struct {
	// Handle starts to handle a delivery. Done must follow, but not before Handle returns.
	Handle func(*Delivery)
	// MaxMessages caps the messages in the queue.
	MaxMessages int

	kernel        *sim.Kernel
	config        Config
	send, latency sim.Sampler
	chance        *sim.Stream
	deliveries    sim.Pool[Delivery]
	consumers     []consumer
	// lastDue keeps each row's messages in order. Rows that share a place wait for each other.
	lastDue [1 << 12]time.Duration
	stalled bool
	delayed int
}

// New returns an empty queue.
func New(k *sim.Kernel, config Config, seed int64) *Queue {
	q := &Queue{
		kernel: k, config: config, consumers: make([]consumer, config.Consumers), chance: sim.NewStream(seed, "queue faults"),
		send: config.Send.Sampler(sim.NewStream(seed, "queue send")), latency: config.Latency.Sampler(sim.NewStream(seed, "queue latency")),
	}
	q.deliveries.New = func() *Delivery {
		d := new(Delivery)
		d.due = func() { q.arrive(d) }
		return d
	}
	return q
}

// SendTime returns how long a producer waits for the broker.
func (q *Queue) SendTime() time.Duration { return q.send.Draw() }

// Add takes a message. It reports false if the queue is full.
func (q *Queue) Add(topic string, m strategies.Message, delay time.Duration) bool {
	due, last := q.kernel.Now()+delay+q.latency.Draw(), &q.lastDue[uint64(m.Key.ID)%uint64(len(q.lastDue))]
	*last = max(*last, due)
	if due = *last; q.chance.Happens(q.config.Reorder) {
		due += q.lateness()
	}
	if q.chance.Happens(q.config.Duplicates) {
		q.schedule(topic, m, due+q.lateness(), delay > 0)
	}
	return q.schedule(topic, m, due, delay > 0)
}

func (q *Queue) lateness() time.Duration {
	return time.Duration(q.chance.Int64N(int64(q.config.Late) + 1))
}

func (q *Queue) schedule(topic string, m strategies.Message, due time.Duration, delayed bool) bool {
	if q.deliveries.InUse() >= q.MaxMessages {
		return false
	}
	d := q.deliveries.Get()
	if d.Topic, d.Message, d.delayed = topic, m, delayed; delayed {
		q.delayed++
	}
	q.kernel.At(due, d.due)
	return true
}

func (q *Queue) consumerOf(d *Delivery) *consumer {
	return &q.consumers[uint64(d.Key.ID)%uint64(len(q.consumers))]
}

func (q *Queue) arrive(d *Delivery) {
	if d.delayed {
		d.delayed = false
		q.delayed--
	}
	c := q.consumerOf(d)
	c.waiting.Push(d)
	q.serve(c)
}

func (q *Queue) serve(c *consumer) {
	if !c.busy && !q.stalled && c.waiting.Len() > 0 {
		c.busy = true
		q.Handle(c.waiting.Pop())
	}
}

// Done ends the handling of a delivery. One that failed comes again, and later ones go ahead of it.
func (q *Queue) Done(d *Delivery, handled bool) {
	c := q.consumerOf(d)
	if handled {
		q.deliveries.Put(d)
	} else {
		q.kernel.At(q.kernel.Now()+q.config.Retry, d.due)
	}
	c.busy = false
	q.serve(c)
}

// Stall stops deliveries, or lets them go on.
func (q *Queue) Stall(stalled bool) {
	q.stalled = stalled
	for i := range q.consumers {
		q.serve(&q.consumers[i])
	}
}

// Backlog counts the messages that have yet to be handled, but for those whose delay has not run out.
func (q *Queue) Backlog() int { return q.deliveries.InUse() - q.delayed }

// Holds yields the values in messages, and some that were.
func (q *Queue) Holds() iter.Seq2[strategies.Key, strategies.Entry] {
	return func(yield func(strategies.Key, strategies.Entry) bool) {
		for _, d := range q.deliveries.All() {
			if !yield(d.Key, d.Entry) {
				return
			}
		}
	}
}
