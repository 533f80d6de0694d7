package experiment

import (
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// ReadStrategy reads one more [[strategy]] table, which must be valid at every sweep point.
// It returns the strategy as it is at the first.
func (e *Experiment) ReadStrategy(table *schema.Node) (s *Strategy, err error) {
	problems := new(schema.Problems)
	for _, p := range slices.Backward(e.Points) {
		s = e.loader.readStrategy(table, p.Config, problems)
	}
	return s, problems.Err()
}

// Brief returns the shortest table for a strategy that still names its write policy and TTL:
// it has no name, no designs and no defaults. Equal strategies give equal tables.
func (e *Experiment) Brief(s *Strategy) *schema.Node {
	setup, uses := s.setup(e.Points[0].Config), slices.Clone(s.Uses)
	if !slices.ContainsFunc(uses, func(u strategies.Use) bool { return u.Role == strategies.RoleWritePolicy }) {
		policy, _ := e.Registry().Find(defaultMechanism)
		uses = append(uses, strategies.Use{Mechanism: policy, Settings: policy.New(setup)})
	}
	order := func(u strategies.Use) int {
		if u.Role == strategies.RoleWritePolicy {
			return -1
		}
		return slices.Index(e.Registry().Names(), u.Name)
	}
	slices.SortFunc(uses, func(a, b strategies.Use) int { return order(a) - order(b) })

	own := s.fields().Encode()
	table := new(schema.Node).With("use", useOf(strings.Join(namesOf(uses, func(u strategies.Use) string { return u.Name }), "+"), schema.Pos{}))
	table = table.With("ttl", own.Get("ttl"))
	for _, m := range changed(own, newStrategy(s.Name).fields().Encode()) {
		table = table.With(m.Key, m.Node)
	}
	for _, u := range uses {
		if members := changed(schema.FieldsOf(u.Settings).Encode(), schema.FieldsOf(u.New(setup)).Encode()); members != nil {
			table = table.With(u.Name, &schema.Node{Members: members})
		}
	}
	return table
}

func changed(table, defaults *schema.Node) (members []schema.Member) {
	for _, m := range table.Members {
		if usual := defaults.Get(m.Key); usual == nil || !schema.Same(m.Node, usual) {
			members = append(members, m)
		}
	}
	return members
}

// Pairs lists a table's values under dotted keys.
func Pairs(table *schema.Node) []schema.Member {
	return flatten(table, "", func(string) bool { return false })
}
