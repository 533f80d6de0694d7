package schema

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Like returns a value of the same sort as one that Encode wrote, whose Float is x as nearly
// as that sort and three digits allow. It is for searches, whose steps people will read.
func (n *Node) Like(x float64) *Node {
	switch {
	case n.whole:
		return wholes.format(toWhole(math.Round(threeDigits(x))))
	case n.Kind == Number:
		return reals.format(threeDigits(x))
	case durations.rewrite(n) != "":
		return durations.format(toWhole(math.Round(threeDigits(x) * float64(time.Second))))
	case sizes.rewrite(n) != "":
		// A whole number of the largest unit that leaves two digits.
		unit := math.Pow(1024, max(0, math.Floor(math.Log2(x/32)/10)))
		return sizes.format(toWhole(math.Round(x/unit) * unit))
	}
	return bandwidths.format(threeDigits(x))
}

func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // it reads what it writes
	return rounded
}

// Alternatives returns the values that a search should try in place of the field's own:
// those in its `try` tag, or else the other word or truth value, or a number scaled both ways.
func (f Field) Alternatives(factor float64) (all []*Node) {
	now, words := f.Node(), strings.Fields(f.tag.Get("oneof"))
	if listed, ok := f.tag.Lookup("try"); ok && (listed == "" || f.value.IsZero() || len(words) > 0) {
		words = strings.Fields(listed)
	} else if now == nil {
		return nil
	} else if x, ok := now.Float(); ok && x > 0 {
		return []*Node{now.Like(x * factor), now.Like(x / factor)}
	} else if now.Kind == Bool {
		words = []string{"true", "false"}
	}
	for _, word := range words {
		if value := ParseValue(word, Pos{}); now == nil || !Same(value, now) {
			all = append(all, value)
		}
	}
	return all
}

// Dormant reports whether the field is at a zero that has a word, as a limit that is off is.
func (f Field) Dormant() bool { return f.tag.Get("zero") != "" && f.value.IsZero() }
