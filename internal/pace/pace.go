// Package pace runs a kernel by the wall clock, and lets other goroutines post events to it.
package pace

import (
	"runtime"
	"sync"
	"time"

	"example.com/cachelab/sim"
)

const (
	tickPeriod = 50 * time.Millisecond
	// An alarm costs about as much as a command does, so events that are closer than this share one.
	alarmSpacing = 50 * time.Microsecond
	// An alarm is set ahead by about the time that waking takes, since that would be in every latency.
	mostLead, leadStep = 100 * time.Microsecond, 200 * time.Nanosecond
	// If it comes early the loop spins, but never while a reply is due, and for at most
	// this share of the run: a Redis on the same machine needs the core.
	spinOneIn = 20
)

// A Pacer fires each event once the wall clock has reached it. The kernel's clock
// keeps the time at which the event was due, so one that is late moves no other.
type Pacer struct {
	// Tick is called twenty times a second. An error ends the run.
	Tick func(now time.Duration) error
	// Over reports that nothing is worth waiting for any more, but what is Expected.
	Over func() bool

	kernel                    *sim.Kernel
	zero                      time.Time
	alarm                     *alarm
	alarmAt, rangAt, nextTick time.Duration
	lead, spun                time.Duration
	expected                  int

	wake          chan struct{}
	mutex         sync.Mutex
	posts, spares []post
}

type post struct {
	event    func()
	at       time.Time
	expected bool
}

// New returns a Pacer, which must be closed.
func New() (*Pacer, error) {
	p := &Pacer{wake: make(chan struct{}, 1), alarmAt: sim.Never}
	var err error
	p.alarm, err = newAlarm(p.rouse)
	return p, err
}

// Close releases the Pacer's timer.
func (p *Pacer) Close() error { return p.alarm.close() }

// Drive makes the kernel's time zero fall at that instant.
func (p *Pacer) Drive(k *sim.Kernel, zero time.Time) {
	p.kernel, p.zero, p.nextTick, k.Pace = k, zero, time.Since(zero), p.awaitNext
}

// Behind returns how far the wall clock is ahead of the kernel's.
func (p *Pacer) Behind() time.Duration { return max(0, time.Since(p.zero)-p.kernel.Now()) }

// Expect keeps the run going until one more Reply. Only the kernel's goroutine may call it.
func (p *Pacer) Expect() { p.expected++ }

// Reply is a Post that was Expected.
func (p *Pacer) Reply(e func()) { p.post(e, true) }

// Post schedules the event for this instant. Any goroutine may call it.
func (p *Pacer) Post(e func()) { p.post(e, false) }

func (p *Pacer) post(e func(), expected bool) {
	p.mutex.Lock()
	p.posts = append(p.posts, post{e, time.Now(), expected})
	p.mutex.Unlock()
	p.rouse()
}

func (p *Pacer) rouse() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *Pacer) collect() {
	p.mutex.Lock()
	posts := p.posts
	p.posts = p.spares[:0]
	p.mutex.Unlock()
	for _, post := range posts {
		if p.kernel.At(post.at.Sub(p.zero), post.event); post.expected {
			p.expected--
		}
	}
	clear(posts)
	p.spares = posts
}

func (p *Pacer) awaitNext() bool {
	for {
		now := time.Since(p.zero)
		if p.collect(); now >= p.nextTick {
			p.nextTick = now + tickPeriod
			if err := p.Tick(now); err != nil {
				p.kernel.Stop(err)
				return false
			}
		}
		switch next, ok := p.kernel.Next(); {
		case ok && next <= now:
			return true
		case !ok && p.expected == 0:
			return false
		case !ok:
			p.sleep(now, p.nextTick)
		case p.expected == 0 && p.Over():
			p.zero, p.alarmAt = p.zero.Add(now-next), sim.Never
		default:
			p.sleep(now, min(next, p.nextTick))
		}
	}
}

// sleep may end early.
func (p *Pacer) sleep(now, until time.Duration) {
	if p.alarmAt <= now {
		p.rangAt, p.alarmAt = p.alarmAt, sim.Never
	}
	at, ahead := max(until, p.rangAt+alarmSpacing), p.expected == 0 && p.spun < now/spinOneIn
	if ahead {
		if at = until - p.lead; at <= now {
			p.spin(now, until)
			return
		}
	}
	if at < p.alarmAt {
		p.alarmAt = at
		if err := p.alarm.set(at - now); err != nil {
			p.Tick, p.nextTick = func(time.Duration) error { return err }, now
			return
		}
	}
	<-p.wake
	// The lead settles where one alarm in three comes early.
	switch woke := time.Since(p.zero); {
	case !ahead || p.alarmAt != at || woke < at:
	case woke >= until:
		p.lead = min(mostLead, p.lead+leadStep)
	default:
		p.lead = max(0, p.lead-2*leadStep)
	}
}

func (p *Pacer) spin(now, until time.Duration) {
	for time.Since(p.zero) < until {
		select {
		case <-p.wake:
			until = now
		default:
			runtime.Gosched()
		}
	}
	p.spun += time.Since(p.zero) - now
}
