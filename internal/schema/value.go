package schema

import (
	"cmp"
	"encoding/json"
	"time"
)

// Same reports whether two values mean the same, as "1m" and "60s" do.
func Same(a, b *Node) bool { return a.Canonical() == b.Canonical() }

// Canonical returns one spelling for all the ways to write a value.
func (n *Node) Canonical() string {
	return cmp.Or(reals.rewrite(n), durations.rewrite(n), sizes.rewrite(n), bandwidths.rewrite(n), rewriteLatency(n), n.String())
}

// rewrite returns the scale's own spelling of a value, or nothing if it can't read it.
func (s scale[T]) rewrite(n *Node) string {
	value, err := s.parse(n)
	if err != nil {
		return ""
	}
	return s.format(value).String()
}

// Float returns a number's value, a duration's seconds, a size's bytes or a
// bandwidth's bits a second. It reports false for other values.
func (n *Node) Float() (float64, bool) {
	if x, err := parseNumber(n); err == nil {
		return x, true
	}
	if d, err := parseDuration(n); err == nil {
		return time.Duration(d).Seconds(), true
	}
	if bytes, err := parseSize(n); err == nil {
		return float64(bytes), true
	}
	bits, err := parseBandwidth(n)
	return bits, err == nil
}

// JSON returns a number or a boolean as such, and any other value as a string.
func (n *Node) JSON() []byte {
	if x, err := parseNumber(n); err == nil {
		return []byte(reals.format(x).Text)
	}
	if n.Kind == Bool {
		return []byte(n.Text)
	}
	text := n.Text
	if n.Kind != String {
		text = n.String()
	}
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}

// ParseSize reads a number of bytes as an experiment file would have it, for a flag.
func ParseSize(text string) (int64, error) { return parseSize(ParseValue(text, Pos{})) }
