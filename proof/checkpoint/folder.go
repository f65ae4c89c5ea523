package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
)

// A Folder is a [Storage] in the local folder with this path, which Put creates if need be.
// Each object is a file with a random name, and its locator is "local:" and that name.
type Folder string

var folderLocator = regexp.MustCompile(`^local:([0-9a-f]{32})$`)

// Put implements [Storage]. It returns once the file is on disk.
func (f Folder) Put(ctx context.Context, r io.Reader) (string, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return "", err
	}
	var id [16]byte
	rand.Read(id[:])
	name := fmt.Sprintf("%x", id)
	// No rename is needed: until Put returns, nobody knows the name.
	file, err := os.OpenFile(filepath.Join(string(f), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	if _, err = io.Copy(file, cancellable{ctx, r}); err == nil {
		err = errors.Join(file.Sync(), f.sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(file.Name())
		return "", err
	}
	return "local:" + name, nil
}

func (f Folder) sync() error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Get implements [Storage]. It opens only regular files, so a link cannot lead out of the folder.
func (f Folder) Get(_ context.Context, locator string) (io.ReadCloser, error) {
	match := folderLocator.FindStringSubmatch(locator)
	if match == nil {
		return nil, errors.ErrUnsupported
	}
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, errors.New(err.Error()) // a missing folder is not a missing object
	}
	defer root.Close()
	info, err := root.Lstat(match[1])
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := root.Open(match[1])
	if err != nil {
		return nil, err
	}
	return file, nil
}
