package explore

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

type (
	stack = strategies.Stack
	step  = strategies.Step
)

type installer func(*stack)

func (install installer) Install(s *stack) { install(s) }

// own returns a user's mechanism called "own", which goes around a lease.
func own(install installer) strategies.Mechanism {
	return strategies.Mechanism{Name: "own", Layer: strategies.LayerCoalesce, New: func(strategies.Setup) strategies.Settings {
		return &struct{ installer }{install}
	}}
}

func lockThat(release func(c *strategies.Call, key strategies.Key, token strategies.Token)) installer {
	return func(s *stack) {
		miss := s.Miss
		s.Miss = func(c *strategies.Call) error {
			key, token := c.Key.In(strategies.SpaceLock), c.NewToken()
			if c.NoFill = true; !first(c.Cache.Lock(key, token, time.Second)) {
				return miss(c)
			}
			c.NoFill = false
			defer release(c, key, token)
			return miss(c)
		}
	}
}

func first[T any](value T, _ error) T { return value }

func TestPlantedBugsAreCaught(t *testing.T) {
	for name, c := range map[string]struct {
		with       string
		sound, bug installer
		fault      Fault
		property   Property
		conclusion string
	}{
		"a fill that ignores the token": {
			with: "lease+", property: Converges, conclusion: "Reader stored v1 after Writer's delete",
			sound: func(*stack) {},
			bug:   func(s *stack) { s.Shape = append(s.Shape, func(c *strategies.Call) { c.Put.IfToken = 0 }) },
		},
		"a delete that leaves the token": {
			with: "lease+", property: Converges, conclusion: "Writer never invalidated this key",
			sound: func(*stack) {},
			bug: func(s *stack) {
				invalidate := s.Invalidate
				s.Invalidate = func(c *strategies.Call) error {
					if !first(c.Cache.Get(c.Key)).Has {
						return nil
					}
					return invalidate(c)
				}
			},
		},
		"a lock released without checking its owner": {
			fault: LockExpiry, property: OwnerRelease, conclusion: "Reader 1 removed lock:row:1, which another held",
			sound: lockThat(func(c *strategies.Call, key strategies.Key, token strategies.Token) { c.Cache.Release(key, token) }),
			bug: lockThat(func(c *strategies.Call, key strategies.Key, _ strategies.Token) {
				_, _ = c.Cache.Drop(key, strategies.Drop{})
			}),
		},
		"a cache in memory that declares nothing, and that other instances' writes miss": {
			with: "lease+", property: Converges, conclusion: "when all is quiet",
			sound: func(*stack) {},
			bug: func(s *stack) {
				kept, read := strategies.NewMemory(s, map[int64]strategies.Entry{}), s.Read
				s.Read = func(c *strategies.Call) (err error) {
					if c.Answer = (*kept.Use(c))[c.Key.ID]; !c.Answer.Has {
						err = read(c)
						(*kept.Use(c))[c.Key.ID] = c.Answer
					}
					return err
				}
			},
		},
		"a value that is kept in a closure": {
			with: "lease+", property: Converges, conclusion: "when all is quiet",
			sound: func(*stack) {},
			bug: func(s *stack) {
				kept, read := strategies.NewMemory[step](s, nil), s.Read
				s.Read = func(c *strategies.Call) error {
					if serve := *kept.Use(c); serve != nil {
						return serve(c)
					}
					err := read(c)
					answer := c.Answer
					*kept.Use(c) = func(c *strategies.Call) error { c.Answer = answer; return nil }
					return err
				}
			},
		},
		"a delete that is skipped once in a hundred times": {
			with: "lease+", property: Converges, conclusion: "Writer never invalidated this key",
			sound: func(*stack) {},
			bug: func(s *stack) {
				invalidate := s.Invalidate
				s.Invalidate = func(c *strategies.Call) error {
					if c.Choose(100) == 37 {
						return nil
					}
					return invalidate(c)
				}
			},
		},
		"a fill that gives up its token after a slow load": {
			with: "lease+", property: Converges, conclusion: "Reader stored v1 after Writer's delete",
			sound: func(*stack) {},
			bug: func(s *stack) {
				s.Shape = append(s.Shape, func(c *strategies.Call) {
					if c.Put.Entry.LoadTime > time.Millisecond {
						c.Put.IfToken = 0
					}
				})
			},
		},
		"a delete that only the first instance sends": {
			with: "lease+", property: Converges, conclusion: "never invalidated this key",
			sound: func(*stack) {},
			bug: func(s *stack) {
				if s.Instance > 0 {
					s.Invalidate = func(*strategies.Call) error { return nil }
				}
			},
		},
	} {
		ask := func(install installer) *Answer {
			q := question(t, c.with+"own", own(install))
			q.Faults, q.Properties, q.Scenes = faults(c.fault), []Property{c.property}, slices.Concat(scene(2, 0, Apart), scene(1, 2, Apart))
			return answer(t, q)
		}
		if a := ask(c.sound); a.Verdicts[c.property] != Holds {
			t.Errorf("without %s: %v", name, a.Verdicts)
		}
		if v := ask(c.bug).Violations[c.property]; v == nil {
			t.Errorf("%s was missed", name)
		} else if !strings.Contains(v.Diagram.Conclusion, c.conclusion) {
			t.Errorf("%s: want %q in\n%s", name, c.conclusion, v.Diagram.Text())
		}
	}
}

func beforeLoad(do step) installer {
	return func(s *stack) {
		load := s.Load
		s.Load = func(c *strategies.Call) error { return errors.Join(do(c), load(c)) }
	}
}

func TestWhatCannotBeSearchedInFullIsUnknown(t *testing.T) {
	for reason, install := range map[string]installer{
		"never comes":     beforeLoad(func(c *strategies.Call) error { return c.Await(c.NewSignal()) }),
		"reads the clock": beforeLoad(func(c *strategies.Call) error { c.NoFill = c.Now() > time.Minute; return nil }),
		"chooses among":   beforeLoad(func(c *strategies.Call) error { c.Choose(1 << 40); return nil }),
		"more than 400": beforeLoad(func(c *strategies.Call) error {
			for c.Sleep(time.Second) == nil {
				c.Facts |= strategies.Waited
			}
			return nil
		}),
		"never quiet": func(s *stack) {
			flag := strategies.NewMemory(s, false)
			s.Jobs = append(s.Jobs, strategies.Job{Every: time.Second, Step: func(c *strategies.Call) error {
				*flag.Use(c) = !*flag.Use(c)
				return nil
			}})
		},
	} {
		q := question(t, "lease+own", own(install))
		q.Scenes = scene(1, 1, Apart)
		if a := answer(t, q); a.Verdicts[Converges] != Unknown || !strings.Contains(a.CutShort, reason) {
			t.Errorf("want unknown, and %q: got %v, and %q", reason, a.Verdicts, a.CutShort)
		}
	}
}

func TestAMechanismThatBreaksTheRulesIsAnError(t *testing.T) {
	usual := patience
	defer func() { patience = usual }()
	calls, blocked := 0, make(chan struct{})
	defer close(blocked)
	for want, install := range map[string]installer{
		"panic: oops": beforeLoad(func(*strategies.Call) error { panic("oops") }),
		"same thing twice": beforeLoad(func(c *strategies.Call) error {
			calls++
			return c.Sleep(time.Duration(calls))
		}),
		"in strategies.NewMemory": func(s *stack) {
			loading, load, invalidate := false, s.Load, s.Invalidate
			s.Load = func(c *strategies.Call) error {
				loading = true
				defer func() { loading = false }()
				return load(c)
			}
			s.Invalidate = func(c *strategies.Call) error {
				if loading {
					return nil
				}
				return invalidate(c)
			}
		},
		"only through its ports": beforeLoad(func(*strategies.Call) error { <-blocked; return nil }),
	} {
		// On a busy machine, a short patience could cut off the others.
		if patience = usual; want == "only through its ports" {
			patience = 1
		}
		q := question(t, "lease+own", own(install))
		q.Scenes = scene(1, 1, Shared)
		_, err := Explore(t.Context(), q)
		if _, panicked := errors.AsType[*sim.PanicError](err); err == nil || !strings.Contains(err.Error(), want) || panicked != strings.HasPrefix(want, "panic") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
