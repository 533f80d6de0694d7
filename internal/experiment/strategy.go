package experiment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// A Strategy is one [[strategy]] table.
type Strategy struct {
	Name string        `key:"name" help:"by default the mechanisms joined by \"+\""`
	TTL  time.Duration `key:"ttl" zero:"never" min:"1ms" help:"how long a cached row lives"`
	Uses []strategies.Use
	*strategies.Strategy
}

const (
	defaultTTL       = 10 * time.Minute
	defaultMechanism = "write-then-delete"
)

func setupOf(config *world.Config, ttl time.Duration) strategies.Setup {
	return strategies.Setup{TTL: ttl, Rows: config.Data.Rows, Instances: config.App.Instances}
}

// DefaultSetup is what a mechanism is told when an experiment sets nothing.
func DefaultSetup() strategies.Setup {
	config := world.DefaultConfig()
	return setupOf(&config, defaultTTL)
}

func (l *loader) readStrategy(table *schema.Node, config *world.Config, problems *schema.Problems) *Strategy {
	registry := l.options.Registry
	names, known := readUse(table, registry, problems)
	s := &Strategy{Name: cmp.Or(strings.Join(names, "+"), defaultMechanism), TTL: defaultTTL}
	others := append([]string{"use"}, names...)
	for _, m := range table.Members {
		name := strings.ToLower(m.Key)
		if _, exists := registry.Find(name); exists && !slices.Contains(names, name) {
			problems.Addf(m.Pos, "strategy."+m.Key, "`%s` is not in this strategy's `use`; add it there, or remove its parameters", name)
			others = append(others, name)
		}
	}
	s.fields().Decode(table, "strategy", problems, others...)

	setup := setupOf(config, s.TTL)
	for _, m := range known {
		use := strategies.Use{Mechanism: m, Settings: m.New(setup)}
		schema.FieldsOf(use.Settings).Decode(table.Get(m.Name), "strategy."+m.Name, problems)
		s.Uses = append(s.Uses, use)
	}
	var err error
	if s.Strategy, err = strategies.Combine(setup, s.Uses...); err != nil {
		for refusal := range strings.SplitSeq(err.Error(), "\n") {
			problems.Addf(table.PosOf("use"), "strategy.use", "%s", refusal)
		}
	}
	return s
}

// Mechanisms returns the names in `use`, joined by "+".
func (s *Strategy) Mechanisms() string {
	return strings.Join(namesOf(s.Uses, func(u strategies.Use) string { return u.Name }), "+")
}

func (s *Strategy) fields() schema.Fields { return schema.FieldsOf(s) }

// readUse returns the names in a strategy's `use`, and the mechanisms of those that exist.
func readUse(table *schema.Node, registry strategies.Registry, problems *schema.Problems) (names []string, known []strategies.Mechanism) {
	use := table.Get("use")
	if use == nil {
		use = &schema.Node{Kind: schema.List, Items: []*schema.Node{schema.NewString(defaultMechanism, table.Pos)}}
		// A strategy that is called "lease" and runs without one would mislead.
		if name := table.Get("name"); name != nil && name.Text != defaultMechanism {
			if _, ok := registry.Find(strings.Split(name.Text, "+")[0]); ok {
				problems.Addf(name.Pos, "strategy.use", "`name` is only a label; list the mechanisms as use = %s", useOf(name.Text, name.Pos))
			}
		}
	}
	if use.Kind != schema.List {
		problems.Addf(use.Pos, "strategy.use", "expected a list such as [\"write-then-delete\", \"lease\"], not %s", use)
	}
	for _, item := range use.Items {
		name := strings.ToLower(strings.TrimSpace(item.Text))
		names = append(names, name)
		if m, ok := registry.Find(name); ok {
			known = append(known, m)
		} else if strings.Contains(name, "+") {
			problems.Addf(item.Pos, "strategy.use", "list the mechanisms one by one: %s", useOf(name, item.Pos))
		} else if !problems.Full() {
			problems.Addf(item.Pos, "strategy.use", "unknown mechanism %s; %s", item, schema.Suggest(name, registry.Names()))
		}
	}
	return names, known
}

// useOf turns "a+b" into ["a", "b"].
func useOf(joined string, pos schema.Pos) *schema.Node {
	use := &schema.Node{Kind: schema.List, Pos: pos}
	for name := range strings.SplitSeq(joined, "+") {
		use.Items = append(use.Items, schema.NewString(name, pos))
	}
	return use
}

func (l *loader) withStrategyFile(root *schema.Node) *schema.Node {
	if l.options.StrategyFile == nil {
		return root
	}
	other := l.parse(*l.options.StrategyFile)
	if other == nil {
		return root
	}
	list := other.Get("strategy")
	if list == nil {
		l.problems.Addf(other.Pos, "", "there is no [[strategy]] table to take")
		return root
	}
	return root.With("strategy", list)
}

// pickStrategies keeps the strategies that the options name, and builds those that the file lacks.
func (l *loader) pickStrategies(root *schema.Node) *schema.Node {
	if len(l.options.Strategies) == 0 {
		return root
	}
	names, picked := l.draft(root).StrategyNames(), &schema.Node{Kind: schema.List}
	for _, name := range l.options.Strategies {
		pos := schema.Pos{Source: "--strategy " + name}
		_, isMechanism := l.options.Registry.Find(strings.ToLower(name))
		switch i := slices.Index(names, name); {
		case i >= 0:
			picked.Items = append(picked.Items, root.Get("strategy").Items[i])
		case isMechanism || strings.Contains(name, "+"):
			picked.Items = append(picked.Items, l.builtStrategy(root, useOf(name, pos)))
		default:
			l.problems.Addf(pos, "", "no strategy or mechanism has this name; %s", schema.Suggest(name, append(slices.Clone(names), l.options.Registry.Names()...)))
		}
	}
	if len(picked.Items) == 0 {
		return root
	}
	l.unpicked = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(l.options.Strategies, name) })
	return root.With("strategy", picked)
}

// builtStrategy has the TTL of the file's strategies if they agree on one, so that it can be compared with them.
func (l *loader) builtStrategy(root, use *schema.Node) *schema.Node {
	table := (&schema.Node{Pos: use.Pos}).With("use", use)
	others := root.Get("strategy").Items
	shared := others[0].Get("ttl")
	for _, other := range others {
		if ttl := other.Get("ttl"); ttl == nil || !schema.Same(ttl, shared) {
			return table
		}
	}
	return table.With("ttl", shared)
}
