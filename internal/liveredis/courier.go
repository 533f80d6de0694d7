package liveredis

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/pace"
	"example.com/cachelab/strategies"
)

// Couriers take errands from the kernel's goroutine to the server, each over one connection at a time.
type couriers struct {
	ctx         context.Context
	port        *port
	pacer       *pace.Pacer
	subscribers []*subscriber
	// waited is told, on any goroutine, how long each errand waited for a courier.
	waited func(time.Duration)

	jobs    chan job
	gets    []getQueue // by master
	running sync.WaitGroup
	// gate lets a flush or a failover happen between commands, as on the server's own thread.
	gate sync.RWMutex
}

// A job is one errand, or whatever a getQueue has by the time a courier comes.
type job struct {
	queued
	gets *getQueue
}

type queued struct {
	fakeredis.Errand
	at time.Time
}

// A getQueue lets GETs that are waiting at the same moment share a pipeline. None is held back for company.
// A command costs this program more than it costs Redis, so otherwise a high rate would measure the wrong one.
type getQueue struct {
	mutex   sync.Mutex
	waiting []queued
	most    int // in one pipeline
}

var errNoConnection = errors.New("no connection became free: the server, or this machine, can't keep up")

// Send implements fakeredis.Remote.
func (c *couriers) Send(e fakeredis.Errand) {
	c.pacer.Expect()
	j := job{queued: queued{e, time.Now()}}
	if key, tracker, isGet := e.Gets(); isGet && tracker < 0 {
		if j.gets = &c.gets[c.port.master(key)]; !j.gets.add(j.queued) {
			return
		}
	}
	select {
	case c.jobs <- j:
	default:
		for _, e := range j.take(nil) {
			c.pacer.Reply(e.Done(c.port.check(errNoConnection)))
		}
	}
}

// add reports whether the GET begins a pipeline, and so needs a job.
func (q *getQueue) add(e queued) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting = append(q.waiting, e)
	return (len(q.waiting)-1)%q.most == 0
}

func (j job) take(into []queued) []queued {
	q := j.gets
	if q == nil {
		return append(into, j.queued)
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	n := min(len(q.waiting), q.most)
	into = append(into, q.waiting[:n]...)
	clear(q.waiting[:n])
	if q.waiting = q.waiting[n:]; len(q.waiting) == 0 {
		q.waiting = nil
	}
	return into
}

func (c *couriers) work() {
	var errands []queued
	for j := range c.jobs {
		errands = j.take(errands[:0])
		c.gate.RLock()
		began, failure := time.Now(), c.ctx.Err()
		if failure == nil && began.Sub(errands[0].at) <= replyTimeout {
			c.perform(errands)
		} else if failure == nil { // or a server that hangs would hold the run for hours
			failure = errNoConnection
		}
		c.gate.RUnlock()
		for _, e := range errands {
			c.waited(began.Sub(e.at))
			c.pacer.Reply(e.Done(c.port.check(failure)))
		}
	}
}

func (c *couriers) perform(errands []queued) {
	if len(errands) == 1 {
		if _, tracker, isGet := errands[0].Gets(); isGet && tracker >= 0 {
			errands[0].Perform(c.subscribers[tracker])
		} else {
			errands[0].Perform(c.port)
		}
		return
	}
	pipe, replies := c.port.server.client.Pipeline(), make([]fetched, len(errands))
	for i, e := range errands {
		key, _, _ := e.Gets()
		replies[i] = fetched{c.port, pipe.Get(uncancelled, c.port.of(key))}
	}
	_, _ = pipe.Exec(uncancelled) // each reply has its own error
	for i, e := range errands {
		e.Perform(&replies[i])
	}
}

// A fetched is a port whose Get has been answered already.
type fetched struct {
	*port
	reply *redis.StringCmd
}

func (f *fetched) Get(key strategies.Key) (strategies.Entry, error) { return f.got(key, f.reply) }

// alone does something while no command is under way.
func (c *couriers) alone(do func() error) {
	c.pacer.Expect()
	c.running.Go(func() {
		c.gate.Lock()
		_ = c.port.check(do()) // noted as trouble
		c.gate.Unlock()
		c.pacer.Reply(func() {})
	})
}
