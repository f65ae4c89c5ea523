// Package store keeps journals durably in SQLite or PostgreSQL.
//
// Start with [Open], on a [sql.DB] whose driver you have imported. [Store.Append] returns once its entries
// are on disk, [Store.In] appends inside a transaction of yours, and [Store.Snapshot] gives the journal to
// read, prove from or export. Any number of goroutines and processes may write to one journal.
//
// A store holds what it was given, and verifies nothing against the chain: that is package proof's job.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// Errors that callers can tell apart with [errors.Is].
var (
	// ErrNotFound means that the database has no journal of that name.
	ErrNotFound = errors.New("no such journal")
	// ErrUnsupported means that the database is of a newer format, or cannot hold a journal as it is set up.
	ErrUnsupported = errors.New("unsupported database")
	// ErrDamaged means that rows were changed or removed behind the store's back.
	ErrDamaged = errors.New("damaged journal")
	// ErrReadOnly is returned by a write to a store from [OpenReadOnly].
	ErrReadOnly = errors.New("the journal is open for reading only")
)

// maxLabelSize is the most bytes in a journal's name, a write's key, or an entry's kind or invoice.
// They are indexed, and PostgreSQL limits the size of an index's rows.
const maxLabelSize = 1024

// A Store is one journal in a database. It is safe for concurrent use, and needs no closing:
// close the database instead.
type Store struct {
	db       *sql.DB
	journal  journal
	readOnly bool
	groups   groups
}

var _ chain.Appender = (*Store)(nil)

// Open opens the journal of that name for reading and writing, and creates it if the database has none.
// The empty name is the default journal, which on SQLite is embco's table.
func Open(ctx context.Context, db *sql.DB, dialect Dialect, name string) (*Store, error) {
	return open(ctx, db, dialect, name, false)
}

// OpenReadOnly opens a journal that exists, and never writes to the database.
// If there is no such journal, the error is [ErrNotFound].
func OpenReadOnly(ctx context.Context, db *sql.DB, dialect Dialect, name string) (*Store, error) {
	return open(ctx, db, dialect, name, true)
}

func open(ctx context.Context, db *sql.DB, dialect Dialect, name string, readOnly bool) (*Store, error) {
	if dialect != SQLite && dialect != Postgres {
		return nil, fmt.Errorf("%w: the dialect must be store.SQLite or store.Postgres", ErrUnsupported)
	}
	if err := checkLabel("journal's name", name); err != nil {
		return nil, err
	}
	conn, err := dialect.connect(ctx, db)
	if err != nil {
		return nil, failure(ctx, "open the journal", err)
	}
	defer conn.Close()

	if !readOnly {
		if err := dialect.checkAtomic(ctx, conn); err != nil {
			return nil, failure(ctx, "open the journal", err)
		}
	}
	j, err := findJournal(ctx, conn, dialect, name)
	if !readOnly && (errors.Is(err, ErrNotFound) || err == nil && !j.registered()) {
		j, err = createJournal(ctx, conn, dialect, name)
	}
	if err != nil {
		return nil, failure(ctx, "open the journal", err)
	}
	return &Store{db: db, journal: j, readOnly: readOnly}, nil
}

// Append adds the drafts to the end of the journal, all of them or none. See [Store.Write].
func (s *Store) Append(ctx context.Context, drafts ...chain.Draft) ([]chain.Record, error) {
	if len(drafts) > spillRows {
		return s.Write(ctx, "", addAll(drafts))
	}
	// Most of the work on a few drafts can be done before the lock, side by side with other writers.
	frozen, err := freeze(drafts)
	if err != nil {
		return nil, err
	}
	return s.writeInGroup(&member{ctx: ctx, build: addAll(frozen)})
}

// Write calls build with the journal's end locked, and appends what it adds, all or nothing. When the error
// is nil the entries are on disk. Writes that arrive together share one commit.
//
// After an error from build, or a [*chain.FormatError] about a draft, nothing was written. After any other,
// such as a cancelled context or a lost connection, the commit may have gone through. To retry safely, give a
// key: if an earlier write had the same non-empty key, Write returns its records and does not call build.
//
// Other writers wait while build runs. It must reach the journal only through its Batch, from one goroutine.
func (s *Store) Write(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
	return s.writeInGroup(&member{ctx: ctx, key: key, build: build, turn: make(chan *transaction), back: make(chan struct{})})
}

// Snapshot returns the journal as it stands; later appends do not show in it. It holds no connection
// or lock, and is safe for concurrent use.
func (s *Store) Snapshot(ctx context.Context) (chain.Journal, error) {
	snap, err := loadSnapshot(ctx, s.journal, s.query)
	if err != nil {
		return nil, failure(ctx, "read the journal", err)
	}
	return snap, nil
}

// Head returns the journal's size and root: what an anchor would hold now.
func (s *Store) Head(ctx context.Context) (merkle.Head, error) {
	snap, err := s.Snapshot(ctx)
	if err != nil {
		return merkle.Head{}, err
	}
	return snap.Tree(ctx).Head(snap.Size())
}

func (s *Store) query(ctx context.Context, text string, args []any, scan func(*sql.Rows) error) error {
	// Asking whether a connection waits for locks costs as much as reading a tile, and seldom matters.
	began := false
	err := s.journal.dialect.on(s.db)(ctx, text, args, func(rows *sql.Rows) error {
		began = true
		return scan(rows)
	})
	if err == nil || began || s.journal.dialect != SQLite {
		return err
	}
	conn, err := s.journal.dialect.connect(ctx, s.db)
	if err != nil {
		return err
	}
	defer conn.Close()
	return s.journal.dialect.on(conn)(ctx, text, args, scan)
}

func (s *Store) checkWrite(ctx context.Context, key string) error {
	if s.readOnly {
		return ErrReadOnly
	}
	if err := checkLabel("key", key); err != nil {
		return err
	}
	return ctx.Err()
}

func addAll(drafts []chain.Draft) func(chain.Batch) error {
	return func(batch chain.Batch) error {
		for i, draft := range drafts {
			if _, err := batch.Add(draft); err != nil {
				return draftError(i, err)
			}
		}
		return nil
	}
}

// failure says what could not be done. Once the context has ended, it is the cause: drivers report a statement
// that it cut short in many ways, such as a bad connection or a closed statement.
func failure(ctx context.Context, what string, err error) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		err = context.DeadlineExceeded // a dial's socket can notice it before the context does
	}
	return fmt.Errorf("%s: %w", what, cmp.Or(ctx.Err(), err))
}

func draftError(index int, err error) error { return fmt.Errorf("draft %d: %w", index+1, err) }
