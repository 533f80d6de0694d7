package fakeredis

import (
	"slices"
	"time"

	"example.com/cachelab/strategies"
)

const noticeBytes = 64

// A notice is a message on its way to one subscriber.
type notice struct {
	strategies.Notice
	subscriber int
	arrival    func()
}

func (s *Server) newNotice() *notice {
	n := new(notice)
	n.arrival = func() {
		s.Deliver(n.subscriber, n.Notice)
		s.notices.Put(n)
	}
	return n
}

func (s *Server) push(from *shard, subscriber int, message strategies.Notice, sent time.Duration) {
	if s.store.usage.BytesOut += noticeBytes; s.chance.Happens(from.LostNotices) {
		return
	}
	n := s.notices.Get()
	n.Notice, n.subscriber = message, subscriber
	s.kernel.At(sent+from.Delay+from.slow(s.network.Draw()), n.arrival)
}

func (s *Server) broadcast(from *shard, message strategies.Notice, sent time.Duration) {
	for subscriber := range s.Subscribers {
		s.push(from, subscriber, message, sent)
	}
}

// Track asks for one notice when a key that is now cached changes.
func (s *Server) Track(key strategies.Key, subscriber int) {
	at := s.store.position(key)
	if at == nowhere {
		return
	}
	s.shards[s.ShardOf(key)].slots[at].flags |= isTracked
	if trackers := s.store.trackers[sparseKeyOf(key)]; !slices.Contains(trackers, subscriber) {
		s.store.trackers[sparseKeyOf(key)] = append(trackers, subscriber)
	}
}

func (s *Server) tellTrackers(key strategies.Key) {
	from := &s.shards[s.ShardOf(key)]
	for _, subscriber := range s.store.trackers[sparseKeyOf(key)] {
		s.push(from, subscriber, strategies.Notice{Channel: strategies.ChannelTracking, Key: key}, max(s.kernel.Now(), from.busyUntil))
	}
	delete(s.store.trackers, sparseKeyOf(key))
}
