package traces

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/cachelab/internal/schema"
)

// digits reads up to 18 digits, and nothing else.
func digits(text []byte) (n int64, ok bool) {
	for _, b := range text {
		if b-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(b-'0')
	}
	return n, len(text) > 0 && len(text) <= 18
}

// isBlank is true of the ways to write that a cell has no value.
func isBlank(cell []byte) bool {
	return !startsWithDigit(cell) && slices.Contains([]string{"", "-", "null", "na", "n/a", `\n`}, strings.ToLower(string(cell)))
}

var (
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}([,.'’_\s\pZ]\d{3})+$`)
	nonDigit = regexp.MustCompile(`\D`)
)

// readWhole reads a count. Having no fraction, "1,024" and "1.024" can only be grouped; but "1.000" may be 1.
func readWhole(cell []byte) (int64, error) {
	if n, ok := digits(cell); ok {
		return n, nil
	}
	text := string(cell)
	if grouped.MatchString(text) {
		if len(text) <= len("999.000") && strings.HasSuffix(text, ".000") {
			return 0, errors.New("its point may group thousands or begin a fraction; write the digits alone")
		}
		text = nonDigit.ReplaceAllString(text, "")
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || x < 0 || x > 1e18 || x != math.Trunc(x) {
		return 0, errors.New("expected a whole number, zero or more")
	}
	return int64(x), nil
}

func readSize(cell []byte) (int64, error) {
	if isBlank(cell) {
		return 0, nil
	}
	if last := cell[len(cell)-1]; last != 'B' && last != 'b' {
		return readWhole(cell)
	}
	size, ok := schema.NewString(string(bytes.TrimSpace(cell)), schema.Pos{}).Float()
	if !ok || size < 0 {
		return 0, errors.New("expected a number of bytes, or a size such as 1.5 KB")
	}
	return int64(size), nil
}
