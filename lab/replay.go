package lab

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/cachelab/internal/experiment"
	"example.com/cachelab/internal/explore"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// A schedule is all that a replay needs. Its token is words between slashes, which no shell minds:
//
//	lease/2r2w/shared/evict/lease.polls=0/fresh/1.0.2
type schedule struct {
	recipe   experiment.Recipe
	scene    Scene
	faults   []Fault
	maxPause time.Duration
	property Property
	choices  []int
}

func (s schedule) token() string {
	words := []string{s.recipe.Use, fmt.Sprintf("%dr%dw", s.scene.Readers, s.scene.Writers)}
	if s.scene.Place != explore.Apart {
		words = append(words, string(s.scene.Place))
	}
	if s.scene.Start != explore.Empty {
		words = append(words, string(s.scene.Start))
	}
	if s.scene.Write != explore.Update {
		words = append(words, string(s.scene.Write))
	}
	for _, fault := range s.faults {
		words = append(words, string(fault))
	}
	if s.maxPause > 0 {
		words = append(words, schema.FormatDuration(s.maxPause))
	}
	for _, setting := range s.recipe.Set {
		key, value, _ := strings.Cut(setting, "=")
		words = append(words, key+"="+url.QueryEscape(value))
	}
	choices := make([]string, len(s.choices))
	for i, choice := range s.choices {
		choices[i] = strconv.Itoa(choice)
	}
	return strings.Join(append(words, string(s.property), strings.Join(choices, ".")), "/")
}

func parseToken(token string) (s schedule, ok bool) {
	words := strings.Split(token, "/")
	if len(words) < 4 {
		return s, false
	}
	last := len(words) - 1
	s.recipe.Use, s.property, s.scene = words[0], Property(words[last-1]), explore.FirstScene
	_, _ = fmt.Sscanf(words[1], "%dr%dw", &s.scene.Readers, &s.scene.Writers)
	for _, word := range words[2 : last-1] {
		switch {
		case slices.Contains(explore.Places, explore.Place(word)):
			s.scene.Place = explore.Place(word)
		case slices.Contains(explore.Starts, explore.Start(word)):
			s.scene.Start = explore.Start(word)
		case slices.Contains(explore.Writes, explore.Write(word)):
			s.scene.Write = explore.Write(word)
		case slices.Contains(explore.Faults, Fault(word)):
			s.faults = append(s.faults, Fault(word))
		case strings.Contains(word, "="):
			setting, _ := url.QueryUnescape(word)
			s.recipe.Set = append(s.recipe.Set, setting)
		default:
			s.maxPause, _ = time.ParseDuration(word)
		}
	}
	for word := range strings.FieldsFuncSeq(words[last], func(r rune) bool { return r == '.' }) {
		choice, _ := strconv.Atoi(word)
		s.choices = append(s.choices, choice)
	}
	return s, s.token() == token // whatever was misread is written differently
}

// A Replayed schedule broke a property again.
type Replayed struct {
	Strategy string   `json:"strategy"`
	Property Property `json:"property"`
	Violation
}

// Replay runs a Violation's schedule again, through the mechanisms as they now are, and draws it.
func Replay(ctx context.Context, token string, mechanisms ...strategies.Mechanism) (*Replayed, error) {
	s, ok := parseToken(strings.TrimSpace(token))
	asked := ExploreOptions{Scenes: []Scene{s.scene}, Properties: []Property{s.property}, MaxPause: s.maxPause}
	if !ok || asked.check() != nil {
		return nil, InputError{fmt.Errorf("%.200q is not a token that `cachelab explore` printed", token)}
	}
	options := Options{Strategies: []string{s.recipe.Use}, Mechanisms: mechanisms}
	for _, setting := range s.recipe.Set {
		options.Set = append(options.Set, "strategy."+setting)
	}
	e, err := Strategies(ctx, options)
	if err != nil {
		return nil, err
	}
	drawn, err := explore.Replay(ctx, explore.Question{
		Name: s.recipe.Use, Strategy: e.plan.Points[0].Strategies[0].Strategy, Scenes: asked.Scenes, Faults: s.faults, MaxPause: s.maxPause, Properties: asked.Properties,
	}, s.choices)
	if errors.Is(err, explore.ErrNoViolation) {
		return nil, InputError{fmt.Errorf("%w: the token is damaged, or a mechanism has changed since; explore %s again", err, s.recipe.Use)}
	} else if err != nil {
		return nil, err
	}
	return &Replayed{s.recipe.Use, s.property, Violation{s.token(), drawn}}, nil
}
