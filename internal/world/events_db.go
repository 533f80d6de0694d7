package world

import (
	"cmp"
	"time"
)

type dbDown struct {
	Lasting
	Mode string `key:"mode" oneof:"refuse hang" help:"new queries fail at once, or wait in the queue until it is over"`
}

func (e *dbDown) impose(f *faults, _ time.Duration) {
	f.db.Down, f.db.Stalled = f.db.Down || e.Mode == "refuse", f.db.Stalled || e.Mode == "hang"
}

type dbSlow struct {
	Lasting
	Factor float64 `key:"factor" min:"1" max:"1e6" help:"by which service times grow"`
}

func (e *dbSlow) impose(f *faults, _ time.Duration) {
	f.db.Slowdown = cmp.Or(f.db.Slowdown, 1) * e.Factor
}

type replicaLag struct {
	Lasting
	Lag time.Duration `key:"lag" max:"1h" help:"the replica stops until it is this far behind, and catches up at once afterwards"`
}

func (e *replicaLag) impose(f *faults, _ time.Duration) { f.db.Lag = max(f.db.Lag, e.Lag) }

func (e *replicaLag) schedule(w *world) { w.db.UsesReplica = true }

type queueStall struct{ Lasting }

func (*queueStall) impose(f *faults, _ time.Duration) { f.queueStalled = true }
