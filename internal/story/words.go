package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/cachelab/fakeredis"
	"example.com/cachelab/internal/schema"
	"example.com/cachelab/strategies"
)

// Value names an entry: "v2" is the row as of its second version, and "d1" the first value made before its commit.
func Value(e strategies.Entry) string {
	name := fmt.Sprintf("v%d", e.Version)
	switch {
	case e.Held:
		return "tombstone"
	case !e.Has:
		return "-"
	case e.Null:
		name = "no row"
	case e.IsDraft():
		name = fmt.Sprintf("d%d", e.Version-strategies.FirstDraft+1)
	}
	if e.Marked {
		return name + " marked"
	}
	return name
}

// InProse is Value for use in a sentence.
func InProse(e strategies.Entry) string {
	if e.Marked = false; e.Null {
		return `"not found"`
	}
	return Value(e)
}

// A Namer gives the name of a key.
type Namer func(strategies.Key) string

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

var (
	claims      = map[strategies.Claim]string{strategies.Taken: "taken", strategies.Granted: "granted", strategies.Held: "tombstone"}
	memberships = map[strategies.Membership]string{
		strategies.NoFilter: "no filter", strategies.Unfinished: "unfinished", strategies.Absent: "0", strategies.MaybePresent: "1",
	}
	filterEdits = map[strategies.Op]string{strategies.OpInsert: "ADD", strategies.OpDelete: "DEL", strategies.OpRead: "INFO"}
)

// command words a command as Redis would get it. What takes a script there is an EVAL, with a name for the script.
func (name Namer) command(c *fakeredis.Command, r fakeredis.Reply, filter string) (text, reply string) {
	key := name(c.Key)
	switch c.Op {
	case fakeredis.OpGet:
		return "GET " + key, either(r.Entry.Has || r.Entry.Held, Value(r.Entry), "nil") + either(r.Entry.FreshUntil < 0, ", due", "")
	case fakeredis.OpPut:
		return putWords(&c.Put) + " " + key + " " + Value(c.Put.Entry), either(r.OK, "OK", "refused")
	case fakeredis.OpDrop:
		return dropWords(c.Drop) + " " + key, either(r.OK, "1", "0")
	case fakeredis.OpClaim:
		return "EVAL lease " + key, either(r.Claim == strategies.Changed, Value(r.Entry), claims[r.Claim]+either(r.Entry.Has, ", "+Value(r.Entry), ""))
	case fakeredis.OpLock:
		return "SET " + key + " NX" + either(c.Put.TTL > 0, fmt.Sprint(" PX ", c.Put.TTL.Milliseconds()), ""), either(r.OK, "OK", "nil")
	case fakeredis.OpExpire:
		return fmt.Sprint("PEXPIRE ", key, " ", c.Put.TTL.Milliseconds()), ""
	case fakeredis.OpRelease:
		return "EVAL release " + key, ""
	case fakeredis.OpFilterHas:
		return fmt.Sprint(filter, ".EXISTS ", key, " ", c.Edit.ID), memberships[r.Membership]
	case fakeredis.OpFilterBegin:
		return filter + ".RESERVE " + key, either(r.OK, "OK", "exists")
	case fakeredis.OpFilterFill:
		return fmt.Sprint(filter, ".INSERT ", key, " ", c.IDs[:min(len(c.IDs), 1)]), either(r.OK, "OK", "refused")
	case fakeredis.OpFilterEdit:
		return fmt.Sprint(filter, ".", filterEdits[c.Edit.Op], " ", key, " ", c.Edit.ID), either(r.Filter == 0, "no filter", "")
	default:
		return "PUBLISH " + c.Notice.Channel + " " + key, ""
	}
}

func putWords(p *strategies.Put) string {
	var conditions []string
	if p.IfToken != 0 {
		conditions = append(conditions, "leased")
	}
	if p.IfVersion != 0 {
		conditions = append(conditions, "same")
	} else if p.IfNewer {
		conditions = append(conditions, "newer")
	}
	return either(conditions == nil, "SET", "EVAL set-if-"+strings.Join(conditions, "-"))
}

func dropWords(d strategies.Drop) string {
	if d.Hold > 0 {
		return "EVAL tombstone"
	}
	return either(d.Keep, "EVAL mark", "DEL")
}

var statements = map[strategies.Op]string{strategies.OpUpdate: "UPDATE", strategies.OpInsert: "INSERT", strategies.OpDelete: "DELETE"}

// A server is a column that is no Actor.
type server uint8

const (
	noServer server = iota
	broker
	redis
	database
	replica
)

var serverNames = [...]string{broker: "Queue", redis: "Redis", database: "Database", replica: "Replica"}

// A phrase is an event in words: from its actor to a server, or the other way, or a note.
type phrase struct {
	text, reply string
	from, to    server // noServer stands for the actor
}

func (t *Telling) phrase(e *Event) phrase {
	delay := schema.FormatDuration(e.Delay)
	switch e.Kind {
	case Commanded:
		text, reply := t.Name.command(e.Command, e.Reply, either(t.Cuckoo, "CF", "BF"))
		return phrase{text: text, reply: either(e.Reply.Err != nil, "error", reply), to: redis}
	case Loaded:
		p := phrase{text: "SELECT " + t.rowName(e.Key), reply: Value(e.Entry), to: database}
		if e.Replica {
			p.to = replica
		}
		return p
	case Drafted:
		return phrase{text: "makes the new value " + Value(e.Entry)}
	case Wrote:
		text := statements[e.Change.Op] + " " + t.rowName(e.Key)
		if e.Draft != 0 {
			text += " to " + Value(strategies.Entry{Has: true, Version: e.Draft})
		}
		text += either(e.Text != "", "; INSERT "+e.Text, "") + "; COMMIT"
		return phrase{text: text, reply: either(e.Failed, "rolled back", either(e.Change.Committed, Value(e.Entry), "0 rows")), to: database}
	case Queried:
		return phrase{text: e.Text, reply: e.Detail, to: database}
	case Sent:
		return phrase{text: "send" + either(e.Delay > 0, ", due in "+delay, ""), to: broker}
	case Received:
		return phrase{text: strings.TrimSpace(Value(e.Entry) + " was written" + e.Text), from: broker}
	case Started:
		return phrase{text: either(e.Delay > 0, "sets a timer for "+delay, "starts a task")}
	case Heard:
		return phrase{text: strings.TrimSpace(e.Text + " " + either(e.Key.ID != 0, t.Name(e.Key), "")), reply: either(e.Failed, "lost", ""), from: redis}
	case Answered:
		return phrase{text: answerWords(e)}
	case Returned:
		return phrase{text: either(e.Failed, "fails", "returns")}
	case Replicated:
		return phrase{text: Value(e.Entry), from: database, to: replica}
	case InRedis:
		return phrase{text: e.Text, from: redis, to: redis}
	default:
		return phrase{text: e.Text}
	}
}

func (t *Telling) rowName(key strategies.Key) string {
	return strings.Replace(t.Name(strategies.Key{ID: key.ID, Space: key.Space, Part: key.Part}), ":", " ", 1)
}

func answerWords(e *Event) string {
	switch {
	case e.Failed:
		return "fails"
	case e.Facts.Has(strategies.Degraded):
		return "answers with a default"
	}
	return "answers " + cmp.Or(e.Text, InProse(e.Entry)) + either(e.Facts.Has(strategies.LocalHit|strategies.Spared), " from its local cache", "")
}

// HasCuckoo reports whether a strategy's filter takes CF commands, and not BF ones.
func HasCuckoo(s *strategies.Strategy) bool {
	return slices.ContainsFunc(s.Layers(), func(u strategies.Use) bool { return u.Name == "cuckoo" })
}
