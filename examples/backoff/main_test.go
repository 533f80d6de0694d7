package main

import (
	"testing"

	"example.com/cachelab/lab"
)

func BenchmarkLoadRetry(b *testing.B) { lab.Bench(b, "blip.toml", "load-retry", loadRetry) }
