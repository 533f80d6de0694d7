package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Noise stands for a difference that the seeds can't tell from none.
const Noise = "~"

// MostListed is how many of a kind are named before the rest are counted.
const MostListed = 3

// Plural writes a count with its noun.
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

// Sentences joins those that aren't empty, and ends each.
func Sentences(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	for i, part := range parts {
		if !strings.ContainsAny(part[len(part)-1:], ".?!") {
			parts[i] += "."
		}
	}
	return strings.Join(parts, " ")
}

// Named returns how many of so many items Few names.
func Named(items int) int {
	if items > MostListed+1 {
		return MostListed
	}
	return items
}

// Few lists the first few, and counts the rest.
func Few(items []string) string {
	if n := Named(len(items)); n < len(items) {
		items = append(items[:n:n], fmt.Sprint(len(items)-n, " more"))
	}
	return List(items)
}

// List returns "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
