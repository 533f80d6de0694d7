package traces

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkScan parses each format, with 50,000 keys.
func BenchmarkScan(b *testing.B) {
	const records, start = 500_000, 1_700_000_000
	for _, c := range []struct {
		name, header string
		line         func(i, key int) string
	}{
		{"keys", "", func(_, key int) string { return fmt.Sprintf("product:%d\n", key) }},
		{"csv-epoch", "time,op,key\n", func(i, key int) string { return fmt.Sprintf("%d,get,product:%d\n", start*1000+i, key) }},
		{"csv-iso", "time,op,key\n", func(i, key int) string {
			return fmt.Sprintf("%s,get,\"product:%d\"\n", time.UnixMilli(int64(start*1000+i)).UTC().Format("2006-01-02 15:04:05.000"), key)
		}},
		{"twitter", "", func(i, key int) string { return fmt.Sprintf("%d,product:%d,13,250,7,get,0\n", i/5000, key) }},
		{"meta", "op_time,key,key_size,op,op_count,size,cache_hits,ttl\n", func(i, key int) string { return fmt.Sprintf("%d,%x,13,GET,1,250,1,0\n", i/5000, key) }},
		{"monitor", "OK\n", func(i, key int) string {
			return fmt.Sprintf("%d.%06d [0 10.0.0.1:50000] \"GET\" \"product:%d\"\n", start, i, key)
		}},
		{"oracle-general", "", func(i, key int) string { return oracleRecord(uint32(i/5000), uint64(key), 250, -1) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var text strings.Builder
			text.WriteString(c.header)
			for i := range records {
				text.WriteString(c.line(i, i*i%100_003))
			}
			for b.Loop() {
				if _, _, err := read(b, text.String(), ""); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*records), "ns/record")
		})
	}
}
