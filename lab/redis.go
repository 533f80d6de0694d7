package lab

import (
	"context"
	"crypto/tls"
	"errors"

	"example.com/cachelab/internal/liveredis"
)

// Embedded is the URL of a miniredis inside this program, which needs nothing installed.
const Embedded = liveredis.Embedded

// RedisOptions say how to reach a server, and what may be done to it.
type RedisOptions struct {
	// URL is Embedded, or one of go-redis's forms: for a single server, for Sentinel or for Cluster.
	URL string
	// The passwords serve where the URL has none.
	Password, SentinelPassword string
	// TLS, if set, gives its RootCAs and Certificates to a rediss:// connection.
	TLS *tls.Config
	// Functions loads the atomic commands with FUNCTION LOAD, and HotKeys runs the server's HOTKEYS over each cell.
	Functions, HotKeys bool
	// PlainFilters leaves BF.* and CF.* unused.
	PlainFilters bool
	// Crowd allows a run to take over half of the server's free memory or connections.
	Crowd bool
}

// A Redis is a real server. One goroutine may use it at a time.
type Redis struct{ server *liveredis.Server }

// Connect reaches a server, or fails within five seconds. No error of a Redis holds a password.
func Connect(ctx context.Context, options RedisOptions) (*Redis, error) {
	server, err := liveredis.Connect(ctx, liveredis.Options(options))
	if err != nil {
		return nil, blameRefusal(err)
	}
	return &Redis{server}, nil
}

func blameRefusal(err error) error {
	if _, refused := errors.AsType[liveredis.Refusal](err); refused {
		return InputError{err}
	}
	return err
}

// Close removes the functions that were loaded, and hangs up.
func (r *Redis) Close() error { return r.server.Close() }

// String names the server, and says where it is.
func (r *Redis) String() string { return r.server.String() }

// Prefix begins the name of every key and channel that is used.
func (r *Redis) Prefix() string { return r.server.Prefix() }
