package traces

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"example.com/cachelab/internal/schema"
)

// read scans text, with options written as in an experiment file.
func read(t testing.TB, text, toml string) (*Recording, *Keys, error) {
	t.Helper()
	options, problems, keys := DefaultOptions(), new(schema.Problems), new(Keys)
	schema.FieldsOf(&options).Decode(schema.Parse("options", []byte(toml), problems), "", problems)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	r, err := scan(t.Context(), "x", strings.NewReader(text), options, keys)
	return r, keys, err
}

// story lists the requests, such as "0s read a 5B, 1s write b ×2".
func story(r *Recording, keys *Keys, times bool) string {
	var parts []string
	for c := r.Cursor(); c.Next(); {
		part := fmt.Sprint(c.Action, " ", keys.Name(c.ID))
		if times {
			part = fmt.Sprintf("%s %s %dB", c.At, part, keys.Size(c.ID))
		}
		if c.Count > 1 {
			part += fmt.Sprint(" ×", c.Count)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func expect(t *testing.T, text, toml string, times bool, want string) *Recording {
	t.Helper()
	r, keys, err := read(t, text, toml)
	if err != nil {
		t.Errorf("%q: %v", text, err)
		return new(Recording)
	}
	if got := story(r, keys, times); got != want {
		t.Errorf("%q\n got %s\nwant %s", text, got, want)
	}
	return r
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zstded(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(text), nil))
}

func oracleRecord(seconds uint32, id uint64, size uint32, next int64) string {
	le := binary.LittleEndian
	return string(le.AppendUint64(le.AppendUint32(le.AppendUint64(le.AppendUint32(nil, seconds), id), size), uint64(next)))
}

var samples = map[string]struct{ text, want string }{
	"keys":    {"a\n商品\na\n", "0s read a 0B, 0s read 商品 0B, 0s read a 0B"},
	"csv":     {"time,op,key,size\n7,read,a,5\n7.5,update,商品,6\n9,delete,a,\n", "0s read a 5B, 500ms write 商品 6B, 2s delete a 5B"},
	"twitter": {"3,a,1,0,9,get,0\n3,a,1,5,9,add,60\n4,b,c,3,6,9,cas,60\n5,a,1,0,9,delete,0\n", "0s read a 5B, 1s write b,c 6B, 2s write a 5B"},
	"meta": {
		"op_time,key,key_size,op,op_count,size,cache_hits,ttl\n60,a,1,SET,1,5,0,9\n60,a,1,GET,3,5,2,0\n61,b,1,SET,2,6,0,9\n61,b,1,GET_LEASE,1,6,1,0\n",
		"0s read a 5B ×3, 1s read b 6B, 1s write b 6B ×2",
	},
	"monitor": {
		"OK\n" + `1700000000.000001 [0 [::1]:5] "GET" "a"` + "\n" + `1700000000.250001 [0 unix:/s] "set" "b" "\x00\n"` + "\n",
		"0s read a 0B, 250ms write b 2B",
	},
	"oracle-general": {oracleRecord(9, 1<<63, 5, 2) + oracleRecord(11, 7, 6, -1), "0s read 9223372036854775808 5B, 2s read 7 6B"},
}

func TestEachFormatIsFoundAndReadHoweverItWasSaved(t *testing.T) {
	for format, sample := range samples {
		text := sample.text
		saved := []string{text, gzipped(text), zstded(text), gzipped(text[:9]) + gzipped(text[9:])}
		if format != "oracle-general" {
			for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
				utf16, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
				saved = append(saved, utf16, gzipped(utf16))
			}
			for _, end := range []string{"\r\n", "\r", "\n\n", " \n \t\n"} {
				saved = append(saved, strings.ReplaceAll(text, "\n", end))
			}
			saved = append(saved, "\ufeff"+text, "\n"+text, strings.TrimSpace(text))
		}
		for _, text := range saved {
			for _, toml := range []string{"", fmt.Sprintf("format = %q", format)} {
				if r := expect(t, text, toml, true, sample.want); r.Format != format || r.Truncated != nil {
					t.Errorf("%q: %+v", text, r.Report)
				}
			}
		}
	}
}

func TestKeysWithSeparatorsAreStillKeys(t *testing.T) {
	expect(t, "user,id,5\nfeed|get|1700000000\na;b\nkey\n", "", false, "read user,id,5, read feed|get|1700000000, read a;b, read key")
	expect(t, "product 1\nproduct 2\n", "", false, "read product 1, read product 2")
}

func TestTheWrongColumnIsNotTakenForTheKeyInSilence(t *testing.T) {
	expect(t, "key_bytes,obj_id\n1,a\n", "", false, "read a")
	text := "id,product\n"
	for i := range 100 {
		text += fmt.Sprintln(i, ",a")
	}
	for toml, want := range map[string]bool{"": true, `columns.key = "product"`: false} {
		if r, _, err := read(t, text, toml); err != nil || r.NoRepeats != want {
			t.Errorf("%s: got %+v and %v", toml, r, err)
		}
	}
}

func TestACSVIsReadAsPeopleSaveIt(t *testing.T) {
	const want = "0s read a 1024B, 1.5s write b 1000000B"
	for text, toml := range map[string]string{
		"time,op,key,size\n0,get,a,1024\n1.5,set,b,1e6\n":                                                                                       "",
		"Size;KEY;Operation;Timestamp\n1.024;a;GET;1700000000,25\n1 000 000;b;Set;1700000001,75":                                                "",
		"time\top\tkey\tsize\tnote\n1700000000000\tget\ta\t1 KB\t\n1700000001500\tset\tb\t1000000B\tx\n":                                        "",
		"sep=|\nTime (µs)|op|key|size\n100|get|a|1024.0\n1500100|set|b|1000000\n":                                                               "",
		"Our traffic,,,\nJanuary\n,,,\ntime,op,key,size,\n0,get,a,1024,\n,,,,\n1.5,set,b,1000000,\n":                                            "",
		`"time", "op", "key", "size", "note"` + "\n" + `"100µs","get","a","1,024","say ""hi""` + "\nand, so on\"\n1500.1 ms,set,b,1e6,5\" disk": "",
		"时间,操作,键,大小\n2024-01-31T23:59:59Z,读,a,1024\n2024-02-01T08:00:00.5+08:00,写,b,1000000\n":                                                  "",
		"date,time,op,key,size\n2024/1/31,23:59:59,get,a,1024\n2024/2/1,0:00:00.5,set,b,1000000\n":                                              "",
		"time,op,key,size\n1700000000000000000,get,a,1024\n\ufefftime,op,key,size\n1700000001500000000,set,b,1e6\n":                             "",
		"id,time,op,key,size\n1,20240131120000,get,a,1024\n2,20240131120001.5,set,b,1e6\n":                                                      "",
		"when,what,Item No,size\n0,fetch,a,1024\n1500,purge,b,1e6\n": `columns = { time = "when", op = 2, Key = "item no" }
			time_unit = "ms"
			operations = { read = "fetch", write = ["PURGE"] }`,
		"time,op,key,size\n999.125,get,a,1024\n\"1,000.625\",set,b,\"1,000,000.0\"\n":    "",
		"time;op;key;size\n999,125;get;a;1024\n1.000,625;set;b;1.000.000\n":              "",
		"ID,4711\nURL,shop.example.com\ntime,op,key,size\n0,get,a,1024\n1.5,set,b,1e6\n": "",
		"0,get,a,1024\n1.5,set,b,1e6\n":                                                  "columns = { time = 1, op = 2, key = 3, size = 4 }",
		"when,what,item,n\n0,get,a,1024\n1.5,set,b,1e6":                                  "columns = { time = 1, op = 2, key = 3, size = 4 }",
	} {
		expect(t, text, toml, true, want)
	}
}

func TestAFillIsNoWrite(t *testing.T) {
	for _, c := range []struct{ text, toml, want string }{
		// Each miss accounts for one set, and not for ever.
		{"0,a,1,0,1,get,0\n0,a,1,0,2,get,0\n1,a,1,5,1,set,0\n1,a,1,5,2,set,0\n1,a,1,5,3,set,0\n", "", "read a, read a, write a"},
		{"0,a,1,0,1,get,0\n6,a,1,5,1,set,0\n", "", "read a, write a"},
		{"0,a,1,0,1,get,0\n6,a,1,5,1,set,0\n", `fill_within = "6s"`, "read a"},
		{"0,a,1,5,1,get,0\n0,b,1,0,1,get,0\n0,a,1,5,1,set,0\n", "", "read a, read b, write a"},
		{"0,a,1,0,1,get,0\n0,a,1,5,1,set,0\n", `operations.write = "set"`, "read a, write a"},
		{"0,a,1,0,1,get,0\n0,a,1,0,1,delete,0\n", `operations.delete = "delete"`, "read a, delete a"},
		{"key,op,size,op_count,key_size\na,GET,0,1,1\nb,GET,5,2,1\na,SET,5,1,1\nb,SET,5,1,1\n", "", "read a, read b ×2, write b"},
		{"op,key,hit\nget,a,MISS\nset,a,\nget,a,hit\nset,a,\n", "", "read a, read a, write a"},
		// Without hits, a TTL tells when a get must have hit.
		{"time,op,key,ttl\n0,get,a,\n0,set,a,10\n5,get,a,\n5,set,a,10\n15,get,a,\n15,set,a,10\n", "", "read a, read a, write a, read a"},
		// With neither, a csv is the application's log unless it is said not to be.
		{"op,key\nget,a\nset,a\n", "", "read a, write a"},
		{"op,key\nget,a\nset,a\nset,a\n", `operations.fill-or-write = "set"`, "read a, write a"},
		{"op,key,hit\ndelete,a,\nget,a,0\nset,a,\n", `operations.delete = "delete"`, "delete a, read a, write a"},
		// At a cache a delete is an invalidation, and the set after the next miss is a fill.
		{"op,key,hit\ndelete,a,\nget,a,0\nset,a,\n", "", "write a, read a"},
		{"op,key\ndelete,a\nget,a\nset,a\n", `operations.fill-or-write = "set"`, "write a, read a"},
		{"timestamp,key,key_size,value_size,client_id,operation,ttl\n0,a,1,5,1,get,0\n0,a,1,5,1,set,9\n0,a,1,0,1,delete,0\n", "", "read a, write a, write a"},
		// A key's first gets may have hit, so they account only for sets that come at once. After a delete they can't have.
		{"time,op,key,ttl\n0.1,get,a,\n0.2,get,a,\n0.3,set,a,9\n0.9,set,a,9\n", "", "read a, read a, write a"},
		{"time,op,key,ttl\n0.1,get,a,\n0.9,set,a,9\n", "", "read a, write a"},
		{"time,op,key,ttl\n1,get,a,\n2,set,a,9\n", "", "read a"},
		{"time,op,key,ttl\n0,del,a,\n0.1,get,a,\n3.9,set,a,9\n", "", "write a, read a"},
		{"op,key\nget,a\nget,s:1\n", `ignore = "^s:"`, "read a"},
	} {
		expect(t, c.text, c.toml, false, c.want)
	}
}

// The fixture is from Redis 7.0.15.
func TestARealCapture(t *testing.T) {
	text, err := os.ReadFile("testdata/cache-aside.monitor")
	if err != nil {
		t.Fatal(err)
	}
	r := expect(t, string(text), "", false, "read product:1, read product:1, read product:1, write product:1, write product:1, read product:1, "+
		`read 商品:2, read "say \"hi\"\\\n", read "\x00\xff", `+
		"read cart:7, read cart:7, write cart:7, write views, write product:1, write 商品:2, read cart:7, read db3/product:1")
	want := []string{
		"x, read as monitor: requests 17, skipped 18",
		"  read: get 5, mget 3, hgetall 3",
		"  write: unlink 2, set 1, del 1, hset 1, incr 1",
		"  fill (skipped): hset 3, mset 2, set 1, setnx 1, setex 1",
		"  skip: command 2, ping 1, get 1, del 1, eval 1, pexpire 1, multi 1, exec 1, select 1",
		"  fills that are guessed, being among the first sets of their key: 5; if the application writes through, they may be writes",
	}
	if got := r.Lines("x"); !slices.Equal(got, want) || r.Requests+r.Skipped != r.Records {
		t.Errorf("%d records:\n%s", r.Records, strings.Join(got, "\n"))
	}
}

func TestTheTickIsTheResolutionOfTheTimes(t *testing.T) {
	for times, want := range map[string]time.Duration{
		"5 5 5": time.Second, "0 10 30": time.Second, "0.25 1.25": 10 * time.Millisecond, "1700000000000 1700000002000": time.Second,
		"1700000000.000001 1700000001": time.Microsecond, "2024-01-31T10:00 2024-01-31T10:01": time.Minute, "0 10 20 30 40 50 60 70 80 100": 10 * time.Second,
	} {
		if r, _, err := read(t, "time,key\n"+strings.ReplaceAll(times+" ", " ", ",a\n"), ""); err != nil || r.Tick != want {
			t.Errorf("%s: got %+v and %v, want %s", times, r, err, want)
		}
	}
}

func TestDisorderAndTruncationAreReported(t *testing.T) {
	r := expect(t, "time,key\n1,a\n3,b\n2,c\n4,d\n", "", true, "0s read a 0B, 2s read b 0B, 2s read c 0B, 3s read d 0B")
	if late := r.OutOfOrder; late == nil || *late != (Disorder{Records: 1, FirstLine: 4, WorstSeconds: 1}) {
		t.Errorf("got %+v", late)
	}
	for text, line := range map[string]int64{
		"key,op,size\na,get,1\nb,get":                      3,
		"key,op\na,get\nb,ge":                              3,
		"op,key\nget,a\nget,\"b":                           3,
		"0,a,1,5,1,get,0\n0,b,1,5,1,get":                   2,
		"1.0 [0 x] \"get\" \"a\"\n2.0 [0 x] \"get\" \"b":   2,
		oracleRecord(0, 1, 1, -1) + "\x00\x00\x00\x00\x02": 2,
	} {
		if r, _, err := read(t, text, ""); err != nil || r.Requests != 1 || r.Truncated == nil || r.Truncated.Line != line {
			t.Errorf("%q: got %+v and %v", text, r, err)
		}
	}
	var long strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&long, "key%06d\n", i)
	}
	for _, whole := range []string{gzipped(long.String()), zstded(long.String())} {
		r, keys, err := read(t, whole[:len(whole)*3/4], "")
		if err != nil || r.Truncated == nil || r.Truncated.Line != r.Requests+1 || keys.Name(keys.Len()) != fmt.Sprintf("key%06d", r.Requests-1) {
			t.Errorf("got %+v and %v", r.Report, err)
		}
	}
}

func TestBadTracesAreRefusedWithTheLineAndCause(t *testing.T) {
	corrupt := []byte(gzipped("a\nb"))
	corrupt[len(corrupt)-5]++
	var cacheSide strings.Builder
	for i := range 10 {
		fmt.Fprintf(&cacheSide, "get,%d\nset,%[1]d\n", i)
	}
	for _, c := range []struct{ text, toml, want string }{
		{"\n\n", "", "x holds no keys"},
		{"time,key\n", "", "x holds no keys"},
		{"1.0 [0 x] \"ping\"\n", "", "all 1 of its operations were skipped"},
		{"a\n\x1f\x8b\x08\x00", "", "x:2: this is not a line of text"},
		{"a\x00\n\x00b\x00\n\x00", "", "x:1: this is not a line of text"},
		{string(corrupt), "", "invalid checksum"},
		{"a\n" + strings.Repeat("k", 1<<20+1), "", "x:2: a line in a trace may have at most 1 MB"},
		{"a\n" + strings.Repeat("k", 2<<20) + "\n", "", "x:2: a line in a trace may have at most 1 MB"},
		{"key,count\na,6e9\nb,6e9", "", "x:3: a trace, like a cell, may have at most 10 billion requests"},
		{strings.Repeat("text, not records. ", 3), `format = "oracle-general"`, "x: record 1: this is not an oracle-general record"},
		{"a\nb\n", `format = "monitor"`, "x:1: expected a line of MONITOR output"},
		{"a,b\n", `format = "twitter"`, "x:1: expected Twitter's seven cells"},
		{"1700000000,a\n1700000001,b\n", "", `x:1: none of "1700000000", "a" is a heading for the key`},
		{"time,key\n1,a\n", `columns.key = "item"`, "x:1: `columns.key` is \"item\", but the columns are \"time\", \"key\""},
		{"time,key\n1,a\n", `columns.op = "verb"`, "x:1: `columns.op` is \"verb\""},
		{"id,url\n1,a\n", "", `x:1: both "id" and "url" could be the key`},
		{"timestamp,key,time_ms\n1,a,2\n", "", `x:1: both "timestamp" and "time_ms" could be the time`},
		{"1700000000 a 120\n", "", "x: its lines look like a log"},
		{`10.0.0.1 - - [31/Jan/2024:12:00:00 +0000] "GET /a"`, "", "x: its lines look like a log"},
		{`{"key": "a", "op": "get"}`, "", "x: its lines look like a log"},
		{"time key size\n0 7 100\n0 8 100\n", "", "x: its lines look like a log"},
		{"GET a\nSET b\n", "", "x: its lines look like a log"},
		{"0,7,100\n0,8,100\n", "", `x:1: none of "0", "7", "100" is a heading`},
		{"offset_ms,key\n0,a\n", "", `the column "offset_ms" may be the time`},
		{"logged,key\n31/01/2024 10:00:00,a\n", "", "which may be the time"},
		{"key,count\n" + strings.ReplaceAll("a b c d e f g h i j k l m n o p q r s t ", " ", ",5\n"), "", "a table of totals"},
		{"when,key\n1700000000,a\n", "", `x:2: column 1 holds "1700000000", which may be the time`},
		{"what,key\nset,a\n", "", `x:2: column 1 holds "set", which may be the op`},
		{"op,key\nget,a\npurge,a\n", "", `x:3: unknown operation "purge"`},
		{"op,key\nget,a\n,a\n", "", `x:3: the op is ""`},
		{"op,key\nget,\n", "", "x:2: the key is empty"},
		{"op,key\nget,a,b\n", "", "x:2: expected 2 cells, not 3"},
		{"op,key\nget\nget,a\n", "", "x:2: expected 2 cells, not 1"},
		{"op,key\nget,a\nget,\"b\nget,c\nget,d", "", "x:3: a quote is never closed"},
		{"op,key\nget,1.23E+15\n", "", "x:2: the key is \"1.23E+15\": a spreadsheet has rounded it"},
		{"time,key\n1.70E+09,a\n", "", "a spreadsheet has rounded it"},
		{"time,key\n45322.5,a\n", "", "it may be a spreadsheet's count of days"},
		{"time,key\n01/02/2024 10:00:00,a\n", "", "either the day or the month may be first"},
		{"time,key\n1,a\n,b\n", "", `x:3: the time is ""`},
		{"time,key\n12:00:00.5,a\n12:00:00.6.7,b\n", "", `x:3: the time is "12:00:00.6.7"`},
		{"op,key\n" + strings.Repeat("get,a\n", 5000) + "purge,a\n" + strings.Repeat("get,a\n", 5000) + "get,\"", "", `x:5002: unknown operation`},
		{"time,key\nnan,a\n", "", `x:2: the time is "nan"`},
		{"time\tkey\n1,500\ta\n", "", "may group thousands or begin a fraction"},
		{"key,size\na,25.000\n", "", "may group thousands or begin a fraction"},
		{"0,a,1\n0,a,1,5,1,get,0\n", "", "x:1: expected 7 cells, not 3"},
		{"key,size\na,-1\n", "", `x:2: the size is "-1"`},
		{"time,key\n10,a\n4,b\n", "", "x:3: the time goes back by 6s"},
		{"time,key\n0.3,a\n0.2,b\n0.1,c\n", "", "x:3: from here on, 2 of 3 records are out of order"},
		{"op,key\n" + cacheSide.String(), "", "x:3: like this one, 10 of 10 sets follow a single get"},
		{"a", `columns.time = 1`, "`columns.time` is set, but the format is keys"},
		{"a", `ignore = "("`, "ignore: error parsing regexp"},
		{"a", `operations = { read = "x", skip = "X" }`, "under both `read` and `skip`"},
	} {
		if _, _, err := read(t, c.text, c.toml); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.text, err, c.want)
		}
	}
	if _, _, err := read(t, strings.Repeat("k", 1<<20)+"\r\n", ""); err != nil {
		t.Errorf("a line at the limit: %v", err)
	}
}

// longTrace has every request at a time of its own, so that both spools pass their tails.
func longTrace(requests int) string {
	text := []byte("time,key\n")
	for i := range requests {
		text = fmt.Appendf(text, "%d.%03d,k%d\n", i/1000, i%1000, i%5000)
	}
	return string(text)
}

func TestALongTraceIsKeptOutOfMemory(t *testing.T) {
	const requests = 600_000
	text, dir := longTrace(requests), t.TempDir()
	t.Setenv("TMPDIR", dir)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, _ = read(t, text[:len(text)/3], "")
	runtime.ReadMemStats(&after)
	third := after.TotalAlloc - before.TotalAlloc
	r, keys, err := read(t, text, "")
	if runtime.ReadMemStats(&before); err != nil || before.TotalAlloc-after.TotalAlloc > third+100_000 {
		t.Fatalf("a third allocates %d bytes, and the whole %d: %v", third, before.TotalAlloc-after.TotalAlloc, err)
	}
	c := r.Cursor()
	for range 2 {
		var n int64
		for ; c.Next(); n++ {
			if c.ID != 1+n%5000 || c.At != time.Duration(n)*time.Millisecond {
				t.Fatalf("request %d is %+v", n, c.Run)
			}
		}
		if c.Rewind(); n != requests || keys.Name(5000) != "k4999" {
			t.Fatalf("%d requests", n)
		}
	}
	if runtime.GOOS == "windows" {
		return
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	if _, _, err := read(t, text, ""); !errors.Is(err, ErrSpool) {
		t.Errorf("with no temporary folder: %v", err)
	}
}

func TestAScanCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	endless := readerFunc(func(p []byte) (int, error) { return copy(p, "\n\n\n\n"), nil })
	time.AfterFunc(time.Millisecond, cancel)
	if _, err := scan(ctx, "x", endless, DefaultOptions(), new(Keys)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTopKeysComeInOrderWithTheEarlierOfEqualsFirst(t *testing.T) {
	_, keys, _ := read(t, "key,count\na,1\nb,3\nc,2\nd,3\ne,1\nf,9\ng,2\n", "")
	for n := range 9 {
		if got, want := keys.Top(n, keys.Reads), []int64{6, 2, 4, 3, 7, 1, 5}[:min(n, 7)]; !slices.Equal(got, want) {
			t.Errorf("top %d: %v", n, got)
		}
	}
}
