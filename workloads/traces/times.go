package traces

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var timeUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "secs": time.Second, "seconds": time.Second,
	"ms": time.Millisecond, "millis": time.Millisecond, "milliseconds": time.Millisecond,
	"us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "micros": time.Microsecond, "microseconds": time.Microsecond,
	"ns": time.Nanosecond, "nanos": time.Nanosecond, "nanoseconds": time.Nanosecond,
}

// Parsing takes a fraction after the seconds of any of these. With no zone, a time is UTC.
var dateLayouts = func() (all []string) {
	for _, date := range []string{"2006-01-02T", "2006-1-2 ", "2006/1/2 ", "2006年1月2日 ", "02/Jan/2006:", ""} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM"} {
			for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
				if date != "" || clock != "15:04" { // alone, it could be minutes and seconds
					all = append(all, date+clock+zone)
				}
			}
		}
	}
	return append(all, compactDate, "20060102T150405Z07:00")
}()

const compactDate = "20060102150405"

// A clock reads a column of times.
type clock struct {
	// unit is that of plain numbers. If it is zero, the first decides.
	unit time.Duration
	// dates is the layout of the last date, and so probably of the next.
	dates string
	// second is the last date without its fraction, which many records share, and secondAt its time.
	second, cut []byte
	secondAt    time.Duration
}

var (
	dayOrMonthFirst = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)
	roundedTime     = regexp.MustCompile(`^\d(\.\d{0,8})?E\+(09|1\d)$`)
	epochLike       = regexp.MustCompile(`^1[4-9]\d{8}(\d{3}){0,3}([.,]\d+)?$`)
)

func looksLikeTime(cell []byte) bool {
	_, isDate := new(clock).readDate(cell)
	return isDate || epochLike.Match(cell) || dayOrMonthFirst.Match(cell) && bytes.ContainsRune(cell, ':')
}

func (c *clock) read(cell []byte, separator byte) (time.Duration, error) {
	if c.unit == 0 || c.dates != "" {
		if at, ok := c.readDate(cell); ok {
			return at, nil
		}
	}
	if c.unit == 0 {
		if err := c.chooseUnit(cell); err != nil {
			return 0, err
		}
	}
	at, err := readSpan(cell, c.unit, separator)
	if err == nil && at >= 0 {
		return at, nil
	}
	if at, ok := c.readDate(cell); ok {
		return at, nil
	}
	switch {
	case dayOrMonthFirst.Match(cell):
		return 0, errors.New("either the day or the month may be first; write dates as 2024-01-31 12:00:00")
	case err == nil || errors.Is(err, errNoSpan):
		return 0, errors.New("expected an ISO date and time, an epoch time, or the time since the start")
	}
	return 0, err
}

func (c *clock) readDate(cell []byte) (time.Duration, bool) {
	cell, fraction := c.cutFraction(cell)
	if len(cell) == 0 || !bytes.Equal(cell, c.second) {
		at, ok := c.parseDate(cell)
		if !ok {
			return 0, false
		}
		c.second, c.secondAt = append(c.second[:0], cell...), at
	}
	return c.secondAt + fraction, true
}

// cutFraction takes the fraction of a second out of a date.
func (c *clock) cutFraction(cell []byte) (rest []byte, fraction time.Duration) {
	point := bytes.IndexByte(cell, '.')
	if point < len("1:00:00") || cell[point-3] != ':' || cell[point-6] != ':' {
		return cell, 0
	}
	end := point + 1
	for place := time.Second / 10; startsWithDigit(cell[end:]); end, place = end+1, place/10 {
		fraction += place * time.Duration(cell[end]-'0')
	}
	if end == point+1 || end < len(cell) && (cell[end] == '.' || cell[end] == ',') {
		return cell, 0
	}
	c.cut = append(append(c.cut[:0], cell[:point]...), cell[end:]...)
	return c.cut, fraction
}

func (c *clock) parseDate(cell []byte) (time.Duration, bool) {
	text := strings.ToUpper(strings.Trim(string(cell), "[]"))
	at, err := time.Parse(c.dates, text)
	for i := 0; (err != nil || c.dates == "") && i < len(dateLayouts); i++ {
		if at, err = time.Parse(dateLayouts[i], text); err == nil {
			c.dates = dateLayouts[i]
		}
	}
	if at.Year() == 0 {
		at = at.AddDate(1970, 0, 0)
	}
	return time.Duration(at.UnixNano()), err == nil && at.Year() >= 1970 && at.Year() < 2200
}

// chooseUnit takes a number for seconds, unless it is an epoch time in a smaller unit.
func (c *clock) chooseUnit(cell []byte) error {
	text, _ := plainNumber(cell)
	x, _ := strconv.ParseFloat(text, 64)
	if x > 40_000 && x < 60_000 && x != math.Trunc(x) {
		return errors.New("it may be a spreadsheet's count of days; write dates as 2024-01-31 12:00:00, or set `time_unit`")
	}
	for c.unit = time.Second; x >= 1e11 && c.unit > 1; x /= 1000 {
		c.unit /= 1000
	}
	return nil
}

var errNoSpan = errors.New("expected a number, or a duration such as 30s")

// readSpan reads a number of units, or a duration with a unit of its own.
func readSpan(cell []byte, unit time.Duration, separator byte) (time.Duration, error) {
	if span, ok := readDecimal(cell, unit); ok {
		return span, nil
	}
	text, sure := plainNumber(cell)
	switch {
	case roundedTime.MatchString(text):
		return 0, errors.New("a spreadsheet has rounded it; export the column with all its digits")
	case !sure && separator != ';': // which is used because commas are decimal
		return 0, errEitherWay
	}
	if span, ok := readDecimal([]byte(text), unit); ok {
		return span, nil
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(x*float64(unit)) < float64(latest) {
		// By way of its shortest decimal, since the product would be off by hundreds of nanoseconds.
		span, _ := readDecimal(strconv.AppendFloat(nil, math.Abs(x), 'f', -1, 64), unit)
		return span * time.Duration(math.Copysign(1, x)), nil
	}
	span, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || span > latest {
		return 0, errNoSpan
	}
	return span, nil
}

// latest leaves room to add a time to a time: it is in 2116 as an epoch time.
const latest time.Duration = 1 << 62

// readDecimal is exact. A float64 can't hold the nanoseconds of an epoch time.
func readDecimal(text []byte, unit time.Duration) (time.Duration, bool) {
	var whole, fraction time.Duration
	i, most := 0, latest/unit
	for ; i < len(text) && text[i]-'0' <= 9 && whole <= latest/10; i++ {
		whole = whole*10 + time.Duration(text[i]-'0')
	}
	if i == 0 || whole >= most || i < len(text) && text[i] != '.' {
		return 0, false
	}
	for place := unit / 10; i+1 < len(text); place /= 10 {
		if i++; text[i]-'0' > 9 {
			return 0, false
		}
		fraction += place * time.Duration(text[i]-'0')
	}
	return whole*unit + fraction, true
}
