package experiment

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/workloads"
)

// A section is a table of an experiment file, bound to where its values go.
type section struct {
	key    string
	fields schema.Fields
}

func (p *Point) topLevel() schema.Fields {
	return append(schema.FieldsOf(&p.header), schema.FieldsOf(&p.Config.Timing)...)
}

func (p *Point) sections() []section {
	c := p.Config
	return []section{
		{"data", schema.FieldsOf(&c.Data)},
		{"app", schema.FieldsOf(&c.App)},
		{"redis", schema.FieldsOf(&c.Redis)},
		{"db", schema.FieldsOf(&c.DB)},
		{"queue", schema.FieldsOf(&c.Queue)},
	}
}

var sublists = map[string][]string{"data": {"part"}}

var lists = []string{"workload", "event", "strategy"}

// readPoint reads and checks the file at the i-th combination of swept values.
func (l *loader) readPoint(root *schema.Node, axes []Axis, i, cells int) *Point {
	root, values := applyPoint(root, axes, i)
	p := l.read(root, l.problems, true)
	p.Values = values
	l.checkPoint(p, cells)
	return p
}

func applyPoint(root *schema.Node, axes []Axis, i int) (_ *schema.Node, values []*schema.Node) {
	values = make([]*schema.Node, len(axes))
	for a, axis := range slices.Backward(axes) {
		values[a], i = axis.Values[i%len(axis.Values)], i/len(axis.Values)
	}
	for a, axis := range axes {
		root = axis.apply(root, values[a])
	}
	return root, values
}

// draft reads the file as well as it can, to learn its shape. Mistakes wait for readPoint.
func (l *loader) draft(root *schema.Node) *Point { return l.read(root, new(schema.Problems), false) }

// read is in the order in which defaults depend on each other.
func (l *loader) read(root *schema.Node, problems *schema.Problems, withTraces bool) *Point {
	config := world.DefaultConfig()
	p := &Point{Config: &config, header: l.defaultHeader(), root: root}
	others := append([]string{"sweep", "expect"}, lists...)
	for _, s := range p.sections() {
		s.fields.Decode(root.Get(s.key), s.key, problems, sublists[s.key]...)
		others = append(others, s.key)
	}
	p.topLevel().Decode(root, "", problems, others...)

	readParts(root.Get("data"), &config.Data, problems)
	config.Workloads = readWorkloads(root.Get("workload"), &config, problems)
	if withTraces {
		l.attachTraces(p)
	}
	config.Events = readEvents(root.Get("event"), &config, problems)
	for _, table := range root.Get("strategy").Items {
		p.Strategies = append(p.Strategies, l.readStrategy(table, &config, problems))
	}
	return p
}

// readKind returns the position among names of a table's kind, or -1.
func readKind(table *schema.Node, list string, names []string, problems *schema.Problems) int {
	kind := table.Get("kind")
	if kind == nil {
		problems.Addf(table.Pos, list, "`kind` is missing; choose from %s", strings.Join(names, ", "))
		return -1
	}
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(kind.Text)))
	if i < 0 {
		problems.Addf(kind.Pos, list+".kind", "unknown kind %s; %s", kind, schema.Suggest(kind.Text, names))
	}
	return i
}

func namesOf[T any](list []T, name func(T) string) []string {
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = name(item)
	}
	return names
}

// freeName returns the kind, or "kind-2" and so on if that is taken.
func freeName(kind string, taken []string) string {
	name := kind
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", kind, n)
	}
	return name
}

func readWorkloads(list *schema.Node, config *world.Config, problems *schema.Problems) (read []world.Workload) {
	kinds := workloads.Kinds()
	names := namesOf(kinds, func(k workloads.Kind) string { return k.Name })
	var taken []string
	for _, table := range list.Items {
		i := 0
		if table.Get("kind") != nil {
			i = readKind(table, "workload", names, problems)
		}
		w := world.Workload{Kind: kinds[max(i, 0)], Settings: kinds[max(i, 0)].New()}
		w.Base().Name = freeName(w.Kind.Name, taken)
		if i >= 0 {
			readWorkload(table, w.Settings, config, problems)
		}
		read, taken = append(read, w), append(taken, w.Base().Name)
	}
	return read
}

func readWorkload(table *schema.Node, settings workloads.Settings, config *world.Config, problems *schema.Problems) {
	fields := schema.FieldsOf(settings)
	fields.Decode(table, "workload", problems, "kind")
	if zipf, ok := settings.(*workloads.Zipf); ok && zipf.ApplyPreset() {
		fields.Decode(table, "workload", problems, "kind") // again, so that the file's own keys win
	}
	if synthetic, ok := settings.(workloads.Synthetic); ok && synthetic.Timing().Clients > 0 {
		if table.Get("rate") == nil {
			settings.Base().Rate = 0
		}
		// As if one request in ten went to the database.
		synthetic.Timing().RoundTrip = 2*config.Redis.Network.Average() + config.Redis.Service + config.DB.Query.Average()/10
	}
}

// Part names are keys in split.ttl, and an item's place must fit the judge's numbering.
const maxParts = 16

var partName = regexp.MustCompile(`^[\pL\pN_-]+$`)

func newPart() *world.Part { return &world.Part{Size: 1 << 10} }

func readParts(table *schema.Node, data *world.Data, problems *schema.Problems) {
	list := table.Get("part")
	if list == nil {
		return
	}
	if list.Kind != schema.List || len(list.Items) > maxParts {
		problems.Addf(list.Pos, "data.part", "expected up to %d tables, each headed [[data.part]]", maxParts)
		return
	}
	var sum int64
	for _, entry := range list.Items {
		part := newPart()
		schema.FieldsOf(part).Decode(entry, "data.part", problems)
		if !partName.MatchString(part.Name) || part.Name != strings.ToLower(part.Name) || part.Name == "all" || data.PartNumber(part.Name) > 0 {
			problems.Addf(entry.PosOf("name"), "data.part.name", "each part needs a `name` of its own, in lower-case letters, digits, - and _")
		}
		data.Parts, sum = append(data.Parts, *part), sum+part.Size
	}
	if size := table.Get("value_size"); size != nil && sum > 0 && data.ValueSize != sum {
		problems.Addf(size.Pos, "data.value_size", "a row is as big as its parts together; leave `value_size` out")
	}
	data.ValueSize = cmp.Or(sum, data.ValueSize)
}

func readEvents(list *schema.Node, config *world.Config, problems *schema.Problems) (read []world.Event) {
	kinds := world.EventKinds()
	names := namesOf(kinds, func(k world.EventKind) string { return k.Name })
	var taken []string
	for _, table := range list.Items {
		i := readKind(table, "event", names, problems)
		e := world.Event{Kind: kinds[max(i, 0)], EventSettings: kinds[max(i, 0)].New()}
		e.Base().Name, e.Base().At = freeName(e.Kind.Name, taken), config.Duration/2
		if i >= 0 {
			schema.FieldsOf(e.EventSettings).Decode(table, "event", problems, "kind")
		}
		read, taken = append(read, e), append(taken, e.Base().Name)
	}
	return read
}
