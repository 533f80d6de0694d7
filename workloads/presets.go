package workloads

type preset struct {
	skew float64
	mix  Mix
}

// YCSB's core workloads (Cooper et al., SoCC 2010), and the skew and share of
// writes of some of Twitter's cache clusters (Yang, Yue and Rashmi, OSDI 2020;
// github.com/twitter/cache-trace, CC BY 4.0). Those clusters miss so seldom that
// their sets can't be mostly fills, so here they are all database writes.
var presets = map[string]preset{
	"ycsb-a":     {0.99, Mix{Writes: 0.5}},
	"ycsb-b":     {0.99, Mix{Writes: 0.05}},
	"ycsb-c":     {0.99, Mix{}},
	"ycsb-d":     {0.99, Mix{Inserts: 0.05, RecentReads: new(1.0)}},
	"twitter-12": {0.3048, Mix{Writes: 0.8}},
	"twitter-18": {2.0994, Mix{Writes: 0.02}},
	"twitter-25": {0.9929, Mix{Writes: 0.04}},
	"twitter-51": {1.9745, Mix{Writes: 0.1}},
	"twitter-52": {1.2117, Mix{Writes: 0.06}},
}

// ApplyPreset sets the skew and the mix to the preset's, and reports whether there is one.
func (z *Zipf) ApplyPreset() bool {
	p, ok := presets[z.Preset]
	if ok {
		z.Skew, z.Mix = p.skew, p.mix
	}
	return ok
}
