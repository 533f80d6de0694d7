package traces

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes text safe to show: if it is empty, or has control characters or broken UTF-8, it is quoted as in Go.
func Printable(text string) string {
	if text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strconv.QuoteToGraphic(text)
}

// quote shows a piece of the file in a message.
func quote(text []byte) string {
	const most = 60
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(string(text[:most]), "") + "…")
	}
	return strconv.Quote(string(text))
}

func quoteAll(cells [][]byte) string {
	const most = 20
	var quoted []string
	for _, cell := range cells[:min(len(cells), most)] {
		quoted = append(quoted, quote(cell))
	}
	if len(cells) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
