package playground

import (
	"bytes"
	"cmp"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"example.com/cachelab/experiments"
	"example.com/cachelab/internal/web"
	"example.com/cachelab/notebooks"
)

var (
	titleLine = regexp.MustCompile(`(?m)^# (.*\S)`)
	runLine   = regexp.MustCompile(`(?m)^cachelab run ([a-z-]+)`)
)

// lesson serves the notebooks under their own names, so that their links work as they do on a Git host.
func lesson(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(r.PathValue("name"), "README.md")
	text, err := fs.ReadFile(notebooks.FS, name)
	if err != nil {
		return refuse(http.StatusNotFound, "the lessons have no %.80q", name)
	}
	if path.Ext(name) != ".md" {
		return respond(w, cmp.Or(map[string]string{".svg": "image/svg+xml"}[path.Ext(name)], "text/plain; charset=utf-8"), text)
	}
	var body bytes.Buffer
	document := parser.New(parser.WithExtensions(extension.NewGFMParser()), parser.WithAutoHeadingID()).Parse(text)
	if err := html.New(html.WithExtensions(extension.NewGFMHTMLRenderer())).Render(&body, text, document); err != nil {
		return err
	}
	p, data := web.Page{Title: name}, struct {
		Text        template.HTML
		Experiments []string
	}{Text: template.HTML(body.String())}
	if title := titleLine.FindSubmatch(text); title != nil {
		p.Title = string(title[1])
	}
	for _, run := range runLine.FindAllSubmatch(text, -1) {
		if name := string(run[1]); slices.Contains(experiments.Names(), name) && !slices.Contains(data.Experiments, name) {
			data.Experiments = append(data.Experiments, name)
		}
	}
	return writePage(w, p, "lesson", data)
}
