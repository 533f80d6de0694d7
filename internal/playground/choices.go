package playground

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"example.com/cachelab/internal/web"
)

// choices reads a form, and holds each value to what was offered.
type choices struct {
	form url.Values
	err  error
}

// all takes the values of a name out of the form.
func (c *choices) all(name string, offered []string) (chosen []string) {
	for _, value := range c.form[name] {
		if !slices.Contains(offered, value) {
			c.err = cmp.Or(c.err, refuse(http.StatusBadRequest, "%.80q is not offered for %s", value, name))
		} else if !slices.Contains(chosen, value) {
			chosen = append(chosen, value)
		}
	}
	delete(c.form, name)
	return chosen
}

// one returns nothing if the form has nothing, or a blank, of that name.
func (c *choices) one(name string, offered []string) string {
	return cmp.Or(c.all(name, append(slices.Clip(offered), ""))...)
}

func (c *choices) position(s web.Slider) int {
	positions := make([]string, len(s.Stops))
	for i := range positions {
		positions[i] = strconv.Itoa(i)
	}
	if i := slices.Index(positions, c.one(s.Name, positions)); i >= 0 {
		return i
	}
	return s.At
}

// finish fails if anything was not offered, or is left over.
func (c *choices) finish() error {
	if left := slices.Sorted(maps.Keys(c.form)); c.err == nil && len(left) > 0 {
		return refuse(http.StatusBadRequest, "this form has no control called %.80q", left[0])
	}
	return c.err
}

// The reader never sees the file or the flags that a form turns into.
var places = regexp.MustCompile(`(?m)^(--\S+ [^:]*|\S+:\d+): (strategy\.use: )?`)

func withoutPlaces(err error) string { return places.ReplaceAllString(err.Error(), "") }
