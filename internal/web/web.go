// Package web holds what the report and the playground share in the browser: the frame
// of a page, its style, and the script that draws charts. A page needs no other file.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"strings"
)

//go:embed *.html *.css *.js uplot
var files embed.FS

func read(names ...string) (text string) {
	for _, name := range names {
		contents, _ := files.ReadFile(name) // it is embedded
		text += string(contents) + "\n"
	}
	return text
}

var (
	style  = read("uplot/uPlot.min.css", "style.css")
	script = "/*! uPlot\n\n" + read("uplot/LICENSE") + "*/\n" + read("uplot/uPlot.iife.min.js", "charts.js", "view.js")
	frame  = template.Must(template.ParseFS(files, "frame.html"))
)

// Templates parses a package's own templates, which may use those in parts.html.
func Templates(own fs.FS) *template.Template {
	return template.Must(template.Must(template.ParseFS(files, "parts.html")).ParseFS(own, "*.html"))
}

// Render returns what a template makes of the data.
func Render[T any](t *template.Template, name string, data T) (template.HTML, error) {
	var out strings.Builder
	err := t.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// A Slider picks one of some values, and its own value is that one's position. It is for the template "slider".
type Slider struct {
	Name, Help string
	Stops      []string
	At         int
}

// Last returns the highest position.
func (s Slider) Last() int { return len(s.Stops) - 1 }

// A Page is a whole document.
type Page struct {
	Title string
	Body  template.HTML
	// Script follows the shared one. A page without it gets neither.
	Script string
}

// Write lets the page run only its own script, and ask nothing of any server but its own.
func (p Page) Write(w io.Writer) error {
	code := ""
	if p.Script != "" {
		// A browser hashes the script without the carriage returns that a checkout on Windows adds.
		code = strings.ReplaceAll(script+p.Script, "\r", "")
	}
	hash := sha256.Sum256([]byte(code))
	return frame.Execute(w, struct {
		Page
		Hash  string
		Style template.CSS
		Code  template.JS
	}{p, base64.StdEncoding.EncodeToString(hash[:]), template.CSS(style), template.JS(code)})
}
