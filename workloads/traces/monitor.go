package traces

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"strings"
	"time"
)

// monitor reads the output of `redis-cli monitor`, whose lines are like
//
//	1700000000.123456 [0 127.0.0.1:50000] "set" "a\x00" "1" "EX" "60"
type monitor struct {
	*lines
	command  record
	database []byte
	args     [][]byte // after the command's name
	// rest begins with the next key. A command on several has them stride apart.
	rest      [][]byte
	stride    int
	text, key []byte
}

var errNotMonitor = errors.New(`expected a line of MONITOR output, such as 1700000000.123456 [0 10.0.0.1:5000] "get" "key"`)

func (m *monitor) next(r *record) error {
	if len(m.rest) == 0 {
		if err := m.nextCommand(); err != nil {
			return err
		}
	}
	if *r = m.command; len(m.rest) == 0 {
		return nil
	}
	if r.key = m.rest[0]; string(m.database) != "0" {
		m.key = append(append(append(append(m.key[:0], "db"...), m.database...), '/'), r.key...)
		r.key = m.key
	}
	if m.stride == 2 && len(m.rest) > 1 {
		r.size = int64(len(m.rest[1]))
	}
	m.rest = m.rest[min(m.stride, len(m.rest)):]
	return nil
}

func (m *monitor) nextCommand() error {
	line, err := m.nextText()
	for err == nil && string(bytes.TrimLeft(line, "\ufeff+")) == "OK" {
		line, err = m.nextText()
	}
	if err != nil {
		return err
	}
	stamp, line, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("+")), []byte(" ["))
	origin, line, found := bytes.Cut(line, []byte(`] "`))
	at, ok := readDecimal(stamp, time.Second)
	if !found || !ok || !m.readWords(line) {
		return errNotMonitor
	}
	database, client, _ := bytes.Cut(origin, []byte(" "))
	m.command = record{at: at, op: m.args[0], count: 1, misses: unknown, ttl: keepTTL, scripted: string(client) == "lua"}
	m.database, m.rest, m.stride = database, m.args[1:], len(m.args)
	for i, b := range m.command.op {
		if b-'A' < 26 {
			m.command.op[i] += 'a' - 'A'
		}
	}
	m.interpret(m.rest)
	return nil
}

var escapes = [256]byte{'n': '\n', 'r': '\r', 't': '\t', 'a': '\a', 'b': '\b'}

// readWords undoes Redis's quoting. The line begins after the first quote.
func (m *monitor) readWords(line []byte) bool {
	m.args, m.text = m.args[:0], m.text[:0]
	for i, start := 0, 0; i < len(line); i++ {
		plain := i
		for i+1 < len(line) && line[i] != '"' && line[i] != '\\' {
			i++
		}
		m.text = append(m.text, line[plain:i]...)
		switch b := line[i]; {
		case b == '"':
			m.args, start = append(m.args, m.text[start:]), len(m.text)
			if !bytes.HasPrefix(line[i+1:], []byte(` "`)) {
				return i+1 == len(line) && len(m.args[0]) > 0
			}
			i += 2
		case b != '\\' || i+1 == len(line):
			m.text = append(m.text, b)
		case line[i+1] == 'x':
			var err error
			if m.text, err = hex.AppendDecode(m.text, line[i+2:min(i+4, len(line))]); err != nil {
				return false
			}
			i += 3
		default:
			i++
			m.text = append(m.text, cmp.Or(escapes[line[i]], line[i]))
		}
	}
	return false
}

// interpret finds the keys, the value's size and the TTL, for the commands whose first argument isn't all.
func (m *monitor) interpret(args [][]byte) {
	c := &m.command
	switch op := string(c.op); {
	case op == "mget" || op == "del" || op == "unlink":
		m.stride = 1
	case op == "mset":
		m.stride, c.ttl = 2, forever
	case len(args) < 2:
	case op == "expire" || op == "pexpire" || op == "expireat" || op == "pexpireat":
		m.setTTL(args[1], op[0] == 'p', strings.HasSuffix(op, "at"))
	case op == "setex" || op == "psetex":
		c.size = int64(len(args[len(args)-1]))
		m.setTTL(args[1], op[0] == 'p', false)
	case op == "set" || op == "setnx" || op == "getset":
		c.size, c.ttl = int64(len(args[1])), forever
		for i := 2; i < len(args); i++ {
			switch option := strings.ToLower(string(args[i])); option {
			case "nx":
				c.op = setNX
			case "keepttl":
				c.ttl = keepTTL
			case "ex", "px", "exat", "pxat":
				m.setTTL(args[min(i+1, len(args)-1)], option[0] == 'p', strings.HasSuffix(option, "at"))
			}
		}
	}
}

var setNX = []byte("setnx")

func (m *monitor) setTTL(number []byte, millis, absolute bool) {
	unit := time.Second
	if millis {
		unit = time.Millisecond
	}
	ttl, _ := readDecimal(number, unit)
	if absolute {
		ttl -= m.command.at
	}
	m.command.ttl = max(ttl, 0)
}
