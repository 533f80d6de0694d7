// Package catalog gathers the declarations of everything that has a name, for
// `list`, `show` and the reference pages.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/metrics"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/internal/world"
	"example.com/cachelab/strategies"
	"example.com/cachelab/workloads"
)

// A Topic is one kind of thing.
type Topic struct {
	Name    string
	Entries []Entry
}

// An Entry is one thing.
type Entry struct {
	Name, Summary string
	Paragraphs    []string
	Keys          []Key
}

// A Key is a setting, with its default as TOML if it has one.
type Key struct {
	Name, Default, Help string
}

func keysOf(prefix string, fields schema.Fields) (keys []Key) {
	for _, f := range fields {
		key := Key{Name: schema.Join(prefix, f.Key), Help: f.Help()}
		if n := f.Node(); n != nil && n.String() != `""` && !strings.Contains(key.Help, "; by default") {
			key.Default = n.String() // otherwise it depends on other keys, and the help says how
		}
		if words := f.Words(); len(words) > 1 || len(words) == 1 && key.Default != `"`+words[0]+`"` {
			key.Help += ` ("` + strings.Join(words, `", "`) + `")`
		}
		keys = append(keys, key)
	}
	return keys
}

// Topics returns everything that `list` shows.
func Topics(registry strategies.Registry) []Topic {
	return []Topic{Experiments(), Mechanisms(registry), Workloads(), Events(), Metrics()}
}

// Experiments describes the built-ins.
func Experiments() Topic {
	topic := Topic{Name: "experiments"}
	for _, name := range experiments.Names() {
		text, _ := experiments.Text(name)
		title := schema.Parse(name, text, new(schema.Problems)).Get("title")
		topic.Entries = append(topic.Entries, Entry{Name: name, Summary: title.Text})
	}
	return topic
}

// Mechanisms describes a registry.
func Mechanisms(registry strategies.Registry) Topic {
	topic := Topic{Name: "mechanisms"}
	for _, m := range registry {
		entry := Entry{Name: m.Name, Summary: m.Summary, Paragraphs: []string{m.Help}}
		if m.Design == nil {
			entry.Keys = keysOf(m.Name, schema.FieldsOf(m.New(experiment.DefaultSetup())))
		} else {
			entry.Paragraphs = append(entry.Paragraphs, describe(m.Design))
		}
		if m.Role != "" {
			entry.Paragraphs = append(entry.Paragraphs, fmt.Sprintf("It is a %s, of which a strategy can have only one.", m.Role))
		}
		topic.Entries = append(topic.Entries, entry)
	}
	return topic
}

func describe(d *strategies.Design) string {
	var names, settings []string
	for _, use := range d.Uses {
		names = append(names, use.Name)
		for _, key := range slices.Sorted(maps.Keys(use.Set)) {
			settings = append(settings, fmt.Sprintf(", %s.%s = %s", use.Name, key, use.Set[key]))
		}
	}
	return fmt.Sprintf("It stands for %s, with ttl = %s%s.", strings.Join(names, " + "), schema.FormatDuration(d.TTL), strings.Join(settings, ""))
}

// Workloads describes the kinds of workload.
func Workloads() Topic {
	topic := Topic{Name: "workloads"}
	for _, k := range workloads.Kinds() {
		topic.Entries = append(topic.Entries, Entry{Name: k.Name, Summary: k.Summary, Keys: keysOf("", schema.FieldsOf(k.New()))})
	}
	return topic
}

// Events describes the kinds of event.
func Events() Topic {
	topic := Topic{Name: "events"}
	for _, k := range world.EventKinds() {
		topic.Entries = append(topic.Entries, Entry{Name: k.Name, Summary: k.Summary, Keys: keysOf("", schema.FieldsOf(k.New()))})
	}
	return topic
}

// Metrics describes the metrics.
func Metrics() Topic {
	topic := Topic{Name: "metrics"}
	for _, m := range metrics.Catalog {
		facts := []string{m.Group, string(m.Unit), cmp.Or(only(m.Is(metrics.Peak), "worst seed"), "mean over seeds")}
		for _, fact := range []string{only(m.Is(metrics.PerWindow), "on the timeline"), only(!m.Is(metrics.Shared), "per workload")} {
			if fact != "" {
				facts = append(facts, fact)
			}
		}
		topic.Entries = append(topic.Entries, Entry{Name: m.Name, Summary: m.Help, Paragraphs: []string{strings.Join(facts, "; ")}})
	}
	return topic
}

func only(when bool, text string) string {
	if when {
		return text
	}
	return ""
}

// Tables describes the experiment file's tables.
func Tables() Topic {
	topic := Topic{Name: "tables"}
	for _, t := range experiment.Tables() {
		topic.Entries = append(topic.Entries, Entry{Name: t.Heading, Keys: keysOf("", t.Fields)})
	}
	return topic
}
