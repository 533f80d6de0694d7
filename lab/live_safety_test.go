package lab

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/cachelab/internal/redistest"
)

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	if _, refused := errors.AsType[InputError](err); !refused || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a refusal with %q", err, text)
	}
}

// midway does something once, while the first cell runs.
func midway(do func()) LiveOptions {
	once := sync.OnceFunc(do)
	return LiveOptions{Progress: func(done float64) {
		if done > 0 {
			once()
		}
	}}
}

// The ACL rule that docs/live.md gives, less INFO.
const confined = "user lab on >secret ~cachelab:* &cachelab:* +@all -@dangerous"

func TestAConfinedUserCanFlushAndForeignKeysStay(t *testing.T) {
	t.Parallel()
	const scene = `
duration = "400ms"
seeds = 1
app.timeout = "never"
data.rows = 5000
workload = [{ kind = "mass-expiry", rate = 1000, skew = 0, writes = 0.02 }]
event = [{ kind = "flush", at = "200ms" }, { kind = "failover", at = "390ms" }]
[[strategy]]
name = "all"
use = ["lease", "cuckoo", "tombstone", "local-cache"]
local-cache.invalidation = "tracking"
`
	server := redisServer(t, confined)
	foreign := []string{"user:1", "cachelab", "cachelab:another-run:1:row:1"}
	for _, key := range foreign {
		server.Do("SET", key, "theirs")
	}
	server.Do("CONFIG", "RESETSTAT")
	for _, to := range []RedisOptions{{URL: server.URL}, {URL: strings.Replace(server.URL, "//", "//lab@", 1), Password: "secret"}} {
		o := tryLive(t, to, scene, "all").atLeast("notices", 1)
		if hits := o.detail.Timelines[0].Column("hit_ratio"); hits[3] > 0.2 {
			t.Errorf("the hit ratio by 100 ms is %v", hits)
		}
		if denied := to.Password != ""; denied != (o.Live.Info == nil) || !denied && o.Live.Info["keyspace_hits"] == 0 {
			t.Errorf("as %q, INFO gives %v", to.URL, o.Live.Info)
		}
	}
	if sent := regexp.MustCompile(`cmdstat_(flush|keys|scan|config\|set|function|hotkeys)\S*`).FindString(server.Client.Info(t.Context(), "commandstats").Val()); sent != "" {
		t.Errorf("the run sent %s", sent)
	}
	for _, key := range foreign {
		if value, ttl := server.Client.Get(t.Context(), key).Val(), server.Client.TTL(t.Context(), key).Val(); value != "theirs" || ttl != -1 {
			t.Errorf("%s holds %q, for %v", key, value, ttl)
		}
	}
	if left := server.Client.DBSize(t.Context()).Val(); left != int64(len(foreign)) {
		t.Errorf("%d keys are left", left)
	}
}

func TestKeysHaveThePrefixTheirSizeAndAnEndAndGoWhenInterrupted(t *testing.T) {
	t.Parallel()
	server := redisServer(t)
	redis, err := Connect(t.Context(), RedisOptions{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = redis.Close() }()
	ctx, interrupt := context.WithCancel(t.Context())
	e := parseLive(t, liveScene, "lock+bloom+local-cache", "duration=20s", "workload.writes=0", "strategy.ttl=never", "strategy.lock.atomic=false")
	_, err = e.RunLive(ctx, redis, midway(func() {
		defer interrupt()
		keys := server.Client.Keys(ctx, "*").Val()
		for _, name := range append(keys, server.Client.PubSubChannels(ctx, "*").Val()...) {
			if !strings.HasPrefix(name, redis.Prefix()) || !strings.HasPrefix(name, "cachelab:") {
				t.Errorf("%s is outside %s", name, redis.Prefix())
			}
		}
		rows := 0
		for _, key := range keys {
			if ttl := server.Client.PTTL(ctx, key).Val(); ttl == -1 || ttl > 10*time.Minute+20*time.Second {
				t.Errorf("%s lasts %v", key, ttl)
			}
			if strings.Contains(key, ":row:") && server.Client.StrLen(ctx, key).Val() == 500 {
				rows++
			}
		}
		if rows != 200 {
			t.Errorf("%d of %d keys are rows of 500 bytes", rows, len(keys))
		}
	}))
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	holdsNothing(t, server)
}

func TestTheFootprintIsNotUnderstated(t *testing.T) {
	skipIfShort(t)
	server := redisServer(t)
	used := func() float64 {
		bytes, _ := strconv.ParseFloat(server.Client.InfoMap(t.Context(), "memory").Item("Memory", "used_memory"), 64)
		return bytes
	}
	for size, rows := range map[string]int{"10B": 40_000, "1025B": 20_000, "70KB": 500} {
		scene := fmt.Sprintf("duration = \"200ms\"\nseeds = 1\ndata = { rows = %d, value_size = %q }\nworkload = [{ kind = \"mass-expiry\" }]", rows, size)
		var taken, told float64
		before := used()
		options := midway(func() { taken = used() - before })
		options.Say = func(text string) {
			bytes, _ := humanize.ParseBytes(regexp.MustCompile(`[\d.]+ .iB`).FindString(text))
			told = float64(bytes)
		}
		if _, err := runLive(t, parseLive(t, scene, ""), RedisOptions{URL: server.URL + fixedPool}, options); err != nil || told < taken || told > 2.5*taken {
			t.Errorf("values of %s took %.0f bytes, and the estimate was %.0f: %v", size, taken, told, err)
		}
	}
}

func TestWhatAServerCannotDoOrHoldIsRefusedBeforeTheRun(t *testing.T) {
	t.Parallel()
	server := redisServer(t, "maxmemory 20mb", "maxclients 200",
		"user noscripts on >p ~* &* +@all -@scripting", "user nochannels on >p ~* resetchannels +@all", "user elsewhere on >p ~app:* &* +@all")
	as := func(user string) RedisOptions {
		return RedisOptions{URL: strings.Replace(server.URL, "//", "//"+user+":p@", 1) + fixedPool}
	}
	for _, c := range []struct {
		to                  RedisOptions
		strategy, set, want string
	}{
		{as("noscripts"), "lease", "seeds=1", "can't do Lua scripts"},
		{as("noscripts"), "version-guard", "seeds=1", "can't do Lua scripts"},
		{as("nochannels"), "local-cache", "seeds=1", "can't do pub/sub"},
		{as("elsewhere"), "ttl-only", "seeds=1", "can't do GET, SET, DEL and UNLINK under cachelab:"},
		{RedisOptions{URL: Embedded, Functions: true}, "lease", "seeds=1", "can't do functions"},
		{RedisOptions{URL: Embedded, HotKeys: true}, "lease", "seeds=1", "can't do HOTKEYS"},
		{RedisOptions{URL: server.URL + fixedPool}, "lease", "data.value_size=40KB", "could evict other keys"},
		{RedisOptions{URL: server.URL + fixedPool}, "lease", "data.rows=2 data.value_size=1MB", "could evict other keys"}, // for the replies on their way
		{RedisOptions{URL: server.URL + fixedPool}, "local-cache", "app.instances=80", "of the server's connections"},
	} {
		_, err := runLive(t, parseLive(t, liveScene, c.strategy, strings.Fields(c.set)...), c.to, midway(func() { t.Error("it ran") }))
		wantRefusal(t, err, c.want)
	}
	_, err := runLive(t, parseLive(t, liveScene+"[sweep]\n\"redis.max_keys\" = [10, 20]", ""), RedisOptions{URL: Embedded}, LiveOptions{})
	wantRefusal(t, err, "can't sweep `redis.max_keys`")

	tryLive(t, as("noscripts"), liveScene, "write-then-delete+singleflight").atLeast("rebuilds", 1)
	tryLive(t, RedisOptions{URL: server.URL, Crowd: true}, liveScene, "lease", "data.value_size=40KB").atLeast("rebuilds", 1)
	holdsNothing(t, server)
}

func TestAServerThatComesBackIsHeardAgain(t *testing.T) {
	t.Parallel()
	server := redisServer(t)
	r, err := runLive(t, parseLive(t, liveScene, "lease+local-cache", "duration=1s", "strategy.local-cache.invalidation=tracking"), RedisOptions{URL: server.URL}, midway(func() {
		server.Kill()
		server.Restart()
		redistest.Await(t, "every instance listens again", func() bool {
			return strings.Count(server.Client.ClientList(t.Context()).Val(), " sub=1 ") == 4
		})
	}))
	if err != nil {
		t.Fatal(err)
	}
	outcome{&r.Rows[0], nil, t, "restarted"}.atLeast("notices", 1)
	if r.Rows[0].Live.Info != nil {
		t.Errorf("counters from either side of a restart give %v", r.Rows[0].Live.Info)
	}
	holdsNothing(t, server)
}

func TestACutSubscriptionIsTrouble(t *testing.T) {
	t.Parallel()
	server := redisServer(t)
	r, err := runLive(t, parseLive(t, liveScene, "local-cache"), RedisOptions{URL: server.URL}, midway(func() {
		server.Do("CLIENT", "KILL", "TYPE", "pubsub")
		redistest.Await(t, "every instance listens again", func() bool {
			return strings.Count(server.Client.ClientList(t.Context()).Val(), " sub=1 ") == 4
		})
	}))
	if err != nil || !strings.Contains(fmt.Sprint(r.Rows[0].Live.Troubles), "a subscription was cut") {
		t.Error(err, r)
	}
}

func TestHotKeysAreTheServersAndNameNoForeignKey(t *testing.T) {
	t.Parallel()
	server := redisServer(t)
	e, to := parseLive(t, liveScene, "write-then-delete"), RedisOptions{URL: server.URL, HotKeys: true}
	r, err := runLive(t, e, to, midway(func() {
		for range 500 {
			server.Do("SET", "private", "theirs")
		}
	}))
	if known, _ := server.Do("COMMAND", "INFO", "HOTKEYS").Slice(); known[0] == nil {
		wantRefusal(t, err, "can't do HOTKEYS")
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if listed := fmt.Sprint(r.Rows[0].Live.HotKeys); strings.Contains(listed, "private") || !strings.Contains(listed, "(not this run's)") || !strings.Contains(listed, "{row:") {
		t.Error(listed)
	}
	server.Do("HOTKEYS", "START", "METRICS", "1", "CPU")
	_, err = runLive(t, e, to, LiveOptions{})
	wantRefusal(t, err, "somebody else is using it")
}
