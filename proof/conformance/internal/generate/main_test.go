package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

func TestCommittedCasesAreCurrent(t *testing.T) {
	const advice = "run go generate ./proof/conformance"
	generated := generate()
	committed, err := fs.Glob(conformance.FS(), "*/*")
	if err != nil || len(committed) != len(generated) {
		t.Errorf("%d cases are committed (%v) and %d generated: %s", len(committed), err, len(generated), advice)
	}
	for name, want := range generated {
		if got, err := fs.ReadFile(conformance.FS(), name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs from the generator's: %s", name, advice)
		}
	}
}

func TestZippedIsGzip(t *testing.T) {
	for _, text := range []string{"", "a", "é🚀\xff", padded("{}", 259), padded("{}", 261), padded("{}", 5000)} {
		r, err := gzip.NewReader(strings.NewReader(zipped(text)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || string(got) != text {
			t.Errorf("%.20q came back as %.20q, %v", text, got, err)
		}
	}
}
