// Package notebooks holds the lessons, so that the binary can serve them.
package notebooks

import "embed"

// FS holds README.md, which is the index, the pages that it links to, the homework, and the charts under charts/.
//
//go:embed *.md *.toml charts
var FS embed.FS
