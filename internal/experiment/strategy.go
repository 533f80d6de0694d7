package experiment

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// A Strategy is one [[strategy]] table.
type Strategy struct {
	Name            string        `key:"name" help:"by default the mechanisms joined by \"+\""`
	TTL             time.Duration `key:"ttl" zero:"never" min:"1ms" help:"how long a cached row lives"`
	LoadFrom        string        `key:"load_from" oneof:"replica primary" help:"where loads go, if there is a replica"`
	InvalidateLists bool          `key:"invalidate_lists" help:"false makes a write forget the list page that shows its row"`
	Uses            []strategies.Use
	*strategies.Strategy
}

const (
	defaultTTL       = 10 * time.Minute
	defaultMechanism = "write-then-delete"
)

func newStrategy(name string) *Strategy {
	return &Strategy{Name: name, TTL: defaultTTL, LoadFrom: "replica", InvalidateLists: true}
}

func (s *Strategy) setup(c *world.Config) strategies.Setup {
	return strategies.Setup{
		TTL: s.TTL, FromPrimary: s.LoadFrom == "primary", ForgetsPages: !s.InvalidateLists,
		Rows: c.Data.Rows + c.SpareRows(), GroupSize: c.Data.GroupSize, Instances: c.App.Instances, ShardBytes: c.Redis.MaxMemory / int64(c.Redis.Shards),
		Parts: namesOf(c.Data.Parts, func(p world.Part) string { return p.Name }), PartShares: c.Data.PartShares(),
	}
}

// DefaultSetup is what a mechanism is told when an experiment sets nothing.
func DefaultSetup() strategies.Setup {
	config := world.DefaultConfig()
	return newStrategy("").setup(&config)
}

// A pick is a mechanism in a strategy, before it has settings.
type pick struct {
	strategies.Use
	preset map[string]string
}

// expand replaces each design with its mechanisms. One that is also listed by itself counts once.
func (s *Strategy) expand(listed []strategies.Mechanism, registry strategies.Registry) (picks []pick) {
	for _, m := range listed {
		if m.Design == nil {
			continue
		}
		s.TTL = m.Design.TTL
		for _, preset := range m.Design.Uses {
			part, ok := registry.Find(preset.Name)
			if ok && !slices.ContainsFunc(picks, func(p pick) bool { return p.Name == part.Name }) {
				picks = append(picks, pick{strategies.Use{Mechanism: part, Within: m.Name}, preset.Set})
			}
		}
	}
	for _, m := range listed {
		if m.Design == nil && !slices.ContainsFunc(picks, func(p pick) bool { return p.Name == m.Name && p.Within != "" }) {
			picks = append(picks, pick{Mechanism: m})
		}
	}
	return picks
}

func (l *loader) readStrategy(table *schema.Node, config *world.Config, problems *schema.Problems) *Strategy {
	registry := l.options.Registry
	names, listed := readUse(table, registry, problems)
	s := newStrategy(cmp.Or(strings.Join(names, "+"), defaultMechanism))
	picks := s.expand(listed, registry)
	others := append(namesOf(picks, func(p pick) string { return p.Name }), "use")
	for _, m := range table.Members {
		name := strings.ToLower(m.Key)
		if _, exists := registry.Find(name); exists && !slices.Contains(others, name) {
			problems.Addf(m.Pos, "strategy."+m.Key, "`%s` is not in this strategy's `use`; add it there, or remove its parameters", name)
			others = append(others, name)
		}
	}
	s.fields().Decode(table, "strategy", problems, others...)

	setup := s.setup(config)
	for _, p := range picks {
		p.Settings = p.New(setup)
		fields := schema.FieldsOf(p.Settings)
		for _, key := range slices.Sorted(maps.Keys(p.preset)) {
			if err := fields.Set(key, p.preset[key]); err != nil {
				problems.Addf(table.PosOf("use"), "strategy.use", "%s: %v", p.Use, err)
			}
		}
		fields.Decode(table.Get(p.Name), "strategy."+p.Name, problems)
		s.Uses = append(s.Uses, p.Use)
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
		if name := table.Get("name"); name != nil && !strings.EqualFold(name.Text, defaultMechanism) {
			if _, ok := registry.Find(strings.ToLower(strings.TrimSpace(strings.Split(name.Text, "+")[0]))); ok {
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
