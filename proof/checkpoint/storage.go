package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/anchorlog/anchorlog/proof"
)

// A Storage keeps manifests and artifacts. It is not trusted: all that it returns is checked against the ledger,
// and read within limits of size and time. It must be safe for concurrent use, and stop when ctx ends.
type Storage interface {
	// Put stores all of r durably, and returns a locator of at most 256 bytes.
	Put(ctx context.Context, r io.Reader) (locator string, err error)
	// Get opens an object. The locator comes from a stranger, and must not choose a host or a path.
	// The error wraps [fs.ErrNotExist] if the object is missing, and [errors.ErrUnsupported]
	// if this kind of storage never makes such a locator.
	Get(ctx context.Context, locator string) (io.ReadCloser, error)
}

// Storages writes to its first storage, and reads from the first one that opens the object.
type Storages []Storage

// Put implements [Storage].
func (all Storages) Put(ctx context.Context, r io.Reader) (string, error) {
	if len(all) == 0 {
		return "", errors.New("no storage was given")
	}
	return all[0].Put(ctx, r)
}

// Get implements [Storage].
func (all Storages) Get(ctx context.Context, locator string) (io.ReadCloser, error) {
	failure := errors.ErrUnsupported
	for _, s := range all {
		object, err := s.Get(ctx, locator)
		if err == nil {
			return object, nil
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			failure = err
		}
	}
	return nil, failure
}

// A storage gets patience for each stride of an object. That bounds a server that hangs and one that
// drips, and leaves a large download alone.
const (
	patience = 2 * time.Minute
	stride   = 1 << 20
)

var errSlow = errors.New("the storage sent less than 1 MiB in 2 minutes")

// download is an object being read. It ends one byte past its limit, and remembers how reading went.
type download struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	timer   *time.Timer
	body    io.ReadCloser
	locator string
	limit   int64
	size    int64
	err     error
}

func fetch(ctx context.Context, s Storage, locator string, limit int64) (*download, error) {
	d := &download{locator: locator, limit: limit}
	d.ctx, d.stop = context.WithCancelCause(ctx)
	d.timer = time.AfterFunc(patience, func() { d.stop(errSlow) })
	if d.body, d.err = s.Get(d.ctx, locator); d.err != nil {
		defer d.release()
		return nil, d.failure()
	}
	return d, nil
}

func (d *download) Read(b []byte) (n int, err error) {
	if d.err == nil {
		d.err = d.ctx.Err()
	}
	if d.err == nil && d.size > d.limit {
		d.err = io.EOF
	}
	if d.err != nil {
		return 0, d.err
	}
	n, d.err = d.body.Read(b[:min(int64(len(b)), d.limit+1-d.size)])
	if d.size%stride+int64(n) >= stride {
		d.timer.Reset(patience)
	}
	d.size += int64(n)
	return n, d.err
}

func (d *download) release() {
	d.timer.Stop()
	d.stop(nil)
}

func (d *download) Close() error {
	defer d.release()
	return d.body.Close()
}

// failure says why the object could not be read. Whatever a storage answers, that is never a mismatch.
func (d *download) failure() error {
	switch cause := context.Cause(d.ctx); {
	case d.err == nil || d.err == io.EOF: //nolint:errorlint // a wrapped EOF is a lost connection
		return nil
	case errors.Is(cause, errSlow):
		return proof.Unverified.Errorf("storage-slow", "reading %q: %w", d.locator, cause)
	case cause != nil:
		return proof.Classify(d.ctx.Err())
	case errors.Is(d.err, errors.ErrUnsupported):
		return proof.Unverified.Errorf("no-storage", "no storage that was given can read %q", d.locator)
	case errors.Is(d.err, fs.ErrNotExist):
		return proof.Unverified.Errorf("object-missing", "the storage does not have %q", d.locator)
	}
	// Not wrapped: a verdict inside a storage's error must not show through.
	return proof.Unverified.Errorf("storage-failed", "reading %q: %s", d.locator, d.err.Error())
}

// cancellable stops reading when its context ends.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(b []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(b)
}
