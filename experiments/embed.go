// Package experiments holds the built-in experiment files.
package experiments

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.toml
var files embed.FS

// Default is the experiment that runs when none is named.
const Default = "tour"

// Names lists the built-ins, in alphabetical order.
func Names() []string {
	names, _ := fs.Glob(files, "*.toml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// Text returns a built-in's TOML, and false if there is none of that name.
func Text(name string) ([]byte, bool) {
	text, err := files.ReadFile(name + ".toml")
	return text, err == nil
}
