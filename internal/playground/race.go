package playground

import (
	"context"
	"html/template"
	"net/http"
	"slices"

	"example.com/cachelab/internal/web"
	"example.com/cachelab/lab"
)

// Past this a verdict is unknown.
const mostSearchMemory = 256 << 20

func faults() (names []string) {
	for _, f := range lab.Faults() {
		names = append(names, string(f))
	}
	return names
}

func (s *site) racePage(w http.ResponseWriter, r *http.Request) error {
	if r.URL.RawQuery == "" {
		http.Redirect(w, r, "/race?use=write-then-delete", http.StatusFound)
		return nil
	}
	return writePage(w, web.Page{Title: "Races", Script: script}, "race", struct {
		Shelves shelves
		Faults  []string
	}{s.raceShelves(), faults()})
}

// A guarantee is the verdict on one property, with the race that breaks it.
type guarantee struct {
	Property lab.Property
	Verdict  lab.Guarantee
	Picture  template.HTML
	Token    string
	Open     bool
}

func (s *site) race(ctx context.Context, c *choices) (answer, error) {
	table, options := s.raceShelves().strategy(c), lab.ExploreOptions{Timeout: longestSearch, MaxMemory: mostSearchMemory}
	for _, name := range c.all("fault", faults()) {
		options.Faults = append(options.Faults, lab.Fault(name))
	}
	if err := c.finish(); err != nil {
		return answer{}, err
	} else if table == nil {
		return problem("tick some mechanisms")
	}
	picked := lab.Options{Strategies: []string{table.Get("name").Text}, Mechanisms: s.extra}
	for _, mechanism := range table.Members {
		for _, m := range mechanism.Members {
			picked.Set = append(picked.Set, "strategy."+mechanism.Key+"."+m.Key+"="+m.String())
		}
	}
	e, err := lab.Strategies(ctx, picked)
	if err != nil {
		return answer{}, err
	}
	found, err := e.Explore(ctx, options)
	if err != nil {
		return answer{}, err
	}
	row := found.Rows[0]
	var all []guarantee
	for _, p := range lab.Properties() {
		g := guarantee{Property: p, Verdict: row.Verdicts[p]}
		if v := row.Violations[p]; v != nil {
			g.Picture, g.Token = template.HTML(v.Diagram.SVG()), v.Token // which has escaped its text
			g.Open = !slices.ContainsFunc(all, func(earlier guarantee) bool { return earlier.Open })
		}
		all = append(all, g)
	}
	html, err := web.Render(templates, "guarantees", struct {
		lab.ExploreRow
		Guarantees []guarantee
	}{row, all})
	return answer{HTML: html}, err
}
