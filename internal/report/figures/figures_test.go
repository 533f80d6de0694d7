package figures

import (
	"testing"

	"example.com/cachelab/lab/results"
)

func TestPNGRefusesASweepThatItCannotWrite(t *testing.T) {
	for key, value := range map[string]string{"workload.商店.rate": "1", "workload.path": `"商店.csv"`} {
		r := &results.Results{Sweep: []string{key}, Rows: []results.Row{{Strategy: "a", Params: results.Params{key: []byte(value)}}}}
		if CheckPNG(Labels(r)) == nil {
			t.Errorf("%s = %s passes", key, value)
		}
	}
}
