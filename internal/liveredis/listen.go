package liveredis

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/push"

	"example.com/cachelab/strategies"
)

// A subscriber is one instance's ears: its own connections for pub/sub and for client tracking.
// Its Get is tracked.
type subscriber struct {
	*port
	hear func(strategies.Notice)
	// readers, unless zero, is how many tracked connections to each master it has.
	readers int
	lines   []atomic.Pointer[line] // by master; without tracking, only the first is needed
	running sync.WaitGroup
}

// A line is a subscriber's connections to one master. The readers' invalidations are redirected to its pub/sub.
type line struct {
	listener, reader *redis.Client
	pubsub           *redis.PubSub
	subscriber       *subscriber
	// open is false while invalidations are of keys that were being set up. Only its own goroutine uses it.
	open bool
}

const openMessage = "open"

// openLines makes subscribers heed invalidations from here on. A connection keeps its messages in order.
func (p *port) openLines(ctx context.Context) error {
	return p.server.eachMaster(ctx, func(master *redis.Client) error { return master.Publish(ctx, p.channel(), openMessage).Err() })
}

const redialPeriod = 100 * time.Millisecond

// subscribe listens until ctx ends, even if it reports that the first try failed.
func (p *port) subscribe(ctx context.Context, readers int, hear func(strategies.Notice)) (s *subscriber, first error) {
	s = &subscriber{port: p, hear: hear, readers: readers, lines: make([]atomic.Pointer[line], 1)}
	if readers > 0 {
		s.lines = make([]atomic.Pointer[line], len(p.tags))
	}
	for master := range s.lines {
		l, err := s.dial(ctx, master)
		if first == nil {
			first = err
		}
		s.running.Go(func() { s.keepListening(ctx, master, l) })
	}
	return s, first
}

func (s *subscriber) keepListening(ctx context.Context, master int, l *line) {
	for {
		if l != nil {
			s.listen(ctx, master, l)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(redialPeriod):
		}
		if l, _ = s.dial(ctx, master); l != nil { // the trouble has been noted
			l.open = true
			s.hear(strategies.Notice{Channel: strategies.ChannelReconnected})
		}
	}
}

func (s *subscriber) listen(ctx context.Context, master int, l *line) {
	hangUp := sync.OnceFunc(l.close)
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	for {
		received, err := l.pubsub.Receive(uncancelled)
		if err != nil {
			if ctx.Err() == nil {
				_ = s.check(fmt.Errorf("a subscription was cut: %w", err))
			}
			return
		}
		if message, ok := received.(*redis.Message); ok {
			// A cluster sends each message to every master.
			if n, ok := decodeNotice(message.Payload); ok && master == 0 {
				s.hear(n)
			}
			l.open = l.open || message.Payload == openMessage
		}
	}
}

func (s *subscriber) dial(ctx context.Context, master int) (_ *line, err error) {
	node, err := s.server.master(ctx, master)
	if err != nil {
		return nil, err
	}
	l := &line{subscriber: s}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	var id atomic.Int64
	l.listener = sibling(node, 1, func(ctx context.Context, conn *redis.Conn) error {
		if s.readers == 0 {
			return nil
		}
		own, err := conn.ClientID(ctx).Result()
		id.Store(own)
		return err
	})
	if err := l.listener.RegisterPushNotificationHandler("invalidate", l, false); err != nil {
		return nil, err
	}
	l.pubsub = l.listener.Subscribe(ctx, s.channel())
	if _, err := l.pubsub.ReceiveTimeout(ctx, replyTimeout); err != nil {
		return nil, err
	} else if s.readers == 0 {
		return l, nil
	}

	var warmed atomic.Bool
	l.reader = sibling(node, s.readers, func(ctx context.Context, conn *redis.Conn) error {
		if warmed.Load() { // it replaces one, and the server has forgotten what that one read
			_ = s.check(errors.New("a tracked connection was cut"))
			s.hear(strategies.Notice{Channel: strategies.ChannelReconnected})
		}
		return conn.Do(ctx, "CLIENT", "TRACKING", "ON", "REDIRECT", id.Load()).Err()
	})
	if err := warm(ctx, l.reader, s.readers); err != nil {
		return nil, err
	}
	warmed.Store(true)
	s.lines[master].Store(l)
	return l, nil
}

// sibling returns another client of the same server.
func sibling(node *redis.Client, connections int, onConnect func(context.Context, *redis.Conn) error) *redis.Client {
	o := *node.Options()
	o.PoolSize, o.MinIdleConns, o.OnConnect, o.PushNotificationProcessor, o.MaintNotificationsConfig = connections, 0, onConnect, nil, noMaintenance()
	o.PoolFIFO = true // or a server's idle timeout would close those that are seldom needed
	o.MaxRetries = -1 // the copy has the zero that this became, which would mean three
	return redis.NewClient(&o)
}

// Closing loses nothing, so its errors are dropped.
func (l *line) close() {
	if l.pubsub != nil {
		_ = l.pubsub.Close()
	}
	if _ = l.listener.Close(); l.reader != nil {
		_ = l.reader.Close()
	}
}

// HandlePushNotification hears an invalidation, which has a list of keys, or none after a FLUSHALL.
func (l *line) HandlePushNotification(_ context.Context, _ push.NotificationHandlerContext, notification []any) error {
	s := l.subscriber
	if !l.open {
		return nil
	}
	keys, listed := notification[len(notification)-1].([]any)
	if !listed {
		s.hear(strategies.Notice{Channel: strategies.ChannelFlushed})
	}
	for _, name := range keys {
		text, _ := name.(string)
		if key, ours := s.parse(text); ours {
			s.hear(strategies.Notice{Channel: strategies.ChannelTracking, Key: key})
		}
	}
	return nil
}

func (s *subscriber) reader(key strategies.Key) (*redis.Client, error) {
	if l := s.lines[s.master(key)].Load(); l != nil {
		return l.reader, nil
	}
	return nil, redis.ErrClosed
}

func (s *subscriber) Get(key strategies.Key) (strategies.Entry, error) {
	reader, err := s.reader(key)
	if err != nil {
		return strategies.Entry{}, s.check(err)
	}
	return s.got(key, reader.Get(uncancelled, s.of(key)))
}
