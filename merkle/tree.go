package merkle

import (
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"
)

// A Tree keeps every complete subtree in memory, 64 bytes a leaf, and answers for its own size
// and any earlier one. The zero value is empty. Only appending needs exclusive use.
type Tree struct {
	levels [][]Hash
	edge   atomic.Pointer[rightEdge] // of the size that was last proved for
}

// A rightEdge holds the nodes that join a size's complete subtrees, which every proof at that
// size would hash again. roots[i] joins the i+1 smallest.
type rightEdge struct {
	size  uint64
	roots []Hash
}

// Append adds leaf hashes, as [LeafHash] makes them. Many in one call are hashed on all cores.
func (t *Tree) Append(leaves ...Hash) {
	copy(t.grow(0, len(leaves)), leaves)
	t.hashUp()
}

// AppendData adds a leaf for each item of data. Many in one call are hashed on all cores.
func (t *Tree) AppendData(data ...[]byte) {
	hashAll(t.grow(0, len(data)), func(room *text, i int) []byte { return room.leaf(data[i]) })
	t.hashUp()
}

// grow returns room for n more hashes at the end of a level.
func (t *Tree) grow(level, n int) []Hash {
	if level == len(t.levels) {
		t.levels = append(t.levels, nil)
	}
	have := len(t.levels[level])
	t.levels[level] = slices.Grow(t.levels[level], n)[:have+n]
	return t.levels[level][have:]
}

// hashUp adds the subtrees that new leaves have completed.
func (t *Tree) hashUp() {
	for level := 1; ; level++ {
		children := t.levels[level-1]
		if level < len(t.levels) {
			children = children[2*len(t.levels[level]):]
		}
		if len(children) < 2 {
			return
		}
		parents := t.grow(level, len(children)/2)
		if len(parents) == 1 { // as when leaves come one at a time, which must not allocate
			parents[0] = NodeHash(children[0], children[1])
			continue
		}
		hashAll(parents, nodesAbove(children))
	}
}

func nodesAbove(children []Hash) func(*text, int) []byte {
	return func(room *text, i int) []byte { return room.node(&children[2*i], &children[2*i+1]) }
}

// Size returns the number of leaves.
func (t *Tree) Size() uint64 {
	if t.levels == nil {
		return 0
	}
	return uint64(len(t.levels[0]))
}

// Subtree returns the root of a complete subtree, as [Subtrees] describes.
func (t *Tree) Subtree(level int, index uint64) (Hash, error) {
	if level < 0 || level >= len(t.levels) || index >= uint64(len(t.levels[level])) {
		return Hash{}, fmt.Errorf("%w: it has %d leaves", ErrRange, t.Size())
	}
	return t.levels[level][index], nil
}

// Head returns the head of the first size leaves.
func (t *Tree) Head(size uint64) (Head, error) {
	return Subtrees(t.Subtree).Head(size)
}

// ProveInclusion returns the path from the leaf at index to the root of the first size leaves.
func (t *Tree) ProveInclusion(index, size uint64) ([]Hash, error) {
	if err := t.reaches(size); err != nil {
		return nil, err
	}
	if index >= size {
		return nil, indexError(index, size)
	}
	// With no call between them, the reads from far-apart levels wait for memory together.
	path := make([]Hash, 0, bits.Len64(size-1))
	for level, sibling := range siblings(0, index, size) {
		if sibling < size>>level {
			path = append(path, t.levels[level][sibling])
		} else {
			path = append(path, t.edgeRoot(sibling<<level, size))
		}
	}
	return path, nil
}

// edgeRoot returns the root of the leaves [start, size).
func (t *Tree) edgeRoot(start, size uint64) Hash {
	edge := t.edge.Load()
	if edge == nil || edge.size != size {
		edge = &rightEdge{size, make([]Hash, 0, bits.OnesCount64(size))}
		for at := size; at > 0; at &= at - 1 {
			level := bits.TrailingZeros64(at)
			root := t.levels[level][at>>level-1]
			if at != size {
				root = NodeHash(root, edge.roots[len(edge.roots)-1])
			}
			edge.roots = append(edge.roots, root)
		}
		t.edge.Store(edge)
	}
	return edge.roots[bits.OnesCount64(size-start)-1]
}

// ProveConsistency returns the path that shows that the first size leaves begin with the first
// old leaves. It requires 0 < old ≤ size.
func (t *Tree) ProveConsistency(old, size uint64) ([]Hash, error) {
	if err := t.reaches(size); err != nil {
		return nil, err
	}
	return Subtrees(t.Subtree).ProveConsistency(old, size)
}

func (t *Tree) reaches(size uint64) error {
	if size > t.Size() {
		return fmt.Errorf("%w: it has %d leaves, not %d", ErrRange, t.Size(), size)
	}
	return nil
}
