// Package liveredis puts a real Redis behind the cache port, through go-redis.
//
// The server may hold other people's data. So every key and channel is under a
// prefix of the run's own, every key has a TTL, and none is found by searching.
package liveredis

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Options say how to reach a server, and what may be done to it.
type Options struct {
	// URL is Embedded, or in one of go-redis's forms.
	URL string
	// The passwords serve where the URL has none.
	Password, SentinelPassword string
	// TLS gives the roots and the client's certificate for rediss://.
	TLS *tls.Config
	// Functions loads the scripts as a library of functions, and HotKeys starts the server's HOTKEYS.
	Functions, HotKeys bool
	// PlainFilters leaves BF.* and CF.* unused.
	PlainFilters bool
	// Crowd lifts the limit of Fits.
	Crowd bool
}

// A Refusal is something that was asked for and can't be done, as opposed to a server that failed.
type Refusal struct{ error }

// A Server is a connection to one Redis, whether it stands alone, has Sentinels or is a cluster.
type Server struct {
	// Name is the product and its version; Topology is "standalone", "sentinel", "cluster" or "embedded".
	Name, Topology string

	address   *address
	client    redis.UniversalClient
	embedded  *embedded
	run       string
	tags      []string
	modules   modules
	library   string // of functions, if they are in use
	roundTrip time.Duration
	ports     int
	unswept   []*port // whose keys could not be removed
	// uploadRate is in bytes a second, as last seen.
	uploadRate float64
}

// uncancelled is for commands, which are bounded by the client's own timeouts, and for cleaning up.
var uncancelled = context.Background()

// An unreachable server must be reported within five seconds.
const connectTimeout = 3 * time.Second

var (
	// go-redis logs to the terminal each dial that fails.
	silenceClient = sync.OnceFunc(logging.Disable)
	// Ballast makes garbage collections rarer, since each shows in the latencies.
	keepBallast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })
)

// Connect reaches the server. The result must be closed.
func Connect(ctx context.Context, o Options) (_ *Server, err error) {
	silenceClient()
	keepBallast()
	s := &Server{run: strings.ToLower(rand.Text()[:8]), tags: []string{""}, Topology: "standalone"}
	defer func() {
		if err != nil {
			_ = s.Close() // the first error says more
		}
	}()
	if o.URL == Embedded {
		if s.embedded, err = startEmbedded(); err != nil {
			return nil, err
		}
		o.URL = s.embedded.url
	}
	if s.address, err = parseAddress(o); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := s.dial(ctx); err != nil {
		if _, refused := errors.AsType[Refusal](err); refused {
			return nil, err
		}
		return nil, fmt.Errorf("can't use Redis at %s: %w", s.address, s.address.scrub(err))
	}
	if !o.PlainFilters {
		probe := s.Prefix() + "probe"
		s.modules = modules{s.client.BFExists(ctx, probe, 0).Err() == nil, s.client.CFExists(ctx, probe, 0).Err() == nil}
	}
	return s, nil
}

func (s *Server) dial(ctx context.Context) (err error) {
	open := s.address.standalone
	if s.address.isSentinel() {
		open, s.Topology = s.address.sentinel, "sentinel"
	} else if s.address.url.Query().Has("addr") {
		open, s.Topology = s.address.cluster, "cluster"
	}
	if s.client, err = open(); err != nil {
		return err
	}
	mode, err := s.greet(ctx)
	switch {
	case err != nil:
		return err
	case mode == "sentinel":
		return Refusal{fmt.Errorf("%s is a Sentinel: add ?master_name=NAME to its URL", s.address)}
	case mode == "cluster" && s.Topology == "standalone":
		s.Topology = "cluster"
		_ = s.client.Close() // nothing is lost
		if s.client, err = s.address.cluster(); err != nil {
			return err
		}
	case s.embedded != nil:
		s.Name, s.Topology = "miniredis", Embedded
	}
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		s.tags, err = tagsOf(ctx, cluster)
	}
	return err
}

// greet uses HELLO, which unlike INFO every user may send.
func (s *Server) greet(ctx context.Context) (mode string, err error) {
	hello := redis.NewMapStringInterfaceCmd(ctx, "HELLO")
	if _, answered := errors.AsType[redis.Error](s.client.Process(ctx, hello)); hello.Err() != nil && (!answered || redis.IsAuthError(hello.Err())) {
		return "", hello.Err()
	}
	field := func(name string) string {
		text, _ := hello.Val()[name].(string)
		return text
	}
	product := cmp.Or(field("server"), "redis")
	s.Name = strings.TrimSpace(strings.ToUpper(product[:1]) + product[1:] + " " + field("version"))

	// The quickest of a few, since it sizes the pool, and one hiccup could get the run refused for its footprint.
	const pings = 3
	s.roundTrip = connectTimeout
	for range pings {
		began := time.Now()
		if err := s.client.Ping(ctx).Err(); err != nil && !redis.IsPermissionError(err) {
			return "", err
		}
		s.roundTrip = min(s.roundTrip, time.Since(began))
	}
	return field("mode"), nil
}

// tagsOf finds a hash tag for each master that has slots, by trying numbers.
func tagsOf(ctx context.Context, cluster *redis.ClusterClient) ([]string, error) {
	const tries = 1 << 16 // four for each slot
	byAddress := map[string]string{}
	for n := range tries {
		tag := "{" + strconv.Itoa(n) + "}"
		master, err := cluster.MasterForKey(ctx, tag)
		if err != nil {
			return nil, err
		}
		byAddress[master.Options().Addr] = cmp.Or(byAddress[master.Options().Addr], tag)
	}
	return slices.Sorted(maps.Values(byAddress)), nil
}

// sweep tries again to remove the keys that a failure left.
func (s *Server) sweep() {
	for len(s.unswept) > 0 && s.unswept[0].removeAll() == nil {
		s.unswept = s.unswept[1:]
	}
}

// Close removes what is left of the run, and hangs up.
func (s *Server) Close() (err error) {
	s.sweep()
	if library := s.library; library != "" {
		if err = s.deleteFunctions(); err != nil {
			err = fmt.Errorf("the function library %s is left on the server: %w", library, s.address.scrub(err))
		}
	}
	if s.client != nil {
		_ = s.client.Close() // nothing is lost
	}
	if s.embedded != nil {
		s.embedded.Close()
	}
	return err
}

// Prefix begins the name of every key and channel.
func (s *Server) Prefix() string { return "cachelab:" + s.run + ":" }

// String names the server, and says where it is.
func (s *Server) String() string {
	if s.embedded != nil {
		return s.Name
	}
	return s.Name + " at " + s.address.String()
}

// Masters counts the servers that hold keys.
func (s *Server) Masters() int { return len(s.tags) }

// master returns whichever server now holds the i-th tag's keys.
func (s *Server) master(ctx context.Context, i int) (*redis.Client, error) {
	if cluster, ok := s.client.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, s.tags[i])
	}
	return s.client.(*redis.Client), nil
}

func (s *Server) eachMaster(ctx context.Context, visit func(*redis.Client) error) (first error) {
	for i := range s.tags {
		master, err := s.master(ctx, i)
		if err == nil {
			err = visit(master)
		}
		first = cmp.Or(first, err)
	}
	return first
}

// warm opens that many connections, so that no request waits for a handshake.
func warm(ctx context.Context, client *redis.Client, connections int) error {
	errs, held := make([]error, connections), make([]*redis.Conn, connections)
	var all sync.WaitGroup
	for i := range held {
		held[i] = client.Conn()
		all.Go(func() {
			if err := held[i].Ping(ctx).Err(); !redis.IsPermissionError(err) {
				errs[i] = err
			}
		})
	}
	all.Wait()
	for _, conn := range held {
		_ = conn.Close() // returns it to the pool
	}
	return cmp.Or(errs...)
}
