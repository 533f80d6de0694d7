package strategies_test

import (
	"fmt"
	"time"

	"example.com/cachelab/strategies"
)

// Mechanisms take their places whatever the order of the list, and two can't have one role.
func ExampleCombine() {
	setup := strategies.Setup{TTL: time.Minute, Rows: 1000, Instances: 1}
	use := func(name string) strategies.Use {
		m, _ := strategies.Builtin().Find(name)
		return strategies.Use{Mechanism: m, Settings: m.New(setup)}
	}
	s, _ := strategies.Combine(setup, use("singleflight"), use("lease"), use("cdc"))
	for _, layer := range s.Layers() {
		fmt.Println(layer.Name)
	}
	_, err := strategies.Combine(setup, use("lease"), use("lock"))
	fmt.Println(err)
	// Output:
	// cdc
	// lease
	// singleflight
	// `lease` and `lock` are each a permit to load; keep one
}
