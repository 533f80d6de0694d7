// Dist builds the release archives into dist/. Run it from the repository's root, as `make dist` does.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const program = "example.com/cachelab/cmd/cachelab"

type target struct{ os, arch string }

var targets = []target{{"windows", "amd64"}, {"darwin", "arm64"}, {"darwin", "amd64"}, {"linux", "amd64"}, {"linux", "arm64"}}

func main() {
	log.SetFlags(0)
	for _, t := range targets {
		name, err := t.release("dist")
		if err != nil {
			log.Fatalf("%s/%s: %v", t.os, t.arch, err)
		}
		fmt.Println(name)
	}
}

func (t target) goCommand(args ...string) ([]byte, error) {
	c := exec.Command("go", args...)
	c.Env, c.Stderr = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0"), os.Stderr
	return c.Output()
}

// release writes an archive of one folder into dir, and returns its path.
func (t target) release(dir string) (string, error) {
	stage, err := os.MkdirTemp("", "cachelab-dist")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	name := "cachelab-" + t.os + "-" + t.arch
	if err := errors.Join(t.stage(filepath.Join(stage, name)), os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	extension, pack := ".tar.gz", packTar
	if t.os == "windows" {
		extension, pack = ".zip", packZip
	}
	archive, err := os.Create(filepath.Join(dir, name+extension))
	if err != nil {
		return "", err
	}
	return archive.Name(), errors.Join(pack(archive, os.DirFS(stage)), archive.Close())
}

func (t target) stage(folder string) error {
	// Given a folder, go build makes it and names the program as the target expects.
	if _, err := t.goCommand("build", "-trimpath", "-ldflags=-s -w", "-o", folder+"/", program); err != nil {
		return err
	}
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	notices, err := t.notices()
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "LICENSE"), licence, 0o644),
		os.WriteFile(filepath.Join(folder, "NOTICES.txt"), []byte(notices), 0o644),
	)
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
