package traces

import "strings"

// An Action is what an operation in a trace becomes.
type Action uint8

// The actions. Those before fill are requests.
const (
	Read   Action = iota
	Write         // to the database
	Delete        // of the row
	fill          // the strategy under test does its own
	fillOrWrite
	skip
)

var actionNames = []string{Read: "read", Write: "write", Delete: "delete", fill: "fill", fillOrWrite: "fill-or-write", skip: "skip"}

func (a Action) String() string { return actionNames[a] }

// A vocabulary lists, for each action, the operations that become it.
type vocabulary map[Action]string

// In traffic seen at a cache, a delete is the invalidation that follows a
// database write. The row lives on, so it becomes a write and not a Delete.
var (
	memcached = vocabulary{
		Read:        "get gets gat gats get_lease",
		Write:       "delete replace cas append prepend incr decr",
		fill:        "set_lease",
		fillOrWrite: "set add",
		skip:        "touch",
	}
	redis = vocabulary{
		Read: "get mget getex getrange strlen hget hmget hgetall hkeys hvals hlen hexists lrange lindex llen " +
			"smembers sismember smismember scard zrange zrevrange zrangebyscore zrevrangebyscore zscore zmscore zrank zrevrank zcard zcount json.get",
		Write: "del unlink getdel getset append setrange incr incrby incrbyfloat decr decrby hdel hincrby hincrbyfloat " +
			"lset lrem lpop rpop srem zrem zincrby json.del",
		fill:        "setnx",
		fillOrWrite: "set setex psetex mset hset hmset lpush rpush sadd zadd json.set",
	}
	// application is for logs of requests, SQL or HTTP.
	application = vocabulary{
		Read:   "read r select head 读 读取 查询",
		Write:  "write w update insert upsert put post patch 写 写入 更新 插入",
		Delete: "delete d remove 删除",
		fill:   "fill",
	}
)

// removals take a key out of the recorded cache.
var removals = strings.Fields("del unlink getdel delete")

func operationName(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// actionsOf merges vocabularies, of which the last wins.
func actionsOf(vocabularies ...vocabulary) map[string]Action {
	actions := map[string]Action{}
	for _, v := range vocabularies {
		for action, names := range v {
			for name := range strings.FieldsSeq(names) {
				actions[name] = action
			}
		}
	}
	return actions
}

// chosenActions returns those that the user set.
func (o *Options) chosenActions() map[string]Action {
	actions := map[string]Action{}
	for action, key := range actionNames {
		for _, name := range o.Operations[key] {
			actions[operationName(name)] = Action(action)
		}
	}
	return actions
}

var csvActions = actionsOf(memcached, redis, application)
