package liveredis

import (
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2/server"
)

// withModule returns the URL of a miniredis with stand-ins for BF.* and CF.*, which no packaged
// server has. They make no errors. To test the real ones, name such a server in CACHELAB_TEST_REDIS.
func withModule(t *testing.T) string {
	e, err := startEmbedded()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	filters := map[string]map[string]int{}
	serve := func(peer *server.Peer, command string, args []string) {
		switch counts := filters[args[0]]; command[len("BF."):] {
		case "RESERVE":
			filters[args[0]] = map[string]int{}
			e.Server().Dispatch(peer, []string{"SET", args[0], "a filter"})
		case "INSERT":
			items := args[len(strings.Fields("key NOCREATE ITEMS")):]
			peer.WriteLen(len(items))
			for _, item := range items {
				counts[item]++
				peer.WriteInt(1)
			}
		case "DEL":
			counts[args[1]]--
			peer.WriteInt(1)
		default:
			peer.WriteInt(min(1, counts[args[1]]))
		}
	}
	for command := range strings.FieldsSeq("BF.RESERVE BF.INSERT BF.EXISTS CF.RESERVE CF.INSERT CF.EXISTS CF.DEL") {
		if err := e.Server().Register(command, serve); err != nil {
			t.Fatal(err)
		}
	}
	return e.url
}
