package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

const (
	version    = 1
	timeLayout = "2006-01-02T15:04:05-07:00"
)

// maxRecordSize has room for over two million anchors. Tests make it small.
var maxRecordSize int64 = 512 << 20

// A record is the stored file. embco's has only shop and seen, and in each sighting size, root and first_seen.
// Keys that we do not know are written back as they were.
type record struct {
	Version  uint64         `json:"version,omitzero"`
	Shop     *chain.Address `json:"shop"`
	ChainID  *uint64        `json:"chain_id,omitzero"`
	Contract *chain.Address `json:"contract,omitzero"`
	Seen     []sighting     `json:"seen"`
	Other    jsontext.Value `json:",embed"`
}

type sighting struct {
	Size       uint64         `json:"size"`
	Root       *merkle.Hash   `json:"root"`
	FirstSeen  stamp          `json:"first_seen"`
	Block      uint64         `json:"block,omitzero"`
	AnchoredAt stamp          `json:"anchored_at,omitzero"`
	Other      jsontext.Value `json:",embed"`
}

// A stamp is a time that keeps the spelling it was read in.
type stamp struct {
	time time.Time
	text string
}

func newStamp(t time.Time) stamp {
	if t.IsZero() {
		return stamp{}
	}
	t = t.UTC().Truncate(time.Second)
	return stamp{t, t.Format(timeLayout)}
}

func (s stamp) MarshalText() ([]byte, error) { return []byte(s.text), nil }

func (s *stamp) UnmarshalText(text []byte) error {
	s.text = string(text)
	return s.time.UnmarshalText(bytes.Replace(text, []byte(" "), []byte("T"), 1)) // RFC 3339 allows either, and Python writes both
}

func parseRecord(data []byte) (*record, error) {
	var r record
	if err := jsonfile.Read(bytes.NewReader(data), maxRecordSize, &r); err != nil {
		return nil, err
	}
	switch {
	case r.Version > version:
		return nil, fmt.Errorf("it has version %d, and this release reads up to version %d", r.Version, version)
	case r.Shop == nil || r.Seen == nil:
		return nil, errors.New(`it needs "shop" and "seen"`)
	}
	for i, s := range r.Seen {
		switch {
		case s.Size == 0 || s.Root == nil || s.FirstSeen.text == "":
			return nil, fmt.Errorf(`anchor %d needs "size", "root" and "first_seen"`, i+1)
		case i > 0 && s.Size <= r.Seen[i-1].Size:
			return nil, fmt.Errorf("anchor %d is no larger than the one before it", i+1)
		}
	}
	return &r, nil
}

// A recordFile is the place of a record, locked against every other witness.
type recordFile struct {
	path string
	lock *flock.Flock
}

func lockRecord(ctx context.Context, path string) (*recordFile, error) {
	// Saving renames over the path, which would replace a link and leave the real record behind.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, unreadable(info.Name(), err)
		}
	}
	// The lock is a file of its own, because the record's is replaced. It stays: removing it would let two runs lock two files.
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return nil, proof.Classify(err)
		}
		return nil, notSaved(path, err)
	}
	return &recordFile{path, lock}, nil
}

func (f *recordFile) unlock() { f.lock.Close() }

// load returns an empty record if there is no file yet.
func (f *recordFile) load(shop chain.Address) (*record, error) {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &record{Shop: &shop}, nil
	case err != nil:
		return nil, unreadable(f.path, err)
	case !info.Mode().IsRegular() || info.Size() > maxRecordSize:
		return nil, unreadable(f.path, fmt.Errorf("it is not a file of at most %d MiB", maxRecordSize>>20))
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	r, err := parseRecord(data)
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	if *r.Shop != shop {
		return nil, proof.Malformed.Errorf("record-other-shop", "the record %s is for shop %s, not %s", f.path, r.Shop, shop)
	}
	return r, nil
}

// save leaves either the old record or the new one, whenever the program or the machine stops.
func (f *recordFile) save(r *record) error {
	var text bytes.Buffer
	if err := jsonfile.Write(&text, r); err != nil {
		return notSaved(f.path, err)
	}
	if int64(text.Len()) > maxRecordSize {
		return notSaved(f.path, fmt.Errorf("it would pass %d MiB", maxRecordSize>>20))
	}
	if err := replaceFile(f.path, text.Bytes()); err != nil {
		return notSaved(f.path, err)
	}
	return nil
}

func replaceFile(path string, data []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())

	mode := fs.FileMode(0o644) // a record holds only what is public on the chain
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	// Not every system can sync a folder. Without it, a power cut may bring back the old record, which is still whole.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

func unreadable(path string, err error) error {
	return proof.Malformed.Errorf("record-unreadable", "cannot read the witness record %s, and left it as it is: %w", path, err)
}

func notSaved(path string, err error) error {
	return proof.Unverified.Errorf("record-not-saved", "cannot save the witness record %s: %w", path, err)
}
