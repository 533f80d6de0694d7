package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/cachelab/sim"
)

// This file turns a value in a file into a field's, and back.

func (f Field) set(n *Node) error {
	if f.value.Kind() == reflect.Map {
		return f.setEach(n)
	}
	word := f.tag.Get("zero")
	if word != "" && n.Kind == String && strings.EqualFold(n.Text, word) {
		f.value.SetZero()
		return nil
	}
	target := f.value
	if target.Kind() == reflect.Pointer {
		target = reflect.New(target.Type().Elem()).Elem()
	}
	err := f.parseInto(target, n)
	switch {
	case err != nil && word != "":
		return fmt.Errorf("%w; it can also be %q", err, word)
	case err == nil && f.value.Kind() == reflect.Pointer:
		f.value.Set(target.Addr())
	}
	return err
}

// A map's keys are fixed by its defaults, and its tags apply to each value.
func (f Field) members() (members Fields) {
	for _, key := range f.value.MapKeys() {
		value := reflect.New(f.value.Type().Elem()).Elem()
		value.Set(f.value.MapIndex(key))
		members = append(members, Field{key.String(), f.tag, value})
	}
	slices.SortFunc(members, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	return members
}

func (f Field) setEach(table *Node) error {
	members := f.members()
	if table.Kind != Table {
		return expected("a table with keys from "+strings.Join(members.Keys(), ", "), table)
	}
	for _, m := range table.Members {
		i := slices.Index(members.Keys(), strings.ToLower(m.Key))
		if i < 0 {
			return fmt.Errorf("unknown key %q; %s", m.Key, Suggest(m.Key, members.Keys()))
		}
		if err := members[i].set(m.Node); err != nil {
			return fmt.Errorf("%s: %w", m.Key, err)
		}
		f.value.SetMapIndex(reflect.ValueOf(members[i].Key), members[i].value)
	}
	return nil
}

var (
	durationType = reflect.TypeFor[time.Duration]()
	latencyType  = reflect.TypeFor[sim.Latency]()
	textsType    = reflect.TypeFor[[]string]()
)

func (f Field) wholeScale(v reflect.Value) scale[int64] {
	switch {
	case v.Type() == durationType:
		return durations
	case f.tag.Get("unit") == "bytes":
		return sizes
	}
	return wholes
}

func (f Field) realScale() scale[float64] {
	if f.tag.Get("unit") == "bits/s" {
		return bandwidths
	}
	return reals
}

// parseInto leaves v alone if it fails, so that the default causes no further problems.
func (f Field) parseInto(v reflect.Value, n *Node) error {
	switch {
	case v.Type() == latencyType:
		latency, err := parseLatency(n)
		return assign(v, latency, err)
	case v.CanInt():
		whole, err := f.wholeScale(v).read(n, f.tag)
		return assign(v, whole, err)
	case v.CanFloat():
		x, err := f.realScale().read(n, f.tag)
		return assign(v, x, err)
	case v.Kind() == reflect.String && n.Kind == Number && f.tag.Get("unit") == "column":
		return assign(v, n.Text, nil)
	case v.Kind() == reflect.String:
		text, err := parseText(n, strings.Fields(f.tag.Get("oneof")))
		return assign(v, text, err)
	case v.Type() == textsType:
		texts, err := parseTexts(n)
		return assign(v, texts, err)
	case v.Kind() == reflect.Bool && n.Kind != Bool:
		return expected("true or false", n)
	case v.Kind() == reflect.Bool:
		return assign(v, n.Text == "true", nil)
	}
	return fmt.Errorf("a parameter can't have the Go type %s", v.Type())
}

func assign[T any](v reflect.Value, value T, err error) error {
	if err == nil {
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
	}
	return err
}

// read parses a value and holds it to the bounds in the tag.
func (s scale[T]) read(n *Node, tag reflect.StructTag) (T, error) {
	bound := func(name string, unset T) T {
		text := tag.Get(name)
		if text == "" {
			return unset
		}
		limit, err := s.parse(&Node{Kind: s.format(0).Kind, Text: text})
		if err != nil {
			panic(fmt.Sprintf("bad %s in the tag `%s`: %v", name, tag, err))
		}
		return limit
	}
	value, err := s.parse(n)
	switch least, most := bound("min", 0), bound("max", s.most); {
	case err != nil:
	case value < least:
		err = fmt.Errorf("%s is too low: the least is %s", n, s.format(least))
	case value <= bound("above", least-1) && tag.Get("above") != "":
		err = fmt.Errorf("%s is too low: it must be above %s", n, tag.Get("above"))
	case value > most:
		err = fmt.Errorf("%s is too high: the limit is %s", n, s.format(most))
	}
	return value, err
}

func parseText(n *Node, words []string) (string, error) {
	switch {
	case n.Kind != String:
		return "", expected("text in quotes", n)
	case strings.ContainsFunc(n.Text, unicode.IsControl):
		return "", expected(`one line of text (in "double quotes", write \ as \\)`, n)
	case len(words) == 0:
		return n.Text, nil
	}
	if word := strings.ToLower(strings.TrimSpace(n.Text)); slices.Contains(words, word) {
		return word, nil
	}
	return "", fmt.Errorf("unknown value %s; %s", shorten(n.String()), Suggest(n.Text, words))
}

// parseTexts takes one text for a list of one, as --set writes it.
func parseTexts(n *Node) (texts []string, err error) {
	items := n.Items
	if n.Kind != List {
		items = []*Node{n}
	}
	texts = make([]string, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		texts[i], err = parseText(items[i], nil)
	}
	return texts, err
}

// Node returns the field's value, or nil if it is an unset pointer.
func (f Field) Node() *Node {
	if f.value.Kind() == reflect.Map {
		return f.members().Encode()
	}
	if word := f.tag.Get("zero"); word != "" && f.value.IsZero() {
		return &Node{Kind: String, Text: word}
	}
	switch v := reflect.Indirect(f.value); {
	case !v.IsValid():
		return nil
	case v.Type() == latencyType:
		latency, _ := reflect.TypeAssert[sim.Latency](v)
		return formatLatency(latency)
	case v.CanInt():
		return f.wholeScale(v).format(v.Int())
	case v.CanFloat():
		return f.realScale().format(v.Float())
	case v.Type() == textsType:
		list := &Node{Kind: List}
		for _, text := range v.Seq2() {
			list.Items = append(list.Items, &Node{Kind: String, Text: text.String()})
		}
		return list
	case v.Kind() == reflect.Bool:
		return &Node{Kind: Bool, Text: fmt.Sprint(v.Bool())}
	default:
		return &Node{Kind: String, Text: v.String()}
	}
}
