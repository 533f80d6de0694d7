package fakeredis

import (
	"time"

	"example.com/cachelab/strategies"
)

// Get implements strategies.Cache.
func (c *Client) Get(key strategies.Key) (strategies.Entry, error) {
	cmd := c.command(opGet, key)
	if err := c.do(cmd); err != nil {
		return strategies.Entry{}, err
	}
	return cmd.entry, nil
}

// Put implements strategies.Cache.
func (c *Client) Put(key strategies.Key, put strategies.Put) (bool, error) {
	cmd := c.putCommand(key, &put)
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// Drop implements strategies.Cache.
func (c *Client) Drop(key strategies.Key, drop strategies.Drop) (bool, error) {
	cmd := c.command(opDrop, key)
	if cmd.drop = drop; drop != (strategies.Drop{}) {
		uses := &c.server.Uses
		uses.Conditions, uses.Holds = true, uses.Holds || drop.Hold > 0
	}
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// Claim implements strategies.Cache.
func (c *Client) Claim(key strategies.Key, seen strategies.Entry, token strategies.Token, ttl time.Duration) (strategies.Claim, strategies.Entry, error) {
	cmd := c.tokenCommand(opClaim, key, token, ttl)
	cmd.entry = seen
	if err := c.do(cmd); err != nil {
		return strategies.Taken, strategies.Entry{}, err
	}
	return cmd.claim, cmd.entry, nil
}

// Lock implements strategies.Cache.
func (c *Client) Lock(key strategies.Key, token strategies.Token, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opLock, key, token, ttl)
	err := c.do(cmd)
	return err == nil && cmd.claim == strategies.Granted, err
}

// Expire implements strategies.Cache.
func (c *Client) Expire(key strategies.Key, token strategies.Token, ttl time.Duration) error {
	return c.do(c.tokenCommand(opExpire, key, token, ttl))
}

// Release implements strategies.Cache.
func (c *Client) Release(key strategies.Key, token strategies.Token) {
	_ = c.do(c.tokenCommand(opRelease, key, token, 0)) // on failure the token expires
}

// FilterHas implements strategies.Cache.
func (c *Client) FilterHas(key strategies.Key, id int64) (strategies.Membership, error) {
	cmd := c.command(opFilterHas, key)
	cmd.edit.ID = id
	if err := c.do(cmd); err != nil {
		return strategies.NoAnswer, err
	}
	return cmd.membership, nil
}

// FilterBegin implements strategies.Cache.
func (c *Client) FilterBegin(key strategies.Key, shape strategies.FilterShape, token strategies.Token, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opFilterBegin, key, token, ttl)
	cmd.shape, c.server.Uses.Filters = shape, true
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// FilterFill implements strategies.Cache.
func (c *Client) FilterFill(key strategies.Key, token strategies.Token, ids []int64, last bool, ttl time.Duration) (bool, error) {
	cmd := c.tokenCommand(opFilterFill, key, token, ttl)
	cmd.ids, cmd.last = append(cmd.ids[:0], ids...), last
	err := c.do(cmd)
	return err == nil && cmd.ok, err
}

// FilterEdit implements strategies.Cache.
func (c *Client) FilterEdit(key strategies.Key, edit strategies.FilterEdit) (strategies.Token, error) {
	cmd := c.command(opFilterEdit, key)
	cmd.edit = edit
	if err := c.do(cmd); err != nil {
		return 0, err
	}
	return cmd.edit.Filter, nil
}

// Publish implements strategies.Cache. The notice goes by way of its key's shard.
func (c *Client) Publish(n strategies.Notice) error {
	cmd := c.command(opPublish, n.Key)
	cmd.notice, cmd.notice.Key = n, cmd.key
	return c.do(cmd)
}
