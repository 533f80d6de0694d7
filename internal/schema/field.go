package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Field is a struct field with a `key` tag, bound to its value. Its other tags:
//
//	help             what it means
//	min, max, above  bounds, written as in a file; min is zero by default
//	oneof            the words that a string may be
//	zero             a word, such as "never", for the zero value
//	unit             "bytes", "bits/s", or "column" for a string that may be written as a number
//	follows          the key whose value it takes when it is absent
type Field struct {
	Key   string
	tag   reflect.StructTag
	value reflect.Value
}

// Fields are the keys of one table.
type Fields []Field

// FieldsOf returns the fields of the struct that target points to, with those of embedded structs.
func FieldsOf[T any](target T) Fields { return fieldsOf(reflect.ValueOf(target)) }

func fieldsOf(v reflect.Value) (fields Fields) {
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
		return nil
	}
	for i := range v.NumField() {
		if f := v.Type().Field(i); f.Anonymous {
			fields = append(fields, fieldsOf(v.Field(i))...)
		} else if key := f.Tag.Get("key"); key != "" {
			fields = append(fields, Field{key, f.Tag, v.Field(i)})
		}
	}
	return fields
}

// Keys lists the fields' keys.
func (fs Fields) Keys() []string {
	keys := make([]string, len(fs))
	for i, f := range fs {
		keys[i] = f.Key
	}
	return keys
}

// Help returns the field's explanation.
func (f Field) Help() string { return f.tag.Get("help") }

// Words returns the words that the field accepts.
func (f Field) Words() []string { return strings.Fields(f.tag.Get("oneof") + " " + f.tag.Get("zero")) }

// Decode sets the fields from a table, which may be nil. Keys that are neither
// fields nor among the others, which the caller reads, are problems.
func (fs Fields) Decode(table *Node, path string, problems *Problems, others ...string) {
	if table != nil && table.Kind != Table {
		problems.Addf(table.Pos, path, "%v", expected("a table", table))
		return
	}
	for _, f := range fs {
		if n := table.Get(f.Key); n != nil {
			if err := f.set(n); err != nil {
				problems.Addf(n.Pos, Join(path, f.Key), "%v", err)
			}
		} else if leader := f.tag.Get("follows"); leader != "" {
			f.value.Set(fs[slices.Index(fs.Keys(), leader)].value)
		}
	}
	if table == nil {
		return
	}
	known := append(fs.Keys(), others...)
	for _, m := range table.Members {
		if !slices.Contains(known, strings.ToLower(m.Key)) && !problems.Full() {
			problems.Addf(m.Pos, Join(path, m.Key), "unknown key; %s", Suggest(m.Key, known))
		}
	}
}

// Set gives a key a value that is written as on the command line.
func (fs Fields) Set(key, value string) error {
	i := slices.Index(fs.Keys(), key)
	if i < 0 {
		return fmt.Errorf("unknown key %q", key)
	}
	return fs[i].set(ParseValue(value, Pos{}))
}

// Join adds a key to a dotted path.
func Join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// Encode returns a table of the fields that have values.
func (fs Fields) Encode() *Node {
	table := new(Node)
	for _, f := range fs {
		if n := f.Node(); n != nil {
			table.Members = append(table.Members, Member{f.Key, n})
		}
	}
	return table
}
