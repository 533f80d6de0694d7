package playground

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
)

// A setting offers values for one declared key.
type setting struct {
	// Name is the control's, and Key the declaration's.
	Name, Key, Help string
	// Default is what the blank choice stands for. Preset, unless empty, is the value that it sets.
	Default, Preset string
	Values          []string
}

// A key is offered those of these that its declaration allows. None is so large as to exhaust a machine.
var ladder = strings.Fields(`true false 0 0.001 0.01 0.05 0.1 0.25 0.5 1 2 3 5 10 20 50 100 200 500 1000 2000 5000 10000 20000 100000
	0s 1ms 5ms 10ms 20ms 50ms 100ms 200ms 500ms 1s 2s 5s 10s 30s 1m 10m`)

// settingsOf spoils the fields. Where the others' default differs from theirs, it follows the experiment.
func settingsOf(owner string, fields, others schema.Fields) (settings []setting) {
	for i, f := range fields {
		s := setting{Name: owner + "." + f.Key, Key: f.Key, Help: f.Help(), Default: "auto"}
		if n, other := f.Node(), others[i].Node(); n != nil && other != nil && schema.Same(n, other) {
			s.Default = n.Text
		}
		if fields.Set(f.Key, "free text") == nil {
			continue
		}
		for _, value := range slices.Concat(f.Words(), ladder) {
			if value != s.Default && fields.Set(f.Key, value) == nil {
				s.Values = append(s.Values, value)
			}
		}
		if s.Values != nil {
			settings = append(settings, s)
		}
	}
	return settings
}

// An option is a mechanism, or a kind of failure, with its settings.
type option struct {
	Name, Summary string
	Settings      []setting
}

// table returns the settings that the form gives.
func (o option) table(c *choices) *schema.Node {
	table := new(schema.Node)
	for _, s := range o.Settings {
		if value := cmp.Or(c.one(s.Name, s.Values), s.Preset); value != "" {
			table = table.With(s.Key, schema.ParseValue(value, schema.Pos{}))
		}
	}
	return table
}

// A shelf holds mechanisms of one role, of which a strategy can have one, or else those of none.
type shelf struct {
	Title   string
	Role    strategies.Role
	Options []option
}

type shelves []shelf

func shelvesOf(registry strategies.Registry, setup strategies.Setup) (all shelves) {
	other := setup
	other.TTL, other.Rows = 2*setup.TTL+time.Hour, 2*setup.Rows
	var rest, designs []option
	for _, m := range registry {
		o := option{Name: m.Name, Summary: m.Summary}
		if m.Design != nil {
			designs = append(designs, o)
			continue
		}
		o.Settings = settingsOf(m.Name, schema.FieldsOf(m.New(setup)), schema.FieldsOf(m.New(other)))
		switch i := slices.IndexFunc(all, func(s shelf) bool { return s.Role == m.Role }); {
		case m.Role == "":
			rest = append(rest, o)
		case i < 0:
			all = append(all, shelf{"One " + string(m.Role), m.Role, []option{o}})
		default:
			all[i].Options = append(all[i].Options, o)
		}
	}
	return append(all, shelf{Title: "Any of these", Options: rest}, shelf{Title: "Whole designs", Options: designs})
}

// strategy returns the [[strategy]] table that the form describes, or nil if it has no mechanism ticked.
func (all shelves) strategy(c *choices) *schema.Node {
	var options []option
	var names []string
	for _, s := range all {
		for _, o := range s.Options {
			options, names = append(options, o), append(names, o.Name)
		}
	}
	ticked, use := c.all("use", names), &schema.Node{Kind: schema.List}
	if ticked == nil {
		return nil
	}
	table := new(schema.Node).With("use", use)
	for _, name := range ticked {
		use.Items = append(use.Items, schema.NewString(name, schema.Pos{}))
		if settings := options[slices.Index(names, name)].table(c); settings.Members != nil {
			table = table.With(name, settings)
		}
	}
	return table.With("name", schema.NewString(strings.Join(ticked, "+"), schema.Pos{}))
}

// failuresOf offers each kind of event, at tenths of the run. Unless told otherwise it lasts from the fourth to the sixth.
func failuresOf(duration time.Duration) (failures []option) {
	var tenths []string
	for i := range time.Duration(10) {
		tenths = append(tenths, schema.FormatDuration(duration*i/10))
	}
	for _, kind := range world.EventKinds() {
		o := option{kind.Name, kind.Summary, settingsOf("failure."+kind.Name, schema.FieldsOf(kind.New()), schema.FieldsOf(kind.New()))}
		for i := range o.Settings {
			switch s := &o.Settings[i]; {
			case s.Key == "at":
				s.Default, s.Preset, s.Values = tenths[4], tenths[4], tenths
			case s.Key == "until" && s.Default == "end":
				s.Default, s.Preset, s.Values = tenths[6], tenths[6], slices.Concat(tenths[1:], []string{"end"})
			case s.Key == "until":
				s.Values = tenths[1:]
			}
		}
		failures = append(failures, o)
	}
	return failures
}
