package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
)

// Entries are read in pages, so that no connection or lock is held while the caller's loop runs.
const (
	firstPageRows = 8
	maxPageRows   = 1024
	maxPageBytes  = 4 << 20
)

const (
	sessionKind = "SESSION"
	inRange     = " AND id BETWEEN ? AND ?"
)

// Entries implements chain.Journal.
func (s *snapshot) Entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		from, to := max(q.From, 1), s.Size()
		if q.To != 0 {
			to = min(to, q.To)
		}
		for limit := firstPageRows; from <= to; {
			page, next, err := s.page(ctx, q, from, to, limit)
			for _, record := range page {
				if err = ctx.Err(); err != nil {
					break
				}
				// The database narrows the search, and Match has the last word.
				if q.Match(record) && !yield(record, nil) {
					return
				}
			}
			if err != nil {
				yield(chain.Record{}, failure(ctx, "read the journal", err))
				return
			}
			from, limit = next, min(max(2*len(page), firstPageRows), maxPageRows)
		}
	}
}

// page reads some of the entries from..to that may match, and says where to go on.
func (s *snapshot) page(ctx context.Context, q chain.Query, from, to uint64, limit int) (page []chain.Record, next uint64, err error) {
	indexed := q.Session != nil && from <= s.tiled
	if indexed {
		to = min(to, s.tiled) // after the tiles, embco's agent may have added sessions that are not indexed
	}
	filter, args := s.filter(q, indexed)
	if s.journal.dialect == Postgres && slices.ContainsFunc(args, isUnstorable) {
		return nil, to + 1, nil
	}
	// In a run of entries, all but the first find their previous hash in the page.
	previous := fmt.Sprintf("(SELECT entry_hash FROM %s AND id < e.id ORDER BY id DESC LIMIT 1)", s.journal.rows())
	if filter == inRange {
		previous = fmt.Sprintf("CASE WHEN id = ? THEN %s END", previous)
		args = append(args, s.id(from))
	}
	text := fmt.Sprintf("SELECT %s, %s FROM (SELECT %[1]s FROM %[3]s%s) e ORDER BY id LIMIT %d",
		entryColumns, previous, s.journal.rows(), filter, limit)

	bytes := 0
	err = s.query(ctx, text, append(args, s.id(from), s.id(to)), func(rows *sql.Rows) error {
		var r chain.Record
		var id int64
		if err := rows.Scan(&id, &r.Kind, &r.Run, &r.Invoice, &r.At, &r.Body, hexHash{&r.Hash}, hexHash{&r.Previous}); err != nil {
			return err
		}
		r.Number = s.number(id)
		expected := from + uint64(len(page))
		switch {
		case r.Number < expected || r.Number > to || s.id(r.Number) != id:
			return fmt.Errorf("%w: row %d was put between two entries", ErrDamaged, id)
		case filter == inRange && r.Number != expected:
			return missing(expected)
		case filter == inRange && len(page) > 0:
			r.Previous = page[len(page)-1].Hash
		}
		page = append(page, r)
		if bytes += len(r.Body); bytes > maxPageBytes {
			return errEnough
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, 0, err
	case len(page) == limit || bytes > maxPageBytes:
		return page, page[len(page)-1].Number + 1, nil
	case filter == inRange && from+uint64(len(page)) <= to:
		return nil, 0, missing(from + uint64(len(page)))
	}
	return page, to + 1, nil
}

// filter returns a query's conditions, the last of which is inRange. Only the most telling field may use its
// index: SQLite keeps no statistics unless asked to, and might walk a whole kind to find one invoice.
func (s *snapshot) filter(q chain.Query, sessionsIndexed bool) (text string, args []any) {
	add := func(column, unindexed string, value any) {
		if text != "" {
			column += unindexed
		}
		text, args = text+" AND "+column+" = ?", append(args, value)
	}
	switch {
	case sessionsIndexed:
		// With the range outside the brackets, SQLite would walk all of it.
		return " AND id IN (SELECT id FROM anchorlog_sessions WHERE journal = ? AND digest = ?" + inRange + ")",
			[]any{s.journal.id, sessionDigest(*q.Session)}
	case q.Session != nil:
		add("kind", "", sessionKind)
		return text + inRange, args
	}
	if q.Invoice != nil {
		add("invoice", "", *q.Invoice)
	}
	if q.Run != nil {
		add("run", " + 0", *q.Run)
	}
	if q.Kind != "" {
		add("kind", " || ''", q.Kind)
	}
	return text + inRange, args
}

// sessionDigest stands for a session's id, which can be any text of any length, in the index.
func sessionDigest(id string) int64 {
	sum := sha256.Sum256([]byte(id))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func isUnstorable(value any) bool {
	text, ok := value.(string)
	return ok && !isText(text)
}

func missing(number uint64) error {
	return fmt.Errorf("%w: entry %d is gone from the database", ErrDamaged, number)
}
