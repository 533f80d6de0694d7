package traces

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A role is what a column holds.
type role int

const (
	keyRole role = iota
	timeRole
	dateRole
	opRole
	sizeRole
	countRole
	hitRole
	ttlRole
	roles
)

// headings has each role's own name, which wins but for time, and then the others that it goes by.
var headings = [roles][]string{
	keyRole:   strings.Fields("key cache_key cachekey redis_key key_name anonymized_key obj_id object_id id url uri path 键 键名 缓存键"),
	timeRole:  strings.Fields("time timestamp time_stamp ts t op_time datetime date_time epoch unix_time seconds 时间 时间戳"),
	dateRole:  strings.Fields("date 日期"),
	opRole:    strings.Fields("op operation command cmd method verb action 操作 命令"),
	sizeRole:  strings.Fields("size value_size valuesize obj_size object_size bytes 大小"),
	countRole: strings.Fields("count op_count 次数"),
	hitRole:   strings.Fields("hit hits cache_hit cache_hits cache_status 命中"),
	ttlRole:   strings.Fields("ttl"),
}

func (r role) String() string { return headings[r][0] }

var (
	betweenWords = regexp.MustCompile(`[^\pL\pN]+`)
	unitSuffix   = regexp.MustCompile(`_(s|sec|secs|seconds|ms|millis|milliseconds|us|µs|μs|micros|microseconds|ns|nanos|nanoseconds|b|bytes|utc)$`)
)

// heading gives "Time (ms)" and "time_ms" one spelling.
func heading(text string) string {
	return strings.Trim(betweenWords.ReplaceAllString(strings.ToLower(text), "_"), "_")
}

func headingsOf(cells [][]byte) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = heading(string(cell))
	}
	return names
}

// splitUnit cuts "time_ms" into "time" and "ms".
func splitUnit(heading string) (name, unit string) {
	suffix := unitSuffix.FindString(heading)
	return strings.TrimSuffix(heading, suffix), strings.TrimPrefix(suffix, "_")
}

func isKeyHeading(name string) bool { return slices.Contains(headings[keyRole], name) }

func looksLikeOperation(cell []byte) bool {
	_, known := csvActions[operationName(string(cell))]
	return known && len(cell) > 1
}

// columns has the position of each role's cell, or absent.
type columns [roles]int

const absent = -1

// findColumns matches a row's cells, as headings, to roles. It leaves absent what it can't find.
func findColumns(cells [][]byte, chosen map[string]string) (c columns, err error) {
	names := headingsOf(cells)
	for r := range roles {
		choice := chosen[r.String()]
		c[r] = absent
		if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= len(cells) {
			c[r] = number - 1
		} else if choice != "" && choice != "none" {
			c[r] = slices.Index(names, heading(choice))
		}
	}
	for r := range roles {
		if chosen[r.String()] != "" {
			continue
		}
		var found, exact []int
		for i, name := range names {
			if r == timeRole || r == sizeRole || r == ttlRole {
				name, _ = splitUnit(name)
			}
			if slices.Contains(headings[r], name) && !slices.Contains(c[:], i) {
				// Beside a timestamp, a "time" may be a latency.
				if found = append(found, i); name == r.String() && r != timeRole {
					exact = append(exact, i)
				}
			}
		}
		if len(exact) > 0 {
			found = exact
		}
		if len(found) > 0 {
			c[r] = found[0]
		}
		if len(found) > 1 && err == nil {
			err = fmt.Errorf("both %s and %s could be the %s; name one in `columns.%[3]s`", quote(cells[found[0]]), quote(cells[found[1]]), r)
		}
	}
	if c[timeRole] == absent && chosen["time"] == "" {
		c[timeRole], c[dateRole] = c[dateRole], absent
	}
	return c, err
}

// isHeader reports whether the row that the columns were found in names any of them.
func (c *columns) isHeader(cells [][]byte, chosen map[string]string) bool {
	for r, i := range c {
		if i == absent {
			continue
		}
		name, _ := splitUnit(heading(string(cells[i])))
		if _, err := strconv.Atoi(chosen[role(r).String()]); err != nil && role(r) == keyRole || len(name) > 1 && slices.Contains(headings[r], name) {
			return true
		}
	}
	return false
}

// checkChosen finds a column that the user named in vain.
func (c *columns) checkChosen(cells [][]byte, chosen map[string]string) error {
	for r := range roles {
		if choice := chosen[r.String()]; c[r] == absent && choice != "" && choice != "none" {
			return fmt.Errorf("`columns.%s` is %q, but the columns are %s", r, choice, quoteAll(cells))
		}
	}
	return nil
}

// checkUnused refuses to drop times or operations only because their heading is unfamiliar.
func (c *columns) checkUnused(header, row [][]byte, chosen map[string]string) error {
	for i, name := range headingsOf(header) {
		if _, unit := splitUnit(name); timeUnits[unit] > 0 && c[timeRole] == absent && chosen["time"] == "" && !slices.Contains(c[:], i) {
			return fmt.Errorf("the column %s may be the time; set `columns.time` to %d or \"none\"", quote(header[i]), i+1)
		}
	}
	for i, cell := range row {
		for r, looksLike := range []func([]byte) bool{timeRole: looksLikeTime, opRole: looksLikeOperation} {
			if name := role(r).String(); looksLike != nil && c[r] == absent && chosen[name] == "" && !slices.Contains(c[:], i) && looksLike(cell) {
				return fmt.Errorf("column %d holds %s, which may be the %s; set `columns.%[3]s` to %[1]d or \"none\"", i+1, quote(cell), name)
			}
		}
	}
	return nil
}
