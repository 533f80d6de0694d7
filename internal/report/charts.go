package report

import (
	"example.com/cachelab/internal/resultdir"
	"example.com/cachelab/lab/results"
)

func Charts(r *results.Results, png bool) []resultdir.File { return nil }
func CheckPNG([]string) error                              { return nil }
