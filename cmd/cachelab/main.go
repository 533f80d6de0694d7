// Command cachelab compares Redis caching strategies in a simulator.
package main

import "example.com/cachelab/cli"

func main() { cli.Main() }
