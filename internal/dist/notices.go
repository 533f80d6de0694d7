package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// FreeType's licence asks for its sentence.
const preface = `cachelab includes the following work of others, under these terms.
It is based in part on the work of the FreeType Team, which it uses under the FreeType License.
`

// A linked is a package in the program, as go list describes it.
type linked struct {
	Dir, Root           string
	GoFiles, EmbedFiles []string
	Module              *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// A library is a module, or Go itself, with the folders that the program takes anything from.
type library struct {
	root    string
	ours    bool
	folders map[string]bool
}

func (t target) libraries() (map[string]library, error) {
	listing, err := t.goCommand("list", "-deps", "-json=Dir,Root,GoFiles,EmbedFiles,Module", program)
	if err != nil {
		return nil, err
	}
	libraries := map[string]library{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p linked
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		name, l := "Go", library{root: p.Root, folders: map[string]bool{}}
		if m := p.Module; m != nil {
			name, l.root, l.ours = strings.TrimSpace(m.Path+" "+m.Version), m.Dir, m.Main
		}
		if _, known := libraries[name]; !known {
			libraries[name] = l
		}
		within, err := filepath.Rel(l.root, p.Dir)
		if err != nil {
			return nil, err
		}
		for _, file := range slices.Concat(p.GoFiles, p.EmbedFiles) {
			for folder := path.Join(filepath.ToSlash(within), file); folder != "."; {
				folder = path.Dir(folder)
				libraries[name].folders[folder] = true
			}
		}
	}
	return libraries, nil
}

var noticeName = regexp.MustCompile(`(?i)licen[cs]e|copying|notice|patents`)

// noticeFiles lists the files, and the files in folders, that have a notice's name.
func (l library) noticeFiles() (files []string, err error) {
	err = fs.WalkDir(os.DirFS(l.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch notice := noticeName.MatchString(name); {
		case err != nil:
			return err
		case entry.IsDir() && !notice && !l.folders[name]:
			return fs.SkipDir
		case !entry.IsDir() && notice && path.Ext(name) != ".go" && (!l.ours || name != "LICENSE"):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

// notices returns the terms of everything that is linked or embedded in the program.
func (t target) notices() (string, error) {
	libraries, err := t.libraries()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.WriteString(preface)
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		l := libraries[name]
		files, err := l.noticeFiles()
		if err != nil {
			return "", err
		}
		if len(files) == 0 && !l.ours {
			return "", fmt.Errorf("%s has no licence file in %s", name, l.root)
		}
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(l.root, file))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&out, "\n======== %s: %s\n\n%s", name, file, text)
		}
	}
	return out.String(), nil
}
