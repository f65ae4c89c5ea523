package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/anchorlog/anchorlog/merkle"
)

// The tree is stored in tiles. A tile of tier t holds 32 neighbouring nodes of level 5t, and the root over
// them; the levels between are computed. It is written once, by the commit that fills it.
const (
	tileHeight = 5
	tileWidth  = 1 << tileHeight
	hashSize   = len(merkle.Hash{})

	maxCachedTiles = 4096
)

type tileID struct {
	tier  int
	place uint64
}

// fullTiles returns how many tiles of the tier that many entries fill.
func fullTiles(entries uint64, tier int) uint64 { return entries >> (tileHeight * (tier + 1)) }

// Tree implements chain.Journal.
func (s *snapshot) Tree(ctx context.Context) merkle.Subtrees {
	return func(level int, index uint64) (merkle.Hash, error) { return s.subtree(ctx, level, index) }
}

func (s *snapshot) subtree(ctx context.Context, level int, index uint64) (merkle.Hash, error) {
	if err := ctx.Err(); err != nil {
		return merkle.Hash{}, err
	}
	if level < 0 || index >= s.Size()>>level {
		return merkle.Hash{}, fmt.Errorf("a journal of %d entries has no subtree %d at level %d", s.Size(), index, level)
	}
	height := level % tileHeight
	perTile := uint64(tileWidth >> height)
	s.mu.Lock()
	defer s.mu.Unlock()
	tree, err := s.tileTree(ctx, tileID{level / tileHeight, index / perTile})
	if err != nil {
		return merkle.Hash{}, failure(ctx, "read the journal's tree", err)
	}
	return tree.Subtree(height, index%perTile)
}

// tileTree returns the small tree over one tile, which need not be full.
func (s *snapshot) tileTree(ctx context.Context, id tileID) (*merkle.Tree, error) {
	if tree := s.trees[id]; tree != nil {
		return tree, nil
	}
	nodes, err := s.tile(ctx, id)
	if err != nil {
		return nil, err
	}
	if s.trees == nil || len(s.trees) == maxCachedTiles {
		s.trees = map[tileID]*merkle.Tree{}
	}
	tree := new(merkle.Tree)
	tree.Append(nodes...)
	s.trees[id] = tree
	return tree, nil
}

func (s *snapshot) tile(ctx context.Context, id tileID) ([]merkle.Hash, error) {
	if stored := fullTiles(s.tiled, id.tier); id.place >= stored {
		edge, err := s.edge(ctx, id.tier)
		if err != nil {
			return nil, err
		}
		edge = edge[(id.place-stored)*tileWidth:]
		return edge[:min(len(edge), tileWidth)], nil
	}
	var hashes []byte
	err := s.query(ctx, "SELECT hashes FROM anchorlog_tiles WHERE journal = ? AND tier = ? AND place = ?",
		[]any{s.journal.id, id.tier, int64(id.place)}, into(&hashes))
	if err != nil {
		return nil, err
	}
	return splitHashes(hashes)
}

// edge returns the nodes of the tier that come after its stored tiles.
func (s *snapshot) edge(ctx context.Context, tier int) ([]merkle.Hash, error) {
	if tier == 0 {
		return s.tail, nil
	}
	if tier <= len(s.edges) {
		return s.edges[tier-1], nil
	}
	below, err := s.edge(ctx, tier-1)
	if err != nil {
		return nil, err
	}
	edge, err := s.storedRoots(ctx, tier-1, fullTiles(s.tiled, tier)*tileWidth, fullTiles(s.tiled, tier-1))
	if err != nil {
		return nil, err
	}
	for ; len(below) >= tileWidth; below = below[tileWidth:] {
		edge = append(edge, tileRoot(below[:tileWidth]))
	}
	s.edges = append(s.edges, edge)
	return edge, nil
}

func (s *snapshot) storedRoots(ctx context.Context, tier int, from, end uint64) ([]merkle.Hash, error) {
	if from == end {
		return nil, nil
	}
	var roots []merkle.Hash
	err := s.query(ctx, "SELECT root FROM anchorlog_tiles WHERE journal = ? AND tier = ? AND place >= ? AND place < ? ORDER BY place",
		[]any{s.journal.id, tier, int64(from), int64(end)}, func(rows *sql.Rows) error {
			var root sql.RawBytes
			err := rows.Scan(&root)
			if len(root) == hashSize {
				roots = append(roots, merkle.Hash(root))
			}
			return err
		})
	if err == nil && uint64(len(roots)) != end-from {
		err = errBadTile
	}
	return roots, err
}

// newTiles returns, as values for anchorlog_tiles, the tiles that are full and not stored yet.
func (s *snapshot) newTiles(ctx context.Context) ([]any, error) {
	var values []any
	for tier := 0; fullTiles(s.Size(), tier) > fullTiles(s.tiled, tier); tier++ {
		edge, err := s.edge(ctx, tier)
		if err != nil {
			return nil, err
		}
		for place := fullTiles(s.tiled, tier); len(edge) >= tileWidth; place, edge = place+1, edge[tileWidth:] {
			root := tileRoot(edge[:tileWidth])
			values = append(values, s.journal.id, int64(tier), int64(place), root[:], joinHashes(edge[:tileWidth]))
		}
	}
	return values, nil
}

func tileRoot(nodes []merkle.Hash) merkle.Hash {
	var stream merkle.Stream
	for _, node := range nodes {
		stream.Append(node)
	}
	return stream.Head().Root
}

var errBadTile = fmt.Errorf("%w: a row of anchorlog_tiles is missing or cut short", ErrDamaged)

func splitHashes(data []byte) ([]merkle.Hash, error) {
	if len(data) != tileWidth*hashSize {
		return nil, errBadTile
	}
	hashes := make([]merkle.Hash, 0, tileWidth)
	for hash := range slices.Chunk(data, hashSize) {
		hashes = append(hashes, merkle.Hash(hash))
	}
	return hashes, nil
}

func joinHashes(hashes []merkle.Hash) []byte {
	data := make([]byte, 0, len(hashes)*hashSize)
	for _, hash := range hashes {
		data = append(data, hash[:]...)
	}
	return data
}
