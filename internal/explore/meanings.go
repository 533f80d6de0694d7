package explore

var meanings = map[Property]string{
	"converges":     "once all is quiet, no cache holds a value that differs from the database",
	"fresh":         "no read is older than a write that returned before it began",
	"monotonic":     "no read is older than one that finished before it began",
	"committed":     "no read sees a value that was never committed",
	"single-load":   "no two loads of the row overlap, unless a write came between",
	"owner-release": "no process removes a lock that another holds",
}

// Meaning says when the property holds.
func (p Property) Meaning() string { return meanings[p] }
