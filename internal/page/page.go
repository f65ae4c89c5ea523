// Package page builds the audit page: the files in web, package wasm compiled for the browser, and a
// configuration. The result is a flat folder of static files.
package page

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/internal/page/view"
)

// program is the wasm, gzipped. The page unzips it itself, so that it is small from any host. The name
// keeps hosts from unzipping it first.
const program = "anchorlog.wasm.bin"

// Files is a built site, by file name.
type Files map[string][]byte

// Build needs the go command, and takes some seconds the first time.
func Build(ctx context.Context, site view.Site) (Files, error) {
	source, err := findSource(ctx)
	if err != nil {
		return nil, err
	}
	files := Files{}
	if files[program], err = compile(ctx, source.dir); err != nil {
		return nil, err
	}
	// Go's loader must be that of the toolchain that compiled the program.
	goroot, err := runGo(ctx, source.dir, nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	if files["wasm_exec.js"], err = os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm", "wasm_exec.js")); err != nil {
		return nil, err
	}
	web := filepath.Join(source.dir, "internal", "page", "web")
	entries, err := os.ReadDir(web)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); slices.Contains([]string{".html", ".css", ".js", ".svg"}, filepath.Ext(name)) {
			if files[name], err = os.ReadFile(filepath.Join(web, name)); err != nil {
				return nil, err
			}
		}
	}
	site.Version = source.version
	return files.With(site)
}

// With returns the same site with another configuration.
func (f Files) With(site view.Site) (Files, error) {
	var config bytes.Buffer
	err := jsonfile.Write(&config, site)
	files := maps.Clone(f)
	files["config.json"] = config.Bytes()
	return files, err
}

func compile(ctx context.Context, dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "anchorlog-page-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "checker.wasm")
	// With no path, stamp or build id in it, anyone can build the same bytes and compare.
	if _, err := runGo(ctx, dir, []string{"GOOS=js", "GOARCH=wasm"},
		"build", "-mod=readonly", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", out, "./internal/page/wasm"); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err = w.Write(wasm)
	err = errors.Join(err, w.Close())
	return zipped.Bytes(), err
}

// Write saves the site in dir, which it makes if need be. It replaces the files of an earlier build, and no others.
func (f Files) Write(dir string) error {
	names := slices.Sorted(maps.Keys(f)) // the program is first, so a folder left half written is known as ours
	if _, err := os.Stat(filepath.Join(dir, program)); errors.Is(err, fs.ErrNotExist) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return fmt.Errorf("%s holds a %s that is no part of an audit page: choose an empty folder", dir, name)
			}
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), f[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

// ServeHTTP serves the site at the root.
func (f Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	content, ok := f[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // which a page cannot set for itself
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// Serve serves the site on a port of 127.0.0.1, a free one for 0, until stop is called.
func (f Files) Serve(port uint16) (url string, stop func() error, err error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: f, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	return "http://" + listener.Addr().String() + "/", server.Close, nil
}
