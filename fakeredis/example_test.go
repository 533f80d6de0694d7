package fakeredis_test

import (
	"fmt"
	"log"
	"time"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/sim"
	"example.com/cachelab/strategies"
)

// unwatched is an Observer that lets every command through.
type unwatched struct{}

func (unwatched) MaySend() error                    { return nil }
func (unwatched) CommandEnded(time.Duration, error) {}
func (unwatched) Overflowed()                       {}

// Each command takes a round trip of simulated time, and an entry lasts for its TTL.
func Example() {
	const rows, seed = 100, 1
	k, config := sim.New(), fakeredis.Config{Shards: 1, Network: sim.Latency{Fixed: time.Millisecond}, Eviction: "allkeys-lru"}
	server := fakeredis.New(k, config, rows, seed)
	k.Go(func(p *sim.Proc) {
		client, key := server.NewClient(p, unwatched{}), strategies.Key{ID: 7}
		_, _ = client.Put(key, strategies.Put{Entry: strategies.Entry{Has: true, Version: 1}, TTL: time.Second})
		for range 2 {
			entry, _ := client.Get(key)
			fmt.Println("at", k.Now(), "cached:", entry.Has)
			_ = p.Sleep(time.Second)
		}
	})
	if err := k.Run(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// at 4ms cached: true
	// at 1.006s cached: false
}
