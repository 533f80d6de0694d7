package strategies

import "time"

var deleteRetry = Mechanism{
	Name:    "delete-retry",
	Summary: "A failed delete is tried again, then kept in a table and tried later",
	Help: "The writer tries a few times, with growing waits, and then leaves the key in a durable table that is scanned " +
		"on a schedule. Staleness lasts about the outage plus one scan. A crash before the table is written, or an " +
		"outage longer than all the scans, leaves the entry to its TTL.",
	Layer: LayerRescue,
	Needs: NeedsCache | NeedsDeletes,
	New: func(Setup) Settings {
		return &deleteRetrySettings{Attempts: 3, Wait: 50 * time.Millisecond, Scan: 5 * time.Second, Scans: 10}
	},
}

type deleteRetrySettings struct {
	Attempts    int           `key:"attempts" min:"1" max:"1000" help:"by the writer itself"`
	Wait        time.Duration `key:"wait" help:"after the first attempt; after the n-th, n times this"`
	Scan        time.Duration `key:"scan" min:"1ms" help:"between scans of the table"`
	Scans       int           `key:"scans" max:"1e6" help:"that try a key before it is given up; 0 means no table"`
	RetryAbsent bool          `key:"retry_absent" try:"" help:"take a DEL that answers 0 for a failure, which slows every write to an uncached row"`
}

const retryTable Table = "delete retries"

const retryBatch = 100_000

func (d *deleteRetrySettings) Install(s *Stack) {
	invalidate := s.Invalidate
	record := func(c *Call) error { return c.DB.Replace(retryTable, 0, c.Message()) }
	s.Invalidate = func(c *Call) (err error) {
		for attempt := 1; ; attempt++ {
			c.Facts &^= Removed
			if err = invalidate(c); err == nil && (c.Facts.Has(Removed) || !d.RetryAbsent) {
				return nil
			}
			if attempt == d.Attempts || c.Sleep(d.Wait*time.Duration(attempt)) != nil {
				break
			}
		}
		// In the background, so that the record is made even if the request's time is up.
		if d.Scans == 0 || c.Go(record) != nil {
			return err
		}
		return ErrDeferred
	}
	if d.Scans > 0 {
		s.Jobs = append(s.Jobs, Job{First: d.Scan, Every: d.Scan, Step: func(c *Call) error {
			return drain(c, retryTable, retryBatch, func(records []Message) ([]Message, error) { return d.retry(c, invalidate, records) })
		}})
	}
}

func (d *deleteRetrySettings) retry(c *Call, invalidate Step, records []Message) (keep []Message, _ error) {
	for _, m := range records {
		c.Take(m)
		if m.Attempts++; invalidate(c) == nil {
			c.Invalidated(m.Change)
		} else if m.Attempts < d.Scans {
			keep = append(keep, m)
		}
	}
	return keep, c.Err()
}
