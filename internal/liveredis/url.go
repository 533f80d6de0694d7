package liveredis

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// An address is a URL, as go-redis reads it in each of its forms.
type address struct {
	url     *url.URL
	options Options
	secrets []string
	// connections is the URL's pool_size, if it has one.
	connections int
}

var errURL = errors.New("it must be `embedded`, or a URL such as redis://HOST:6379, rediss://USER:PASSWORD@HOST:6379 or unix:///PATH; " +
	"in a password, write @ / ? # and % as %40 %2F %3F %23 and %25")

// parseAddress never quotes the URL, which may be broken just because of the password in it.
func parseAddress(o Options) (*address, error) {
	u, err := url.Parse(strings.TrimSpace(o.URL))
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" && u.Scheme != "unix" || u.Opaque != "" || u.Fragment != "" ||
		u.Scheme != "unix" && (u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery, "@")) {
		return nil, Refusal{fmt.Errorf("the address of Redis can't be read: %w", errURL)}
	}
	inURL, _ := u.User.Password()
	a := &address{url: u, options: o, secrets: []string{o.Password, o.SentinelPassword, inURL, u.Query().Get("password")}}
	if u.User != nil && inURL == "" && o.Password == "" && !a.isSentinel() {
		a.secrets = append(a.secrets, u.User.Username()) // redis-cli takes a lone word for the password
	}
	for _, option := range []string{"route_by_latency", "route_randomly", "replica_only", "read_only"} {
		if u.Query().Has(option) {
			return nil, Refusal{fmt.Errorf("the URL's %s would send reads to replicas, which a live run doesn't do", option)}
		}
	}
	return a, nil
}

func (a *address) isSentinel() bool { return a.url.Query().Has("master_name") }

// String leaves out all but where the server is.
func (a *address) String() string { return cmp.Or(a.url.Host, a.url.Path) }

// scrub keeps passwords out of an error, since a server may echo a command that it doesn't know.
func (a *address) scrub(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range a.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return errors.New(text)
}

func (a *address) refuse(err error) error {
	if a.url.Query().Has("password") && a.isSentinel() { // a piece of it may look like an option
		err = errors.New("one of its options is unknown or has a bad value; in a password, write & as %26")
	}
	return Refusal{fmt.Errorf("the URL of Redis: %w", a.scrub(err))}
}

const (
	mostConnections = 512 // to each master
	dialTimeout     = 2 * time.Second
	replyTimeout    = 3 * time.Second
)

// tuning points at the options that go-redis declares apart for each kind of client.
type tuning struct {
	password                               *string
	tls                                    *tls.Config
	retries, dials, poolSize, pipelinePool *int
	dialTimeout, readTimeout, idleTime     *time.Duration
	contextTimeouts, anonymous             *bool
}

// tune replaces the defaults that would distort a measurement: hidden retries, and a small pool.
func (a *address) tune(t tuning) error {
	*t.password = cmp.Or(*t.password, a.options.Password)
	*t.retries, *t.dials, *t.pipelinePool = cmp.Or(*t.retries, -1), cmp.Or(*t.dials, 1), -1
	a.connections, *t.poolSize = *t.poolSize, max(*t.poolSize, mostConnections)
	*t.dialTimeout, *t.readTimeout, *t.idleTime = cmp.Or(*t.dialTimeout, dialTimeout), cmp.Or(*t.readTimeout, replyTimeout), -1
	*t.contextTimeouts, *t.anonymous = true, true
	if own := a.options.TLS; own != nil && t.tls == nil {
		return Refusal{errors.New("certificates need a URL that begins with rediss://")}
	} else if own != nil {
		t.tls.RootCAs, t.tls.Certificates = own.RootCAs, own.Certificates
	}
	return nil
}

func noMaintenance() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

func (a *address) standalone() (redis.UniversalClient, error) {
	o, err := redis.ParseURL(a.url.String())
	if err != nil {
		return nil, a.refuse(err)
	}
	o.MaintNotificationsConfig = noMaintenance()
	err = a.tune(tuning{&o.Password, o.TLSConfig, &o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.PipelinePoolSize,
		&o.DialTimeout, &o.ReadTimeout, &o.ConnMaxIdleTime, &o.ContextTimeoutEnabled, &o.DisableIdentity})
	if err != nil {
		return nil, err
	}
	return redis.NewClient(o), nil
}

func (a *address) sentinel() (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(a.url.String())
	if err != nil {
		return nil, a.refuse(err)
	}
	o.SentinelPassword = cmp.Or(o.SentinelPassword, a.options.SentinelPassword)
	err = a.tune(tuning{&o.Password, o.TLSConfig, &o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.PipelinePoolSize,
		&o.DialTimeout, &o.ReadTimeout, &o.ConnMaxIdleTime, &o.ContextTimeoutEnabled, &o.DisableIdentity})
	if err != nil {
		return nil, err
	}
	return redis.NewFailoverClient(o), nil
}

func (a *address) cluster() (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(a.url.String())
	if err != nil {
		return nil, a.refuse(err)
	}
	// A redirect counts as a failure, and the map of slots is read again soon.
	o.MaxRedirects, o.ClusterStateReloadInterval = cmp.Or(o.MaxRedirects, -1), time.Second
	o.MaintNotificationsConfig, o.DisableRoutingPolicies = noMaintenance(), true
	err = a.tune(tuning{&o.Password, o.TLSConfig, &o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.PipelinePoolSize,
		&o.DialTimeout, &o.ReadTimeout, &o.ConnMaxIdleTime, &o.ContextTimeoutEnabled, &o.DisableIdentity})
	if err != nil {
		return nil, err
	}
	return redis.NewClusterClient(o), nil
}
