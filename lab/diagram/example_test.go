package diagram_test

import (
	"fmt"

	"example.com/cachelab/lab/diagram"
)

func ExampleDiagram_Mermaid() {
	d := diagram.Diagram{
		Title:      "A hit",
		Actors:     []diagram.Actor{{Name: "Reader"}, {Name: "Redis"}},
		Steps:      []diagram.Step{{From: 0, To: 1, Text: "GET row:1", Reply: "v1"}},
		Conclusion: "The database was not asked.",
	}
	fmt.Print(d.Mermaid())
	// Output:
	// sequenceDiagram
	//     participant a0 as Reader
	//     participant a1 as Redis
	//     Note over a0,a1: A hit
	//     a0->>a1: 1. GET row:1 → v1
	//     Note over a0,a1: The database was not asked.
}
