// Package schema reads TOML into structs whose tags declare each key's range
// and help, reports every mistake with its line, and writes the structs back.
//
// go-toml checks the syntax. Its decoder can't do the rest: it stops at the
// first error, reads 5 as five nanoseconds, and lets `Rate` override `rate`.
package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Kind is a kind of TOML value.
type Kind uint8

// The kinds.
const (
	Table Kind = iota
	List
	String
	Number
	Bool
	Date
)

// A Pos is where a value was written: a file and line, or a command-line flag.
type Pos struct {
	Source string
	Line   int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.Source
	}
	return fmt.Sprintf("%s:%d", p.Source, p.Line)
}

// A Node is a TOML value. Nodes are shared, so edits make copies.
type Node struct {
	Kind    Kind
	Pos     Pos
	Text    string // a string's contents, or another scalar as it was written
	Items   []*Node
	Members []Member
	// whole marks the value of a key that takes no fractions.
	whole bool
}

// A Member is a key of a table, with its value.
type Member struct {
	Key string
	*Node
}

// NewString returns a string value.
func NewString(text string, pos Pos) *Node { return &Node{Kind: String, Text: text, Pos: pos} }

func (n *Node) index(key string) int {
	return slices.IndexFunc(n.Members, func(m Member) bool { return strings.EqualFold(m.Key, key) })
}

// Get returns a table's value for a key in any letter case, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := n.index(key); i >= 0 {
		return n.Members[i].Node
	}
	return nil
}

// With returns a copy of the table in which the key has the value.
func (n *Node) With(key string, value *Node) *Node {
	table := Node{Pos: value.Pos}
	if n != nil {
		table = *n
	}
	table.Members = slices.Clone(table.Members)
	if i := table.index(key); i >= 0 {
		table.Members[i].Node = value
	} else {
		table.Members = append(table.Members, Member{key, value})
	}
	return &table
}

// PosOf returns where a key was written, or else where its table was.
func (n *Node) PosOf(key string) Pos {
	if value := n.Get(key); value != nil {
		return value.Pos
	}
	return n.Pos
}

// String returns the value as inline TOML.
func (n *Node) String() string {
	var parts []string
	switch n.Kind {
	case String:
		return quote(n.Text)
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Table:
		for _, m := range n.Members {
			parts = append(parts, QuoteKey(m.Key)+" = "+m.String())
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	default:
		return n.Text
	}
}

var (
	bareKey    = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	mustEscape = regexp.MustCompile(`["\\\x00-\x1f\x7f-\x9f]`)
)

// QuoteKey returns a key as TOML needs it written.
func QuoteKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return quote(key)
}

func quote(text string) string {
	return `"` + mustEscape.ReplaceAllStringFunc(text, func(c string) string {
		if c == `"` || c == `\` {
			return `\` + c
		}
		return fmt.Sprintf(`\u%04X`, []rune(c)[0])
	}) + `"`
}
