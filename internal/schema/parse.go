package schema

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads a TOML document, and returns nil if its syntax is wrong.
func Parse(source string, data []byte, problems *Problems) *Node {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil {
		err = toml.Unmarshal(data, new(map[string]any))
	}
	if err != nil {
		pos := Pos{Source: source}
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			pos.Line, _ = syntax.Position()
		}
		problems.Addf(pos, "", "not valid TOML: %s%s", strings.TrimPrefix(err.Error(), "toml: "), showLine(data, pos.Line))
		return nil
	}
	b := builder{source: source, problems: problems, members: map[memberOf]Member{}}
	for i, c := range data {
		if c == '\n' {
			b.lineEnds = append(b.lineEnds, uint32(i))
		}
	}
	return b.document(data)
}

func showLine(data []byte, line int) string {
	lines := strings.Split(string(data), "\n")
	if line < 1 || line > len(lines) || strings.TrimSpace(lines[line-1]) == "" {
		return ""
	}
	switch text := strings.TrimSpace(lines[line-1]); {
	case strings.Contains(text, "\r"):
		return "; its lines end in a lone carriage return, so save it with LF or CRLF"
	case strings.Contains(lines[line-1], "\u00a0"):
		return "; the line has a no-break space, so retype its spaces"
	}
	return ", in `" + shorten(strings.TrimSpace(lines[line-1])) + "`"
}

// ParseValue reads a value from the command line: TOML if it is that, else a string.
func ParseValue(text string, pos Pos) *Node {
	var problems Problems
	doc := Parse(pos.Source, []byte("value = "+text), &problems)
	if problems.Err() != nil || len(doc.Members) != 1 {
		return NewString(text, pos)
	}
	var place func(*Node)
	place = func(n *Node) {
		n.Pos = pos
		for _, item := range n.Items {
			place(item)
		}
		for _, m := range n.Members {
			place(m.Node)
		}
	}
	place(doc)
	return doc.Members[0].Node
}

// A builder turns go-toml's syntax tree, which it knows to be valid, into Nodes.
type builder struct {
	source   string
	lineEnds []uint32
	problems *Problems
	members  map[memberOf]Member
}

type memberOf struct {
	table     *Node
	foldedKey string
}

func (b *builder) document(data []byte) *Node {
	var parser unstable.Parser
	parser.Reset(data)
	root := &Node{Pos: Pos{Source: b.source}}
	table := root
	for parser.NextExpression() {
		switch e := parser.Expression(); e.Kind {
		case unstable.KeyValue:
			b.keyValue(table, e)
		case unstable.Table:
			table, _ = b.reach(root, e, Table)
		case unstable.ArrayTable:
			list, pos := b.reach(root, e, List)
			table = &Node{Pos: pos}
			list.Items = append(list.Items, table)
		default:
		}
	}
	return root
}

// reach follows a dotted key from a table, creating what is missing.
func (b *builder) reach(node *Node, e *unstable.Node, last Kind) (_ *Node, pos Pos) {
	for keys := e.Key(); keys.Next(); {
		if len(node.Items) > 0 {
			node = node.Items[len(node.Items)-1]
		}
		key := string(keys.Node().Data)
		pos = b.posOf(keys.Node())
		id := memberOf{node, strings.ToLower(key)}
		member, found := b.members[id]
		if found && member.Key != key {
			b.problems.Addf(pos, key, "`%s` on line %d is the same key; keep one spelling", member.Key, member.Pos.Line)
			return &Node{}, pos
		}
		if !found {
			member = Member{key, &Node{Pos: pos}}
			if keys.IsLast() {
				member.Kind = last
			}
			b.members[id], node.Members = member, append(node.Members, member)
		}
		node = member.Node
	}
	return node, pos
}

func (b *builder) posOf(n *unstable.Node) Pos {
	line, _ := slices.BinarySearch(b.lineEnds, n.Raw.Offset)
	return Pos{b.source, line + 1}
}

func (b *builder) keyValue(table *Node, e *unstable.Node) {
	node, _ := b.reach(table, e, Table)
	b.fill(node, e.Value())
}

func (b *builder) fill(node *Node, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		for pairs := value.Children(); pairs.Next(); {
			b.keyValue(node, pairs.Node())
		}
		return
	case unstable.Array:
		node.Kind = List
		for items := value.Children(); items.Next(); {
			item := &Node{Pos: node.Pos}
			if items.Node().Raw.Length > 0 {
				item.Pos = b.posOf(items.Node())
			}
			b.fill(item, items.Node())
			node.Items = append(node.Items, item)
		}
		return
	case unstable.String:
		node.Kind = String
	case unstable.Integer, unstable.Float:
		node.Kind = Number
	case unstable.Bool:
		node.Kind = Bool
	default:
		node.Kind = Date
	}
	node.Text = string(value.Data)
}
