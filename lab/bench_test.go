package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

func BenchmarkReference(b *testing.B) { Bench(b, "reference", "write-then-delete") }

// BenchmarkStrategy runs each mechanism under each kind of workload.
func BenchmarkStrategy(b *testing.B) {
	var keys strings.Builder
	for stream, i := sim.NewStream(1, "trace"), 0; i < 200_000; i++ {
		fmt.Fprintln(&keys, "product", stream.IntN(1+stream.IntN(10_000)))
	}
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "keys.txt"), []byte(keys.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, w := range []struct{ kind, tables string }{
		{"zipf", `{ rate = 10_000, writes = 0.05 }`},
		{"attack", `{ rate = 7_000, writes = 0.05 }, { kind = "attack", rate = 3_000 }`},
		{"mass-expiry", `{ kind = "mass-expiry", rate = 10_000, writes = 0.05 }`},
		{"hot-key", `{ kind = "hot-key", rate = 10_000, writes = 0.001 }`},
		{"trace", `{ kind = "trace", rate = 10_000, file = "keys.txt" }`},
	} {
		text := "duration = \"20s\"\ndata = { rows = 10_000, part = [{ name = \"a\" }, { name = \"b\" }] }\nstrategy = [{ ttl = \"8s\" }]\nworkload = [" + w.tables + "]"
		for _, name := range strategies.Builtin().Names() {
			b.Run(w.kind+"/"+name, func(b *testing.B) {
				e, err := Parse(b.Context(), filepath.Join(dir, "bench.toml"), []byte(text), Options{Strategies: []string{name}, Seeds: 1})
				if err != nil {
					b.Fatal(err)
				}
				e.Bench(b)
			})
		}
	}
}
