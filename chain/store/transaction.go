package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// A transaction holds a journal's end locked. Batches collect in memory, so that one which fails is simply
// dropped, and flush inserts the rest. Only a large batch is inserted as it grows: see spill.
type transaction struct {
	ctx      context.Context // of the whole transaction: one writer's cancellation must not abort the others
	tx       *sql.Tx
	journal  journal
	prepared *statements // nil where nothing is kept prepared
	bound    map[string]*sql.Stmt

	stored  *snapshot
	pending []chain.Record
	bytes   int
	keys    map[string]span
	failed  error // of a statement: the database may have rolled back, so no other may follow

	inserted int // how many of the pending entries are in the database, or on their way
	spilling sync.WaitGroup
}

// A span is the entries that one write added.
type span struct{ first, size uint64 }

// lockStatement is a write, where a locking read might seem enough. On SQLite only a write takes the lock.
// On PostgreSQL it makes a REPEATABLE READ transaction that cannot see the journal's end fail as a
// serialization error, which its owner knows to retry.
func (j journal) lockStatement() string {
	const durable = "CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END"
	return fmt.Sprintf("UPDATE anchorlog_journals SET adopted = adopted WHERE id = %d RETURNING (SELECT version FROM anchorlog_schema), %s",
		j.id, j.dialect.pick("NULL", durable))
}

func (j journal) endStatement() string {
	return "SELECT id, entry_hash FROM " + j.rows() + " ORDER BY id DESC LIMIT 1"
}

// lock waits for other writers and finds the journal's end. If that is where known says, it reads no more.
func (t *transaction) lock(known *extent) error {
	version := int64(-1)
	if err := t.query(t.ctx, t.journal.lockStatement(), nil, into(&version, new(any))); err != nil {
		return err
	}
	if version == -1 {
		return fmt.Errorf("%w: it is gone from anchorlog_journals", ErrDamaged)
	}
	if err := checkVersion(version); err != nil {
		return err
	}
	if known != nil {
		var id int64
		var last merkle.Hash
		if err := t.query(t.ctx, t.journal.endStatement(), nil, into(&id, hexHash{&last})); err != nil {
			return err
		}
		if last == known.last && id == known.id(known.Size()) {
			t.stored = &snapshot{extent: *known, journal: t.journal, query: t.query}
			return nil
		}
	}
	stored, err := loadSnapshot(t.ctx, t.journal, t.query)
	switch {
	case err != nil:
		return err
	case stored.stale:
		return fmt.Errorf("%w: its entries are not those that were stored; audit an export", ErrDamaged)
	case len(stored.gaps) > 0 && !t.journal.embco:
		return missing(stored.gaps[0].number)
	}
	t.stored = stored
	return nil
}

func (t *transaction) query(ctx context.Context, text string, args []any, scan func(*sql.Rows) error) error {
	if t.spilling.Wait(); t.failed != nil {
		return t.failed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	var rows *sql.Rows
	if statement := t.statement(text); statement != nil {
		rows, t.failed = statement.QueryContext(t.ctx, args...)
	} else {
		rows, t.failed = t.tx.QueryContext(t.ctx, t.journal.dialect.bind(text), args...)
	}
	if t.failed == nil {
		t.failed = scanRows(rows, scan)
	}
	return t.failed
}

func (t *transaction) size() uint64 { return t.stored.Size() + uint64(len(t.pending)) }

func (t *transaction) last() merkle.Hash {
	if len(t.pending) == 0 {
		return t.stored.last
	}
	return t.pending[len(t.pending)-1].Hash
}

// write runs one caller's build, or replays the write that had its key.
func (t *transaction) write(ctx context.Context, key string, build func(chain.Batch) error) (_ []chain.Record, err error) {
	defer func() {
		// A statement runs under the transaction's context, which is cancelled when its last writer gives up.
		if t.failed != nil && errors.Is(err, t.failed) && ctx.Err() != nil {
			err = appendError(ctx, err)
		}
	}()
	if key != "" {
		earlier, used := t.keys[key]
		if !used {
			err := t.query(ctx, "SELECT first_number, size FROM anchorlog_keys WHERE journal = ? AND name = ?",
				[]any{t.journal.id, key}, into(&earlier.first, &earlier.size))
			if err != nil {
				return nil, fmt.Errorf("look up the key: %w", err)
			}
		}
		if earlier.first != 0 {
			return t.replay(ctx, earlier)
		}
	}

	start, kept := len(t.pending), false
	b := &batch{ctx: ctx, transaction: t, start: start}
	defer func() { b.end(kept) }() // also if build panics
	if err := build(b); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	kept = true
	added := t.pending[start:]
	if key != "" {
		if t.keys == nil {
			t.keys = map[string]span{}
		}
		t.keys[key] = span{t.stored.Size() + uint64(start) + 1, uint64(len(added))}
	}
	records := make([]chain.Record, len(added))
	for i, record := range added {
		records[i] = record.Clone()
	}
	return records, nil
}

func (t *transaction) replay(ctx context.Context, s span) ([]chain.Record, error) {
	var records []chain.Record
	if s.size == 0 {
		return nil, nil
	}
	for record, err := range t.entries(ctx, chain.Query{From: s.first, To: s.first + s.size - 1}) {
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	if uint64(len(records)) != s.size {
		return nil, missing(s.first + uint64(len(records)))
	}
	return records, nil
}

func (t *transaction) entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		pending := t.pending
		for record, err := range t.stored.Entries(ctx, q) {
			if !yield(record, err) || err != nil {
				return
			}
		}
		for _, record := range pending {
			if q.Match(record) && !yield(record.Clone(), nil) {
				return
			}
		}
	}
}
