package explore

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/strategies"
)

// A Scene is some requests for one row. Each may come at any time, or never.
type Scene struct {
	Readers int   `json:"readers"`
	Writers int   `json:"writers"`
	Place   Place `json:"place"`
	Start   Start `json:"start"`
	Write   Write `json:"write"`
}

// Place is where the requests run. Unless they share one instance, consumers and jobs have another.
type Place string

// The places.
const (
	Apart  Place = "apart"
	Shared Place = "shared"
	ByRole Place = "by-role" // the readers on one instance, and the writers on another
)

// Places lists them all.
var Places = []Place{Apart, Shared, ByRole}

// Start is what the caches hold at first.
type Start string

// The starts.
const (
	Empty  Start = "empty"
	Cached Start = "cached"
	Due    Start = "due" // cached, and old enough to be refreshed
)

// Starts lists them all.
var Starts = []Start{Empty, Cached, Due}

// Write is what the writers do.
type Write string

// The writes. Before an insert the row is absent, and whoever comes after one updates it.
const (
	Update Write = "update"
	Insert Write = "insert"
	Delete Write = "delete"
)

// Writes lists them all.
var Writes = []Write{Update, Insert, Delete}

// MostRequests bounds the readers of a scene, and its writers.
const MostRequests = 16

// FirstScene is the first of the default scenes.
var FirstScene = Scene{Readers: 2, Writers: 2, Place: Apart, Start: Empty, Write: Update}

var row = strategies.Key{ID: 1}

// defaultScenes returns the scenes in which the strategy has something to do.
func defaultScenes(strategy *strategies.Strategy, writes []Write) []Scene {
	shared, threeReaders, due, byRole, inserted := FirstScene, FirstScene, FirstScene, FirstScene, FirstScene
	shared.Place, threeReaders.Readers, threeReaders.Writers, due.Start, byRole.Place, inserted.Write = Shared, 3, 1, Due, ByRole, Insert
	scenes := []Scene{FirstScene, shared, threeReaders}

	small, _ := strategy.OnOneRow(1)
	stack := small.Stack(0)
	if len(stack.Due) > 0 || stack.Local != nil && stack.Local.Refreshes {
		scenes = append(scenes, due)
	}
	// In the others, no reader meets a local copy that another instance's write has outdated.
	if len(stack.Listen)+len(stack.Holds) > 0 {
		scenes = append(scenes, byRole)
	}
	if slices.Contains(writes, Insert) || slices.ContainsFunc(strategy.Layers(), func(u strategies.Use) bool {
		return u.Layer == strategies.LayerFilter || u.Layer == strategies.LayerNull
	}) {
		scenes = append(scenes, inserted)
	}
	if deleted := FirstScene; slices.Contains(writes, Delete) {
		deleted.Write = Delete
		scenes = append(scenes, deleted)
	}
	return scenes
}

// smallestFirst puts ahead of the scenes those with fewer requests. Nearly every race
// needs only two or three, and once it is found the large scenes have less to decide.
func smallestFirst(scenes []Scene, wanted bool) (all []Scene) {
	for _, size := range [][2]int{{1, 1}, {2, 1}, {1, 2}} {
		for _, s := range scenes {
			s.Readers, s.Writers = min(s.Readers, size[0]), min(s.Writers, size[1])
			if wanted && !slices.Contains(all, s) && !slices.Contains(scenes, s) {
				all = append(all, s)
			}
		}
	}
	return append(all, scenes...)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (s Scene) String() string {
	words := []string{
		map[Start]string{Empty: "an empty cache", Cached: "the row cached", Due: "the row cached and due"}[s.Start],
		count(s.Readers, "reader") + " and " + count(s.Writers, "writer"),
		map[Place]string{Apart: "each on its own instance", Shared: "on one instance", ByRole: "on an instance for each role"}[s.Place],
	}
	words[1] += map[Write]string{Update: " (updates)", Insert: " (an insert, then updates)", Delete: " (deletes)"}[s.Write]
	return strings.Join(words, ", ")
}
