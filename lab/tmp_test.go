package lab

import "testing"

func BenchmarkRef(b *testing.B) { Bench(b, "reference", "write-then-delete") }
