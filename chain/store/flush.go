package store

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// An insertion is a table that takes rows, several to a statement.
type insertion struct {
	into    string
	columns int
	suffix  string
}

var (
	tileRows    = insertion{"anchorlog_tiles (journal, tier, place, root, hashes)", 5, ""}
	gapRows     = insertion{"anchorlog_gaps (journal, number, id)", 3, ""}
	keyRows     = insertion{"anchorlog_keys (journal, name, first_number, size)", 4, ""}
	sessionRows = insertion{"anchorlog_sessions (journal, digest, id)", 3, " ON CONFLICT DO NOTHING"}
)

const (
	statementRows     = 128
	maxStatementBytes = 4 << 20
)

func (j journal) entryRows() insertion {
	if j.embco {
		return insertion{"entries (" + entryColumns + ")", 7, ""}
	}
	return insertion{"anchorlog_entries (journal, " + entryColumns + ")", 8, ""}
}

func (in insertion) statement(rows int) string {
	row := "(?" + strings.Repeat(",?", in.columns-1) + ")"
	return "INSERT INTO " + in.into + " VALUES " + row + strings.Repeat(","+row, rows-1) + in.suffix
}

// rowsAtOnce says how many of the waiting rows the next statement takes. SQLite's cost is in compiling a
// statement, so it gets a few sizes that are prepared once. PostgreSQL's is in the round trip.
func (d Dialect) rowsAtOnce(waiting int) int {
	rows := min(waiting, statementRows)
	if d == SQLite && rows > 16 {
		return 1 << (bits.Len(uint(rows)) - 1)
	}
	return rows
}

// flush inserts the pending entries and all that follows from them, and returns the journal's new extent.
func (t *transaction) flush() (*extent, error) {
	grown := &snapshot{extent: t.stored.extent, journal: t.journal, query: t.query}
	grown.tail = slices.Grow(slices.Clip(grown.tail), len(t.pending))
	grown.last = t.last()

	var sessions, keys, gaps []any
	noteSession := func(r chain.Record) {
		if id, ok := r.SessionID(); ok {
			sessions = append(sessions, t.journal.id, sessionDigest(id), grown.id(r.Number))
		}
	}
	for _, record := range t.pending {
		grown.tail = append(grown.tail, merkle.LeafHash(record.Hash[:]))
		noteSession(record)
	}
	for key, s := range t.keys {
		keys = append(keys, t.journal.id, key, int64(s.first), int64(s.size))
	}

	// What tiles cover is fully indexed, so what embco's agent appended is caught up on with them.
	tiled := grown.Size() / tileWidth * tileWidth
	if t.journal.embco && tiled > grown.tiled {
		for record, err := range t.stored.Entries(t.ctx, chain.Query{From: grown.tiled + 1, Kind: sessionKind}) {
			if err != nil {
				return nil, err
			}
			noteSession(record)
		}
		for _, g := range grown.gaps {
			if grown.tiled < g.number && g.number <= tiled {
				gaps = append(gaps, t.journal.id, int64(g.number), g.id)
			}
		}
	}
	tiles, err := grown.newTiles(t.ctx)
	if err != nil {
		return nil, err
	}

	t.insertEntries(t.pending[t.inserted:])
	t.insert(sessionRows, sessions)
	t.insert(keyRows, keys)
	t.insert(gapRows, gaps)
	t.insert(tileRows, tiles)
	after := grown.extent
	after.tiled, after.tail = tiled, slices.Clone(grown.tail[tiled-grown.tiled:])
	return &after, t.failed
}

func (t *transaction) insertEntries(records []chain.Record) {
	in := t.journal.entryRows()
	full := in.columns * statementRows
	var values []any
	bytes := 0
	for _, r := range records {
		if !t.journal.embco {
			values = append(values, t.journal.id)
		}
		values = append(values, t.stored.id(r.Number), r.Kind, orNull(r.Run), orNull(r.Invoice), r.At, r.Body, r.Hash.String())
		if bytes += len(r.Body); len(values) == full || bytes > maxStatementBytes {
			t.insert(in, values)
			values, bytes = values[:0], 0
		}
	}
	t.insert(in, values)
}

// insert leaves its error in t.failed.
func (t *transaction) insert(in insertion, values []any) {
	for len(values) > 0 && t.failed == nil {
		rows := t.journal.dialect.rowsAtOnce(len(values) / in.columns)
		t.exec(in.statement(rows), values[:rows*in.columns]...)
		values = values[rows*in.columns:]
	}
}

// exec leaves its error in t.failed.
func (t *transaction) exec(text string, args ...any) {
	ctx := t.ctx
	if t.failed = cmp.Or(t.failed, ctx.Err()); t.failed != nil {
		return
	}
	if t.journal.dialect == SQLite {
		// With the lock held the statement waits for nothing, and drivers start a goroutine to watch a context.
		ctx = context.WithoutCancel(ctx)
	}
	if statement := t.statement(text); statement != nil {
		_, t.failed = statement.ExecContext(ctx, args...)
	} else {
		_, t.failed = t.tx.ExecContext(ctx, t.journal.dialect.bind(text), args...)
	}
}

func orNull[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func appendError(ctx context.Context, err error) error {
	return failure(ctx, "append to the journal", err)
}
