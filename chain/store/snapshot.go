package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"sort"
	"sync"

	"github.com/anchorlog/anchorlog/merkle"
)

// A gap says that ids skip at an entry. Embco's table has AUTOINCREMENT ids, which only promise to grow.
type gap struct {
	number uint64
	id     int64
}

// An extent is what is held in memory of a journal of some size: the rest is in stored tiles.
// Its slices are shared between copies, and only ever extended at their capacity's end.
type extent struct {
	tiled uint64        // how many entries the stored tiles cover
	tail  []merkle.Hash // the leaves after those
	gaps  []gap
	last  merkle.Hash // the last entry's hash
	stale bool        // the stored tiles contradict the entries, and were ignored
}

func (e *extent) Size() uint64 { return e.tiled + uint64(len(e.tail)) }

// id returns the row's id for an entry's number.
func (e *extent) id(number uint64) int64 {
	after := sort.Search(len(e.gaps), func(i int) bool { return e.gaps[i].number > number })
	if after == 0 {
		return int64(number)
	}
	return e.gaps[after-1].id + int64(number-e.gaps[after-1].number)
}

// number is the inverse of id.
func (e *extent) number(id int64) uint64 {
	after := sort.Search(len(e.gaps), func(i int) bool { return e.gaps[i].id > id })
	if after == 0 {
		return uint64(id)
	}
	return e.gaps[after-1].number + uint64(id-e.gaps[after-1].id)
}

// A snapshot is a journal up to a size. Rows never change, so it needs no open transaction to stay the same.
type snapshot struct {
	extent
	journal journal
	query   querier

	mu    sync.Mutex
	edges [][]merkle.Hash // see edge
	trees map[tileID]*merkle.Tree
}

// loadSnapshot reads the newest tile and the hashes of the entries after it.
func loadSnapshot(ctx context.Context, j journal, query querier) (*snapshot, error) {
	s := &snapshot{journal: j, query: query}
	if j.registered() {
		current, err := s.loadTiled(ctx)
		if err != nil || current {
			return s, err
		}
		s.extent = extent{stale: s.tiled > 0}
	}
	return s, s.loadTail(ctx, math.MinInt64)
}

// loadTiled reports whether there are tiles, and they end with the entry that they should. An entry's hash
// commits to all before it, so tiles left over from another history are noticed.
func (s *snapshot) loadTiled(ctx context.Context) (bool, error) {
	var place int64
	var hashes []byte
	err := s.query(ctx, "SELECT place, hashes FROM anchorlog_tiles WHERE journal = ? AND tier = 0 ORDER BY place DESC LIMIT 1",
		[]any{s.journal.id}, into(&place, &hashes))
	if err != nil || hashes == nil {
		return false, err
	}
	tiled := uint64(place+1) * tileWidth
	if s.journal.embco {
		err := s.query(ctx, "SELECT number, id FROM anchorlog_gaps WHERE journal = ? AND number <= ? ORDER BY number",
			[]any{s.journal.id, int64(tiled)}, func(rows *sql.Rows) error {
				var g gap
				err := rows.Scan(&g.number, &g.id)
				s.gaps = append(s.gaps, g)
				return err
			})
		if err != nil {
			return false, err
		}
	}
	s.tiled = tiled - 1
	if err := s.loadTail(ctx, s.id(tiled)); err != nil {
		return false, err
	}
	leaves, err := splitHashes(hashes)
	if err != nil || len(s.tail) == 0 || s.tail[0] != leaves[tileWidth-1] {
		return false, nil
	}
	s.tiled, s.tail = tiled, s.tail[1:]
	return true, nil
}

func (s *snapshot) loadTail(ctx context.Context, from int64) error {
	text := "SELECT id, entry_hash FROM " + s.journal.rows() + " AND id >= ? ORDER BY id"
	return s.query(ctx, text, []any{from}, func(rows *sql.Rows) error {
		var id int64
		if err := rows.Scan(&id, hexHash{&s.last}); err != nil {
			return err
		}
		s.tail = append(s.tail, merkle.LeafHash(s.last[:]))
		if number := s.Size(); s.id(number) != id {
			s.gaps = append(s.gaps, gap{number, id})
		}
		return nil
	})
}

// hexHash scans an entry_hash column. NULL is the hash before the first entry.
type hexHash struct{ *merkle.Hash }

func (h hexHash) Scan(value any) error {
	var text []byte
	switch value := value.(type) {
	case nil:
		*h.Hash = merkle.Hash{}
		return nil
	case string:
		text = []byte(value)
	case []byte:
		text = value
	}
	if h.UnmarshalText(text) != nil {
		return fmt.Errorf("%w: %.70q is not a hash", ErrDamaged, text)
	}
	return nil
}
