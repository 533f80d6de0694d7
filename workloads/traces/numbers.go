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
	return !startsWithDigit(cell) && slices.Contains([]string{"", "-", "null", "na", "nan", "n/a", `\n`}, strings.ToLower(string(cell)))
}

var (
	byCommas  = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	byPoints  = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	spacing   = regexp.MustCompile(`[\s\pZ'’]`)

	errEitherWay = errors.New("its separator may group thousands or begin a fraction; write numbers without groups, and with a decimal point")
)

// plainNumber takes out the marks between thousands, and makes a decimal comma a point.
// In "1,500" and "1.500" it takes the mark for a decimal one, and says that it can't be sure.
func plainNumber(cell []byte) (text string, sure bool) {
	switch text = spacing.ReplaceAllString(string(cell), ""); {
	case eitherWay.MatchString(text):
		return strings.Replace(text, ",", ".", 1), false
	case byCommas.MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	case byPoints.MatchString(text):
		text = strings.ReplaceAll(text, ".", "")
	}
	return strings.Replace(text, ",", ".", 1), true
}

// readWhole reads a count. Having no fraction, "1,024" and "1.024" can only be grouped; but "1.000" may be 1.
func readWhole(cell []byte) (int64, error) {
	if n, ok := digits(cell); ok {
		return n, nil
	}
	text, sure := plainNumber(cell)
	if !sure && bytes.HasSuffix(cell, []byte(".000")) {
		return 0, errEitherWay
	} else if !sure {
		text = strings.Replace(text, ".", "", 1)
	}
	x, err := strconv.ParseFloat(text, 64)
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
