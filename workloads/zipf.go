package workloads

var zipfKind = Kind{
	Name:    "zipf",
	Summary: "Poisson arrivals; the row of rank r is drawn in proportion to r^-skew",
	New:     newZipf,
}

var massExpiryKind = Kind{
	Name:      "mass-expiry",
	Summary:   "zipf, after every row was cached at time zero by the strategy's own TTL rule",
	CachesAll: true,
	New:       newZipf,
}

// Zipf is traffic with a few popular rows and a long tail.
type Zipf struct {
	Arrivals
	Preset string  `key:"preset" zero:"none" oneof:"ycsb-a ycsb-b ycsb-c ycsb-d twitter-12 twitter-18 twitter-25 twitter-51 twitter-52" help:"a published skew and mix, for the keys that aren't set"`
	Skew   float64 `key:"skew" max:"100" help:"0 is uniform; higher favours the top ranks"`
	Mix
	WriteKeys string `key:"write_keys" oneof:"same independent uniform" help:"writes follow the reads' ranking, a ranking of their own, or none"`
}

func newZipf() Settings {
	return &Zipf{Arrivals: newArrivals(), Skew: 0.99, WriteKeys: "same"}
}

// Check implements Checker.
func (z *Zipf) Check(scene *Scene) (string, error) {
	if key, err := z.check(scene); err != nil {
		return key, err
	}
	return z.Arrivals.Check(scene)
}

// popularity returns the skew of reads or of writes, and the rows in their order.
func (z *Zipf) popularity(scene *Scene, write bool) (float64, order) {
	switch {
	case write && z.WriteKeys == "uniform":
		return 0, scene.order(byReads)
	case write && z.WriteKeys == "independent":
		return z.Skew, scene.order(byWrites)
	}
	return z.Skew, scene.order(byReads)
}

// Open implements Settings.
func (z *Zipf) Open(scene *Scene) (Source, error) {
	var (
		ranks  [2]*rankSampler // for reads, then writes
		orders [2]order
	)
	for i := range ranks {
		skew, order := z.popularity(scene, i == 1)
		ranks[i], orders[i] = newRankSampler(scene.Rows, skew), order
	}
	stream, mixer := z.stream(scene, "rows"), z.mixer(scene, &z.Arrivals, z.Skew)
	return z.open(scene, func(batch []Request) error {
		for i := range batch {
			if r := &batch[i]; !mixer.choose(r) {
				r.ID = orders[r.side()].id(ranks[r.side()].draw(stream))
			}
		}
		return mixer.err()
	}), nil
}

func (r *Request) side() (i int) {
	if r.Writes() {
		i = 1
	}
	return i
}
