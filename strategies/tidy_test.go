package strategies

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// topLevel returns the names that a file declares, and whether it declares a mechanism.
func topLevel(file *ast.File) (names []string, isMechanism bool) {
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				names = append(names, d.Name.Name)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if s, ok := spec.(*ast.TypeSpec); ok {
					names = append(names, s.Name.Name)
				} else if s, ok := spec.(*ast.ValueSpec); ok {
					for _, name := range s.Names {
						names = append(names, name.Name)
					}
				}
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if pair, ok := n.(*ast.KeyValueExpr); ok {
			key, ok := pair.Key.(*ast.Ident)
			isMechanism = isMechanism || ok && key.Name == "Layer"
		}
		return true
	})
	return names, isMechanism
}

// What mechanisms share lives in files that declare none. Only the registry, and
// Combine for its default, may name what a mechanism's own file declares.
func TestNoMechanismUsesAnothersCode(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	files, homes, mechanisms := map[string]*ast.File{}, map[string]string{}, 0
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || path == "registry.go" || path == "strategy.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = file
		if names, isMechanism := topLevel(file); isMechanism {
			mechanisms++
			for _, name := range names {
				homes[name] = path
			}
		}
	}
	for path, file := range files {
		for _, use := range file.Unresolved {
			if home := homes[use.Name]; home != "" {
				t.Errorf("%s uses %s, from %s", path, use.Name, home)
			}
		}
	}
	for _, m := range Builtin() {
		if m.Design == nil {
			mechanisms--
		}
	}
	if mechanisms != 0 {
		t.Errorf("each mechanism must have one file and one line in the registry, but the counts differ by %d", mechanisms)
	}
}
