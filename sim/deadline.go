package sim

import "time"

// deadlines lists processes by deadline, with one alarm for all of them.
// Deadlines are nearly always set in order and nearly never fire, so each
// costs a link and an unlink, and no event.
type deadlines struct {
	kernel  *Kernel
	ends    Proc // closes the ring: later is the first, earlier the last
	alarm   func()
	alarmAt time.Duration
}

func (d *deadlines) init(k *Kernel) {
	d.kernel, d.alarmAt = k, Never
	d.ends.earlier, d.ends.later = &d.ends, &d.ends
	d.alarm = d.expire
}

// SetDeadline interrupts the process with ErrDeadline at the given time, ahead
// of anything else due then. It lasts until the body returns.
func (p *Proc) SetDeadline(at time.Duration) {
	d := &p.kernel.deadlines
	d.remove(p)
	if at == Never {
		return
	}
	before := d.ends.earlier
	for before.deadline > at && before != &d.ends {
		before = before.earlier
	}
	p.deadline, p.earlier, p.later = at, before, before.later
	p.later.earlier, before.later = p, p
	d.arm(at)
}

func (d *deadlines) remove(p *Proc) {
	if p.deadline != Never {
		p.earlier.later, p.later.earlier = p.later, p.earlier
		p.deadline = Never
	}
}

func (d *deadlines) arm(at time.Duration) {
	if at < d.alarmAt {
		d.alarmAt = at
		d.kernel.Before(at, d.alarm)
	}
}

func (d *deadlines) expire() {
	now := d.kernel.now
	if now >= d.alarmAt {
		d.alarmAt = Never
	}
	for p := d.ends.later; p != &d.ends; p = d.ends.later {
		if p.deadline > now {
			d.arm(p.deadline)
			return
		}
		p.interrupt(ErrDeadline)
	}
}
