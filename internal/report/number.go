// Package report presents results: the terminal table, the result files and the charts.
package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/lab/results"
)

const noValue = "–"

// significant writes x with that many digits, but never rounds its whole part.
func significant(x float64, digits int) string {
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
	return significant(x, 3)
}

// withUnit writes a metric's value for a person. A ratio that isn't 0 or 1 never shows as one.
func withUnit(x float64, unit metrics.Unit, digits int) string {
	switch unit {
	case metrics.Ratio:
		for x < 1 && significant(100*x, digits) == "100" {
			digits++
		}
		return significant(100*x, digits) + "%"
	case metrics.Millis:
		if x >= 999.5 {
			return withUnit(x/1000, metrics.Seconds, digits)
		}
		return significant(x, digits) + "ms"
	case metrics.Seconds:
		if x >= 10*3600 {
			return significant(x/3600, digits) + "h"
		}
		return significant(x, digits) + "s"
	case metrics.Bytes:
		return strings.ReplaceAll(humanize.IBytes(uint64(x)), " ", "")
	default:
		return significant(x, digits)
	}
}

func metricNamed(name string) metrics.Metric { return metrics.Catalog[metrics.Find(name)] }

// figure returns a row's value of a metric, and the reach of its 95% interval
// if that applies and shows in the value's last digit, or else the bound on a zero.
func figure(row *results.Row, name string) (value, margin string) {
	stat, metric := row.Metrics[name], metricNamed(name)
	switch {
	case stat == nil && metric.Is(metrics.AfterEvent) && row.NeverRecovers:
		return "never", ""
	case stat == nil:
		return noValue, ""
	}
	if value = withUnit(stat.Value(metric), metric.Unit, 3); stat.AtLeast {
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
			margin = "±" + withUnit(reach*lastDigit, metric.Unit, 2)
		}
	}
	return value, margin
}

// paramText returns a swept value without quotes.
func paramText(params results.Params, key string) string {
	return strings.ReplaceAll(params.Text(key), `"`, "")
}

// pointLabel returns "a = 1, b = 2" for those keys.
func pointLabel(keys []string, params results.Params) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key + " = " + paramText(params, key)
	}
	return strings.Join(parts, ", ")
}

// strategyCount returns the number of rows at each sweep point.
func strategyCount(s *results.Summary) int { return len(s.Strategies()) }

// burstSpacing returns the seconds or writes for each burst, to two digits and on the safe side.
func burstSpacing(b *results.Bound) float64 {
	lastDigit := math.Pow(10, math.Floor(math.Log10(1/b.Bursts))-1)
	return math.Floor(1/b.Bursts/lastDigit) * lastDigit
}

// boundText writes "<1/40s" or "<1/4.2k wr".
func boundText(b *results.Bound) string {
	each := burstSpacing(b)
	if b.Per == "second" {
		return "<1/" + significant(each, 2) + "s"
	}
	prefix := ""
	if each >= 1000 {
		each, prefix = humanize.ComputeSI(each)
	}
	return "<1/" + significant(each, 2) + prefix + " wr"
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}
