package advise

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/lab/results"
	"example.com/cachelab/strategies"
)

// A candidate is a valid strategy, with how it has done so far.
type candidate struct {
	*experiment.Strategy
	// table is as experiment.Brief writes it, and uses lists its mechanisms.
	table *schema.Node
	uses  []string
	// places orders equals: as the registry lists their mechanisms, but plain cache-aside first.
	places []int
	// size counts the mechanisms that plain cache-aside lacks, and tweaks the keys that aren't as in plain.
	size, tweaks int
	outcomes     map[results.Stage]*outcome
	explored     map[explore.Property]explore.Verdict

	// promising means that it is a starting point, or got nearer to some expectation than its parent.
	promising bool
	// widened counts the kinds of neighbour that have been tried.
	widened int
}

func (c *candidate) name() string { return strings.Join(c.uses, "+") }

func (c *candidate) includes(d *candidate) bool {
	return !slices.ContainsFunc(d.uses, func(name string) bool { return name != plainPolicy && !slices.Contains(c.uses, name) })
}

const plainPolicy = "write-then-delete"

// settings lists the table's keys, all but `use`.
func (c *candidate) settings() []schema.Member { return experiment.Pairs(c.table)[1:] }

// toml writes the candidate as a [[strategy]] table.
func toml(name string, table *schema.Node) string {
	text := fmt.Sprintf("[[strategy]]\nname = %s\n", schema.NewString(name, schema.Pos{}))
	for _, m := range experiment.Pairs(table) {
		keys := strings.Split(m.Key, ".")
		for i, key := range keys {
			keys[i] = schema.QuoteKey(key)
		}
		text += fmt.Sprintf("%s = %s\n", strings.Join(keys, "."), m.Node)
	}
	return text
}

// A move is one change to a strategy: it brings a mechanism in, sets a key, or both.
type move struct {
	mechanism string
	// key is the mechanism's, or the strategy's if there is none. Its value is in TOML.
	key, value string
}

func text(s string) *schema.Node { return schema.NewString(s, schema.Pos{}) }

func ttlMove(ttl time.Duration) move {
	return move{key: "ttl", value: text(schema.FormatDuration(ttl)).String()}
}

// keeping returns the candidate's table with only some of its mechanisms, and more by name.
func (c *candidate) keeping(keep func(name string) bool, more ...string) *schema.Node {
	use := &schema.Node{Kind: schema.List}
	for _, name := range append(slices.DeleteFunc(slices.Clone(c.uses), func(name string) bool { return !keep(name) }), more...) {
		use.Items = append(use.Items, text(name))
	}
	table := c.table.With("use", use)
	table.Members = slices.DeleteFunc(table.Members, func(m schema.Member) bool { return slices.Contains(c.uses, m.Key) && !keep(m.Key) })
	return table
}

// after returns the table that a move leads to. A mechanism takes the place of one with its role.
func (c *candidate) after(m move, registry strategies.Registry) *schema.Node {
	table := c.table
	if added, ok := registry.Find(m.mechanism); ok && !slices.Contains(c.uses, added.Name) {
		table = c.keeping(func(name string) bool {
			present, _ := registry.Find(name)
			return added.Role == "" || present.Role != added.Role
		}, added.Name)
	}
	switch value := schema.ParseValue(m.value, schema.Pos{}); {
	case m.key == "":
		return table
	case m.mechanism == "":
		return table.With(m.key, value)
	default:
		return table.With(m.mechanism, table.Get(m.mechanism).With(m.key, value))
	}
}

// simpler returns the tables that lack one of the candidate's mechanisms or settings.
func (c *candidate) simpler(plain *candidate) (tables []*schema.Node) {
	for _, name := range c.uses {
		tables = append(tables, c.keeping(func(other string) bool { return other != name }))
	}
	lacking := func(table *schema.Node, i int) *schema.Node {
		return &schema.Node{Members: slices.Delete(slices.Clone(table.Members), i, i+1)}
	}
	for i, m := range c.table.Members {
		switch {
		case m.Key == "use":
		case m.Key == "ttl":
			tables = append(tables, c.table.With("ttl", plain.table.Get("ttl")))
		case m.Kind != schema.Table:
			tables = append(tables, lacking(c.table, i))
		}
		for j := range m.Members {
			tables = append(tables, c.table.With(m.Key, lacking(m.Node, j)))
		}
	}
	return tables
}

// The factor by which a number is tried higher and lower.
const (
	parameterStep = 4
	ttlStep       = 2
)

// tunings returns the moves that change one key of the candidate, as the mechanisms' settings declare them.
func (c *candidate) tunings() (moves []move) {
	for _, u := range c.Uses {
		for _, f := range schema.FieldsOf(u.Settings) {
			for _, value := range f.Alternatives(parameterStep) {
				moves = append(moves, move{u.Name, f.Key, value.String()})
			}
		}
	}
	if c.TTL > 0 {
		moves = append(moves, ttlMove(c.TTL*ttlStep), ttlMove(c.TTL/ttlStep))
	}
	return moves
}

// additions returns the moves that bring in one mechanism: as it comes, and with each limit that is off by default.
func additions(registry strategies.Registry) (moves []move) {
	for _, m := range registry {
		if m.Design != nil {
			continue
		}
		moves = append(moves, move{mechanism: m.Name})
		for _, f := range schema.FieldsOf(m.New(experiment.DefaultSetup())) {
			for _, value := range f.Alternatives(parameterStep) {
				if f.Dormant() {
					moves = append(moves, move{m.Name, f.Key, value.String()})
				}
			}
		}
	}
	return moves
}
