package schema

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A scale reads and writes one kind of quantity.
type scale[T int64 | float64] struct {
	parse  func(*Node) (T, error)
	format func(T) *Node
	// most is the upper bound of keys that declare none.
	most T
}

var (
	reals = scale[float64]{parseNumber, func(x float64) *Node {
		return &Node{Kind: Number, Text: strconv.FormatFloat(x, 'f', -1, 64)}
	}, 1e15}
	wholes = scale[int64]{parseWhole, func(n int64) *Node {
		if n < 10_000 {
			return &Node{Kind: Number, Text: strconv.FormatInt(n, 10), whole: true}
		}
		return &Node{Kind: Number, Text: strings.ReplaceAll(humanize.Comma(n), ",", "_"), whole: true}
	}, 1e15}
	durations = scale[int64]{parseDuration, func(n int64) *Node {
		return &Node{Kind: String, Text: FormatDuration(time.Duration(n))}
	}, int64(365 * 24 * time.Hour)}
	sizes      = scale[int64]{parseSize, formatSize, 1 << 50}
	bandwidths = scale[float64]{parseBandwidth, formatBandwidth, 1e15}
)

func expected(what string, n *Node) error {
	return fmt.Errorf("expected %s, not %s", what, shorten(n.String()))
}

func parseNumber(n *Node) (float64, error) {
	if n.Kind != Number {
		return 0, expected("a number without quotes", n)
	}
	if whole, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
		return float64(whole), nil
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, expected("a finite number", n)
	}
	return x, nil
}

// toWhole saturates, so that a huge value is refused by its bound.
func toWhole(x float64) int64 { return int64(max(-1<<62, min(x, 1<<62))) }

func parseWhole(n *Node) (int64, error) {
	x, err := parseNumber(n)
	if err == nil && x != math.Trunc(x) {
		err = expected("a whole number", n)
	}
	return toWhole(x), err
}

func parseDuration(n *Node) (int64, error) {
	text := strings.ToLower(strings.TrimSpace(n.Text))
	if _, err := parseNumber(&Node{Kind: Number, Text: text}); err == nil {
		return 0, fmt.Errorf("%s has no unit; write \"%[2]ss\" or \"%[2]sms\"", n, text)
	}
	d, err := time.ParseDuration(spaceBesideUnit.ReplaceAllString(text, "$1$2"))
	if err != nil || n.Kind != String {
		return 0, expected(`a duration in ns, us, ms, s, m or h, such as "30s"`, n)
	}
	return int64(d), nil
}

var (
	spaceBesideUnit = regexp.MustCompile(`[\s\pZ]+(\pL)|(\pL)[\s\pZ]+`)
	zeroTail        = regexp.MustCompile(`(h)0m0s$|(m)0s$`)
	quantity        = regexp.MustCompile(`^\s*(-?[0-9._]+(?:[eE][-+]?[0-9]+)?)[\s\pZ]*([kKmMgGtT]?)(\S*)\s*$`)
)

// FormatDuration writes a duration as briefly as it can be read back.
func FormatDuration(d time.Duration) string {
	return strings.Replace(zeroTail.ReplaceAllString(d.String(), "$1$2"), "µ", "u", 1)
}

var prefixes = []string{"", "K", "M", "G", "T"}

// parseQuantity splits "1.5 MB" into the number times its prefix, and "B".
func parseQuantity(n *Node, step float64) (value float64, unit string, err error) {
	parts := quantity.FindStringSubmatch(n.Text)
	if parts == nil || n.Kind != String {
		return 0, "", errors.ErrUnsupported
	}
	value, err = strconv.ParseFloat(strings.ReplaceAll(parts[1], "_", ""), 64)
	for _, prefix := range prefixes {
		if strings.EqualFold(prefix, parts[2]) {
			break
		}
		value *= step
	}
	return value, parts[3], err
}

func formatQuantity(value, step float64, unit string) *Node {
	i := 0
	for ; i < len(prefixes)-1 && value >= step && math.Mod(value, step) == 0; i++ {
		value /= step
	}
	return &Node{Kind: String, Text: reals.format(value).Text + prefixes[i] + unit}
}

// As in redis.conf, a KB is 1,024 bytes.
func parseSize(n *Node) (int64, error) {
	if n.Kind == Number {
		return parseWhole(n)
	}
	bytes, unit, err := parseQuantity(n, 1024)
	if err != nil || !strings.EqualFold(unit, "B") && !strings.EqualFold(unit, "iB") {
		return 0, expected(`a size in B, KB, MB or GB, such as "64MB"`, n)
	}
	return toWhole(math.Round(bytes)), nil
}

func formatSize(bytes int64) *Node { return formatQuantity(float64(bytes), 1024, "B") }

func parseBandwidth(n *Node) (float64, error) {
	bits, unit, err := parseQuantity(n, 1000)
	if err != nil || unit != "bps" && unit != "bit/s" && unit != "b/s" {
		return 0, expected(`bits a second, such as "10Gbps" or "100Mbps"`, n)
	}
	return bits, nil
}

func formatBandwidth(bits float64) *Node { return formatQuantity(bits, 1000, "bps") }
