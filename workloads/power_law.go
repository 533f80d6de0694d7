package workloads

import (
	"math"
	"math/bits"
)

// A powerLaw gives rank^-skew many times faster than math.Pow. It looks up the rank
// with the same leading bits, and goes the rest of the way by the binomial series.
type powerLaw struct {
	anchors []anchor
	series  [4]float64
	sum     float64 // over all ranks
}

type anchor struct{ weight, inverse float64 }

// Ranks of up to this many bits are anchors themselves.
const anchorBits = 10

func newPowerLaw(ranks int64, skew float64) *powerLaw {
	l := &powerLaw{anchors: make([]anchor, 1)}
	for rank := uint64(1); rank <= uint64(ranks); rank += 1 << droppedBits(rank) {
		l.anchors = append(l.anchors, anchor{math.Exp(-skew * math.Log(float64(rank))), 1 / float64(rank)})
	}
	term := 1.0
	for i := range l.series {
		term *= -(skew + float64(i)) / float64(i+1)
		l.series[i] = term
	}
	exact := min(ranks, 1<<anchorBits)
	for _, a := range l.anchors[1 : 1+exact] {
		l.sum += a.weight
	}
	// The other ranks, by Euler and Maclaurin's formula.
	first, last := float64(exact), float64(ranks)
	firstWeight, lastWeight, span := l.weight(uint64(exact)), l.weight(uint64(ranks)), math.Log(last/first)
	if skew != 1 {
		span = math.Expm1((1-skew)*span) / (1 - skew)
	}
	l.sum += first*firstWeight*span + (lastWeight-firstWeight)/2 + skew*(firstWeight/first-lastWeight/last)/12
	return l
}

func droppedBits(rank uint64) uint { return uint(bits.Len64(rank>>anchorBits)) & 63 }

func (l *powerLaw) weight(rank uint64) float64 {
	dropped := droppedBits(rank)
	a := &l.anchors[uint64(dropped)<<(anchorBits-1)+rank>>dropped]
	x, s := float64(int64(rank&(1<<dropped-1)))*a.inverse, &l.series
	return a.weight + a.weight*x*(s[0]+x*(s[1]+x*(s[2]+x*s[3])))
}
