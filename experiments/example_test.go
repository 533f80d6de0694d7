package experiments_test

import (
	"fmt"
	"slices"

	"example.com/cachelab/experiments"
)

func Example() {
	_, found := experiments.Text(experiments.Default)
	fmt.Println(experiments.Default, found, slices.Contains(experiments.Names(), "avalanche"))
	// Output: tour true true
}
