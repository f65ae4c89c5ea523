package chain

import (
	"context"
	"fmt"
	"io"

	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/merkle"
)

// A File is a downloaded journal that has been read through once. It keeps the entries' hashes,
// not their text. It is a [Journal], and is safe for concurrent use.
type File struct {
	shop   Address
	hashes hashList // as the file states them
	broken uint64   // the first entry whose stated hash is wrong, or 0

	// The tree leaves out the levels below floor, which are cheap to hash again.
	tree  merkle.Tree
	floor int

	text    io.ReaderAt // nil for a stream
	spans   []span
	indexed bool
}

// sparseFloor makes the tree cost 2 bytes an entry.
const sparseFloor = 5

// Shop returns the shop that the file names, which is only its own claim.
func (f *File) Shop() Address { return f.shop }

// Size returns the number of entries.
func (f *File) Size() uint64 { return f.hashes.size }

// Broken returns a [*LinkError] if the hash chain is broken, and nil if it is intact.
func (f *File) Broken() error {
	if f.broken == 0 {
		return nil
	}
	return &LinkError{f.broken}
}

// Tree returns the Merkle tree over the hashes that the file states.
func (f *File) Tree(context.Context) merkle.Subtrees { return f.subtree }

func (f *File) subtree(level int, index uint64) (merkle.Hash, error) {
	switch {
	case level < 0 || index >= f.Size()>>level:
		return merkle.Hash{}, fmt.Errorf("%w: the journal has %d entries", merkle.ErrRange, f.Size())
	case level < f.floor:
		return f.hashSubtree(level, index), nil
	}
	return f.tree.Subtree(level-f.floor, index)
}

func (f *File) hashSubtree(level int, index uint64) merkle.Hash {
	if level == 0 {
		return merkle.LeafHash(f.hashes.at(index)[:])
	}
	return merkle.NodeHash(f.hashSubtree(level-1, 2*index), f.hashSubtree(level-1, 2*index+1))
}

func (f *File) buildTree() {
	if !f.indexed {
		f.floor = sparseFloor
	}
	const grain = 1024
	roots := make([]merkle.Hash, f.Size()>>f.floor)
	parallel.Ranges(len(roots), grain>>f.floor, func(start, end int) {
		for i := start; i < end; i++ {
			roots[i] = f.hashSubtree(f.floor, uint64(i))
		}
	})
	f.tree.Append(roots...)
}

// hash returns the stated hash of the entry with that number, and for 0 the hash that the first follows.
func (f *File) hash(number uint64) merkle.Hash {
	if number == 0 {
		return merkle.Hash{}
	}
	return *f.hashes.at(number - 1)
}

// A hashList grows in blocks, because a slice would hold its old copy too each time that it grew.
type hashList struct {
	blocks []*[hashBlock]merkle.Hash
	size   uint64
}

const hashBlock = 1024

func (l *hashList) append(hash merkle.Hash) {
	if l.size%hashBlock == 0 {
		l.blocks = append(l.blocks, new([hashBlock]merkle.Hash))
	}
	*l.at(l.size) = hash
	l.size++
}

func (l *hashList) at(index uint64) *merkle.Hash { return &l.blocks[index/hashBlock][index%hashBlock] }
