package diagram

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

func example(key string) *Diagram {
	return &Diagram{
		Title: "A race", Conclusion: "So " + key + " is wrong.",
		Actors: []Actor{{"Reader", "instance 1"}, {Name: "Writer"}, {Name: "Redis"}},
		Stores: []string{"cache", "db"}, Start: []string{"-", "v1"},
		Steps: []Step{
			{Time: "1.5s", From: 0, To: 2, Text: "GET " + key, Reply: "nil", Values: []string{"-", "v1"}},
			{Time: "12.5s", From: 1, To: 2, Text: "DEL " + key, Failed: true, Blamed: true, Values: []string{"", "v2"}},
			{From: 2, To: 0, Text: "notice", Values: []string{"v1", "v2"}},
			{From: 0, To: 0, Text: "answers v1", Values: []string{"v1", "v2"}},
		},
	}
}

func TestTextKeepsItsColumnsWithWideCharacters(t *testing.T) {
	const want = `A race

              Reader    Writer         Redis   cache  db
            instance 1
                 │         │             │     -      v1
  1   1.5s       ├─ GET 商品 → nil ─────>│     -      v1
  2  12.5s       │         ├─ DEL 商品 ─x│            v2  !
  3              │<───────────── notice ─┤     v1     v2
  4              ● answers v1            │     v1     v2

So 商品 is wrong.
`
	if got := example("商品").Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

const hostile = "a;b #1 <script>&\"\n\x1b[31m%%"

func TestMermaidKeepsAKeyAsText(t *testing.T) {
	const key = "a#59;b #35;1 #60;script#62;#38;\"��[31m#37;#37;"
	want := `sequenceDiagram
    participant a0 as Reader<br/>instance 1
    participant a1 as Writer
    participant a2 as Redis
    Note over a0,a2: A race
    Note right of a2: cache: -, db: v1
    a0->>a2: 1. 1.5s GET KEY → nil
    Note right of a2: cache: -, db: v1
    rect rgba(213, 94, 0, 0.15)
    a1-xa2: 2. 12.5s DEL KEY
    Note right of a2: db: v2
    end
    a2->>a0: 3. notice
    Note right of a2: cache: v1, db: v2
    Note over a0: 4. answers v1
    Note right of a2: cache: v1, db: v2
    Note over a0,a2: So KEY is wrong.
`
	if got := example(hostile).Mermaid(); got != strings.ReplaceAll(want, "KEY", key) {
		t.Errorf("got\n%s", got)
	}
}

func TestSVGKeepsAKeyAsTextAndHasAGroupForEachStep(t *testing.T) {
	decoder, steps, text := xml.NewDecoder(strings.NewReader(example(hostile).SVG())), 0, ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			if token.Name.Local == "g" {
				steps++
			}
		}
	}
	if steps != 4 || !strings.Contains(text, `GET a;b #1 <script>&"`) {
		t.Errorf("%d steps, and the text %q", steps, text)
	}
	if strings.Contains(example(hostile).Text(), "\x1b") {
		t.Error("the text has an escape for the terminal")
	}
}
