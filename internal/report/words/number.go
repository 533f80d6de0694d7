// Package words writes numbers, labels and sentences for a person, the same way in tables, charts and pages.
package words

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

// NoValue stands in a cell that has none.
const NoValue = "–"

// Significant writes x with that many digits, but never rounds its whole part.
func Significant(x float64, digits int) string {
	if x == 0 {
		return "0"
	}
	if math.Abs(x) >= 999.5 && digits <= 4 {
		return humanize.Commaf(math.Round(x))
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(math.Abs(x)))))
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Number writes a number for a person, to three digits.
func Number(x float64) string {
	if math.IsInf(x, 1) {
		return "unlimited"
	}
	return Significant(x, 3)
}

// WithUnit writes a metric's value for a person. A ratio that isn't 0 or 1 never shows as one.
func WithUnit(x float64, unit metrics.Unit, digits int) string {
	switch unit {
	case metrics.Ratio:
		for x < 1 && Significant(100*x, digits) == "100" {
			digits++
		}
		return Significant(100*x, digits) + "%"
	case metrics.Millis:
		if x >= 999.5 {
			return WithUnit(x/1000, metrics.Seconds, digits)
		}
		return Significant(x, digits) + "ms"
	case metrics.Seconds:
		if x >= 10*3600 {
			return Significant(x/3600, digits) + "h"
		}
		return Significant(x, digits) + "s"
	case metrics.Bytes:
		return strings.ReplaceAll(humanize.IBytes(uint64(x)), " ", "")
	default:
		return Significant(x, digits)
	}
}

// Formatter returns what writes an axis's ticks.
func Formatter(unit metrics.Unit) func(float64) string {
	return func(x float64) string { return WithUnit(x, unit, 3) }
}

// Exact writes every digit.
func Exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Metric returns the declaration of a name that is known to have one.
func Metric(name string) metrics.Metric { return metrics.Catalog[metrics.Find(name)] }

// Figure returns a row's value of a metric, and the reach of its 95% interval
// if that applies and shows in the value's last digit, or else the bound on a zero.
func Figure(row *results.Row, name string) (value, margin string) {
	stat, metric := row.Metrics[name], Metric(name)
	switch {
	case stat == nil && metric.Is(metrics.AfterEvent) && row.NeverRecovers:
		return "never", ""
	case stat == nil:
		return NoValue, ""
	}
	if value = WithUnit(stat.Value(metric), metric.Unit, 3); stat.AtLeast {
		value = "≥" + value
	}
	if stat.Unseen != nil {
		margin = boundText(stat.Unseen)
	}
	if stat.Low != nil && stat.Mean > 0 && !metric.Is(metrics.Peak) {
		lastDigit := math.Pow(10, math.Floor(math.Log10(stat.Mean))-2)
		if stat.Mean >= 1000 && metric.Unit != metrics.Millis {
			lastDigit = 1
		}
		if reach := math.Round(max(*stat.High-stat.Mean, stat.Mean-*stat.Low) / lastDigit); reach > 0 {
			margin = "±" + WithUnit(reach*lastDigit, metric.Unit, 2)
		}
	}
	return value, margin
}

// BurstSpacing returns the seconds or writes for each burst, to two digits and on the safe side.
func BurstSpacing(b *results.Bound) float64 {
	lastDigit := math.Pow(10, math.Floor(math.Log10(1/b.Bursts))-1)
	return math.Floor(1/b.Bursts/lastDigit) * lastDigit
}

// boundText writes "<1/40s" or "<1/4.2k wr".
func boundText(b *results.Bound) string {
	each := BurstSpacing(b)
	if b.Per == "second" {
		return "<1/" + Significant(each, 2) + "s"
	}
	prefix := ""
	if each >= 1000 {
		each, prefix = humanize.ComputeSI(each)
	}
	return "<1/" + Significant(each, 2) + prefix + " wr"
}

// ShareOf writes a percentage.
func ShareOf(part, whole int64) string {
	return WithUnit(float64(part)/float64(max(whole, 1)), metrics.Ratio, 3)
}
