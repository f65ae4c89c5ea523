package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
)

// A Tx appends to a journal inside its caller's transaction.
type Tx struct {
	store *Store
	tx    *sql.Tx
	mu    sync.Mutex
}

var _ chain.Appender = (*Tx)(nil)

// In returns the journal as part of tx, which must be on the store's database. Entries and your own rows
// then commit or roll back together, and the records that a write returns hold only once tx has committed.
//
// From the first write until tx ends, other writers wait: append last, and do not call the Store's own
// Append or Write meanwhile. On SQLite, begin transactions as IMMEDIATE and set a busy timeout (with
// modernc.org/sqlite, "?_txlock=immediate&_busy_timeout=60000"), since one that has already read cannot
// wait for another writer. Outside WAL mode, also set synchronous to EXTRA.
func (s *Store) In(tx *sql.Tx) *Tx {
	return &Tx{store: s, tx: tx}
}

// Append adds the drafts to the end of the journal, all of them or none.
func (x *Tx) Append(ctx context.Context, drafts ...chain.Draft) ([]chain.Record, error) {
	return x.Write(ctx, "", addAll(drafts))
}

// Write is like [Store.Write], but leaves the commit to the transaction's owner. After an error from build,
// or about a draft, the transaction can go on. If the database refuses a row, or ctx ends during a statement,
// Write rolls all of it back.
func (x *Tx) Write(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
	if err := x.store.checkWrite(ctx, key); err != nil {
		return nil, err
	}
	x.mu.Lock()
	defer x.mu.Unlock()

	t := &transaction{ctx: ctx, tx: x.tx, journal: x.store.journal}
	defer t.closeStatements()
	if err := t.lock(nil); err != nil {
		// SQLite rolls back when it interrupts a write, unknown to tx, and would commit each later statement by itself.
		if t.failed != nil && ctx.Err() != nil {
			_ = x.tx.Rollback() // it fails if the database has rolled back already
		}
		return nil, appendError(ctx, err)
	}
	if err := t.checkDurable(); err != nil {
		return nil, appendError(ctx, err)
	}
	defer func() {
		// SQLite lets a transaction go on after a failed statement, and an owner who overlooked
		// the error would commit half a batch.
		if t.failed != nil {
			_ = x.tx.Rollback() // it fails if the database has rolled back already
		}
	}()
	records, err := t.write(ctx, key, build)
	if err != nil {
		return nil, err
	}
	if _, err := t.flush(); err != nil {
		t.failed = err
		return nil, appendError(ctx, err)
	}
	return records, nil
}

// checkDurable refuses a transaction whose commit could be seen, and anchored, and then lost to a power cut.
// SQLite does not let the setting change inside one.
func (t *transaction) checkDurable() error {
	if t.journal.dialect != SQLite {
		return nil
	}
	const full = 2
	var level int
	if err := t.query(t.ctx, "PRAGMA synchronous", nil, into(&level)); err != nil {
		return err
	}
	if level < full {
		return fmt.Errorf("%w: a power cut could undo this transaction; open the database with PRAGMA synchronous = FULL",
			ErrUnsupported)
	}
	return nil
}

// closeStatements frees what a transaction that outlives the write would else keep.
func (t *transaction) closeStatements() {
	for _, statement := range t.bound {
		if statement != nil {
			statement.Close()
		}
	}
}
