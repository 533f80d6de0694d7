package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/catalog"
	"example.com/cachelab/internal/report"
	"example.com/cachelab/internal/schema"
)

var topicNames = []string{"experiments", "mechanisms", "workloads", "events", "metrics"}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "list [" + strings.Join(topicNames, "|") + "]",
		Short:     "List what exists",
		Example:   "  cachelab list\n  cachelab list mechanisms",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: topicNames,
		RunE: func(_ *cobra.Command, args []string) error {
			var sections []string
			for _, topic := range catalog.Topics(a.registry) {
				var rows [][2]string
				for _, e := range topic.Entries {
					rows = append(rows, [2]string{e.Name, e.Summary})
				}
				if len(args) == 0 {
					sections = append(sections, topic.Name+"\n"+twoColumns("  ", rows))
				} else if args[0] == topic.Name {
					sections = append(sections, twoColumns("", rows))
				}
			}
			if len(sections) == 0 {
				return fmt.Errorf("there is no list of %q; %s", args[0], schema.Suggest(args[0], topicNames))
			}
			return a.print(strings.Join(sections, "\n"))
		},
	}
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show [KIND] NAME",
		Short: "Print a built-in experiment, or explain a mechanism, workload, event or metric",
		Example: `  cachelab show consistency > my.toml
  cachelab show lease
  cachelab show stale_ratio
  cachelab show workload hot-key      where two things share a name`,
		Args: cobra.RangeArgs(1, 2),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return entryNames(catalog.Topics(a.registry)), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			topics, name := catalog.Topics(a.registry), args[len(args)-1]
			if len(args) == 2 {
				topics = slices.DeleteFunc(topics, func(t catalog.Topic) bool { return t.Name != args[0] && t.Name != args[0]+"s" })
			}
			if len(topics) == 0 {
				return fmt.Errorf("%q is not a kind of thing; %s", args[0], schema.Suggest(args[0], topicNames))
			}
			for _, topic := range topics {
				if i := slices.IndexFunc(topic.Entries, func(e catalog.Entry) bool { return e.Name == name }); i >= 0 {
					return a.print(explain(topic, topic.Entries[i]))
				}
			}
			return fmt.Errorf("nothing is called %q; %s", name, schema.Suggest(name, entryNames(topics)))
		},
	}
}

func entryNames(topics []catalog.Topic) (names []string) {
	for _, topic := range topics {
		for _, e := range topic.Entries {
			names = append(names, e.Name)
		}
	}
	return names
}

func explain(topic catalog.Topic, e catalog.Entry) string {
	if text, ok := experiments.Text(e.Name); ok && topic.Name == "experiments" {
		return string(text)
	}
	paragraphs := slices.Concat([]string{e.Name + ": " + e.Summary}, e.Paragraphs)
	text := strings.Join(report.Wrap(strings.Join(paragraphs, "\n\n"), report.Width), "\n") + "\n"
	var rows [][2]string
	for _, key := range e.Keys {
		rows = append(rows, [2]string{strings.TrimSuffix(key.Name+" = "+key.Default, " = "), key.Help})
	}
	if len(rows) > 0 {
		text += "\n" + twoColumns("  ", rows)
	}
	return text
}
