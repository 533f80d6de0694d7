package cli_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"example.com/cachelab/cli"
	"example.com/cachelab/strategies"
)

type ttlCap struct {
	Most time.Duration `key:"most" min:"1ms" help:"the longest TTL"`
}

func (t *ttlCap) Install(s *strategies.Stack) {
	s.Shape = append(s.Shape, func(c *strategies.Call) { c.Put.TTL = min(c.Put.TTL, t.Most) })
}

// Every command knows a mechanism that is passed to Run or Main.
func ExampleRun() {
	mine := strategies.Mechanism{
		Name: "ttl-cap", Summary: "No entry lives long", Help: "It goes on top of any jitter.",
		Layer: strategies.LayerNull, Needs: strategies.NeedsTTL,
		New: func(strategies.Setup) strategies.Settings { return &ttlCap{Most: time.Minute} },
	}
	code := cli.Run(context.Background(), []string{"show", "ttl-cap"}, os.Stdout, os.Stderr, mine)
	fmt.Println("exit code", code)
	// Output:
	// ttl-cap: No entry lives long
	//
	// It goes on top of any jitter.
	//
	//   ttl-cap.most = "1m"  the longest TTL
	// exit code 0
}
