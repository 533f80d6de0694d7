package traces

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
)

// A sampled line is one of a file's first that aren't blank.
type sampled struct {
	text      []byte
	number    int64
	cells     [][]byte
	separator byte
}

// sample reads ahead, and leaves the input where it was.
func (in *input) sample() (head []byte, first []sampled, err error) {
	if head, err = in.Peek(bufferBytes); err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	text := (&input{Reader: bufio.NewReader(bytes.NewReader(head))}).lines()
	for line, err := text.nextText(); err == nil && len(first) < mostTitleLines; line, err = text.nextText() {
		s := sampled{text: bytes.Clone(line), number: text.line}
		s.cells, s.separator = splitAtBest(s.text)
		first = append(first, s)
	}
	return head, first, nil
}

var (
	monitorStart = regexp.MustCompile(`^\+?\d+\.\d+ \[\d+ \S+\] "`)
	tableName    = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zstd?)?$`)
	plainDecimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

	errOtherLog = errors.New("its lines look like a log, not like keys; convert it to csv, or set `format` to \"keys\" if whole lines are keys")
)

// detect names the format of a file from its first bytes. Whatever looks like a table is csv, which
// then asks for what it can't find: taken for keys, each of its lines would be a key of its own.
func detect(in *input, path string, o *Options) (string, error) {
	head, first, err := in.sample()
	if err != nil || isOracle(head) {
		return "oracle-general", err
	}
	namedAsTable := tableName.MatchString(path)
	var rows, logLines int
	for n, line := range first {
		cells, names := line.cells, headingsOf(line.cells)
		isHeader := slices.ContainsFunc(names, isKeyHeading) && !slices.ContainsFunc(cells, startsWithDigit)
		switch {
		case monitorStart.Match(line.text):
			return "monitor", nil
		case n == 0 && bytes.HasPrefix(line.text, []byte(`{"`)):
			return "", errOtherLog
		case slices.Contains(names, "op_count") && slices.Contains(names, "key_size"):
			return "meta", nil
		case o.Columns["key"] == "" && (isTwitter(cells) || isHeader && isTwitterHeader(cells)):
			return "twitter", nil
		case o.Columns["key"] != "", isHeader && (len(cells) > 1 || n == 0 && namedAsTable):
			return "csv", nil
		case len(cells) > 1 && line.separator != '|' && (namedAsTable || isRecord(cells)):
			rows++
		case isRecord(bytes.Fields(line.text)):
			logLines++
		}
	}
	// Most lines, since there may be titles and a header.
	switch {
	case rows > 0 && 2*rows >= len(first):
		return "csv", nil
	case logLines > 0 && 2*logLines >= len(first):
		return "", errOtherLog
	}
	return "keys", nil
}

// isRecord is true of several fields that begin with a number, or that include a time or an operation.
func isRecord(fields [][]byte) bool {
	return len(fields) > 1 && (plainDecimal.Match(fields[0]) || slices.ContainsFunc(fields, looksLikeTime) || slices.ContainsFunc(fields, looksLikeOperation))
}

func isTwitter(cells [][]byte) bool {
	if cells = slices.DeleteFunc(slices.Clone(cells), isEmpty); len(cells) < twitterWidth || !startsWithDigit(cells[0]) {
		return false
	}
	last := cells[len(cells)-5:] // three numbers, the operation and the TTL
	return len(slices.DeleteFunc(slices.Clone(last), startsWithDigit)) == 1 && !startsWithDigit(last[3])
}

func isTwitterHeader(cells [][]byte) bool {
	found, _ := findColumns(cells, nil)
	found[ttlRole] = absent
	return len(cells) == twitterWidth && found == twitterColumns && heading(string(cells[2])) == "key_size"
}

// bestHeader returns the number of the line that names the most columns, or zero. A title such as "ID,4711" names one too.
func bestHeader(first []sampled, chosen map[string]string) (number int64) {
	best := 0
	for _, line := range first {
		found, _ := findColumns(line.cells, chosen)
		if found[keyRole] == absent || !found.isHeader(line.cells, chosen) {
			continue
		}
		score := 2 * len(slices.DeleteFunc(slices.Clone(found[:]), func(i int) bool { return i == absent }))
		if heading(string(line.cells[found[keyRole]])) == "key" && len(line.cells) > 1 {
			score++
		}
		if score > best {
			best, number = score, line.number
		}
	}
	return number
}
