package page

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/internal/testenv"
)

func TestWriteReplacesOnlyAnEarlierBuild(t *testing.T) {
	dir := t.TempDir()
	index := filepath.Join(dir, "index.html")
	if err := os.WriteFile(index, []byte("our home page"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Files{program: nil, "index.html": []byte("first")}.Write(dir)
	if kept, _ := os.ReadFile(index); err == nil || string(kept) != "our home page" {
		t.Fatalf("the folder's own page is now %q: %v", kept, err)
	}
	if err := os.Rename(index, filepath.Join(dir, "home.html")); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"first", "second"} {
		err := Files{program: nil, "index.html": []byte(content)}.Write(dir)
		if got, _ := os.ReadFile(index); err != nil || string(got) != content {
			t.Errorf("wrote %q, found %q: %v", content, got, err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "home.html")); err != nil {
		t.Error(err)
	}
}

func TestAPublishedSourceMustHaveTheProgramsChecksum(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	// Any module will do that go has fetched in order to build this test.
	sums, err := os.ReadFile(filepath.Join(testenv.Root(), "go.sum"))
	if err != nil {
		t.Fatal(err)
	}
	listed, err := runGo(t.Context(), ".", nil, "list", "-f", "{{.Module.Path}} {{.Module.Version}}", "github.com/go-json-experiment/json")
	if err != nil {
		t.Fatal(err)
	}
	_, sum, _ := strings.Cut(string(sums), strings.TrimSpace(string(listed))+" ")
	m := &debug.Module{Path: strings.Fields(string(listed))[0], Version: strings.Fields(string(listed))[1], Sum: strings.Fields(sum)[0]}
	if s, err := download(t.Context(), m); err != nil || s.version != m.Version || !strings.HasSuffix(s.dir, "json@"+m.Version) {
		t.Errorf("found %+v: %v", s, err)
	}
	m.Sum = "h1:another"
	if _, err := download(t.Context(), m); err == nil || !strings.Contains(err.Error(), "was built from h1:another") {
		t.Errorf("with another checksum: %v", err)
	}
}

func TestACheckoutMustBeAtTheProgramsCommit(t *testing.T) {
	info := &debug.BuildInfo{Main: debug.Module{Path: module}}
	if s, err := checkout(t.Context(), info); err != nil || s.dir != testenv.Root() {
		t.Errorf("found %+v: %v", s, err)
	}
	info.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: strings.Repeat("0", 40)}}
	if _, err := checkout(t.Context(), info); err == nil || !strings.Contains(err.Error(), "build it again") {
		t.Errorf("at another commit: %v", err)
	}
}
