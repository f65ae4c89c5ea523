package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestALocatorCannotLeaveTheFolder(t *testing.T) {
	outside := t.TempDir()
	folder, secret := Folder(filepath.Join(outside, "objects")), filepath.Join(outside, "secret")
	locator := must(folder.Put(t.Context(), strings.NewReader("object")))
	if err := os.WriteFile(secret, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{"local:../secret", "local:" + secret, "file://" + secret, locator + "/../../secret", locator + "\n", "local:", ""} {
		if _, err := folder.Get(t.Context(), bad); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	name := strings.Repeat("a", 32)
	if _, err := folder.Get(t.Context(), "local:"+name); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing object: %v", err)
	}
	if err := os.Symlink(secret, filepath.Join(string(folder), name)); err != nil {
		t.Log("this system makes no links:", err)
	} else if _, err := folder.Get(t.Context(), "local:"+name); err == nil {
		t.Error("a link was followed")
	}
}

func TestAFailedPutLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	_, err := Folder(dir).Put(t.Context(), io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrClosedPipe)))
	if files := must(os.ReadDir(dir)); !errors.Is(err, io.ErrClosedPipe) || len(files) > 0 {
		t.Fatalf("got %v and %v", err, files)
	}
}

func TestStoragesReadFromWhicheverHasTheObject(t *testing.T) {
	a, b := Folder(t.TempDir()), Folder(t.TempDir())
	locator := must(Storages{b, a}.Put(t.Context(), strings.NewReader("object")))
	object := must(Storages{a, b}.Get(t.Context(), locator))
	defer object.Close()
	if got := must(io.ReadAll(object)); string(got) != "object" {
		t.Errorf("got %q", got)
	}
	if _, err := (Storages{a, Storages{}}).Get(t.Context(), locator); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("where one could have had it: %v", err)
	}
	if _, err := (Storages{a, b}).Get(t.Context(), "ar://x"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("where none could: %v", err)
	}
}
