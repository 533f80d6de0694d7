package workloads

var attackKind = Kind{
	Name:    "attack",
	Summary: "Poisson reads of rows that don't exist",
	Hostile: true,
	New: func() Settings {
		a := &Attack{Arrivals: newArrivals(), IDs: "unique", Pool: 100}
		a.Sources = 10
		return a
	},
}

// Attack is cache penetration.
type Attack struct {
	Arrivals
	IDs  string `key:"ids" oneof:"unique repeated invalid" help:"never the same id, ids from a small pool, or zero and negative ids"`
	Pool int64  `key:"pool" min:"1" max:"1e9" help:"how many ids \"repeated\" draws from"`
}

// An attack's ids start somewhere in [2^61, 2^62): far above every row, and
// all but certainly clear of any other attack's.
const attackIDs = 1 << 61

// Open implements Settings.
func (a *Attack) Open(scene *Scene) (Source, error) {
	stream := a.stream(scene, "ids")
	first, sent := attackIDs+stream.Int64N(attackIDs), int64(0)
	return a.open(scene, func(batch []Request) error {
		for i := range batch {
			switch a.IDs {
			case "repeated":
				batch[i].ID = first + stream.Int64N(a.Pool)
			case "invalid":
				batch[i].ID = -sent
			default:
				batch[i].ID = first + sent
			}
			sent++
		}
		return nil
	}), nil
}
