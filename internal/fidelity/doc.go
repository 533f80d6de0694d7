// Package fidelity holds the simulator against a real Redis. `make fidelity`
// runs its benchmark, which rewrites the figures in docs/fidelity.md.
package fidelity
