package merkle

import (
	"errors"
	"fmt"
	"math/bits"
)

var (
	// ErrProof means that a proof does not show what it claims.
	ErrProof = errors.New("the Merkle proof does not hold")
	// ErrRange means that an index or a size lies outside the tree.
	ErrRange = errors.New("outside the Merkle tree")

	errIndex      = fmt.Errorf("%w: its index is not below its size", ErrProof)
	errSizes      = fmt.Errorf("%w: the old size must be from 1 to the new size", ErrProof)
	errPathLength = fmt.Errorf("%w: its path has the wrong length", ErrProof)
	errRoot       = fmt.Errorf("%w: its path leads to another root", ErrProof)
)

// CheckInclusion returns nil if path, the leaf's sibling first, shows that the leaf hash is at
// index in the tree of head. Any error is an [ErrProof]. It allocates nothing.
func CheckInclusion(head Head, index uint64, leaf Hash, path []Hash) error {
	if index >= head.Size {
		return errIndex
	}
	root, _, ok := climb(leaf, index, head.Size-1, path)
	switch {
	case !ok:
		return errPathLength
	case root != head.Root:
		return errRoot
	}
	return nil
}

// CheckConsistency returns nil if path shows that the tree of head begins with the tree of old.
// An old size of 0 is refused, since such a proof would say nothing. Any error is an [ErrProof].
// It allocates nothing.
func CheckConsistency(old, head Head, path []Hash) error {
	if old.Size == 0 || old.Size > head.Size {
		return errSizes
	}
	if old.Size == head.Size {
		return CheckInclusion(Head{1, head.Root}, 0, old.Root, path)
	}
	// The path climbs from the old tree's last complete subtree, and omits it if that is the old root.
	level := bits.TrailingZeros64(old.Size)
	index, start := (old.Size-1)>>level, old.Root
	if index != 0 {
		if len(path) == 0 {
			return errPathLength
		}
		start, path = path[0], path[1:]
	}
	root, onLeft, ok := climb(start, index, (head.Size-1)>>level, path)
	if !ok {
		return errPathLength
	}
	oldRoot := start
	for i, sibling := range path {
		if onLeft>>i&1 == 1 {
			oldRoot = NodeHash(sibling, oldRoot)
		}
	}
	if root != head.Root || oldRoot != old.Root {
		return errRoot
	}
	return nil
}

// climb follows path from the node at index, in a row that ends at last, to the root.
// Bit i of onLeft is set if path[i] is a left sibling.
func climb(node Hash, index, last uint64, path []Hash) (root Hash, onLeft uint64, ok bool) {
	// Above the level where the node's way joins the right edge, every sibling is on the left.
	inner := bits.Len64(index ^ last)
	if len(path) != inner+bits.OnesCount64(index>>inner) {
		return Hash{}, 0, false
	}
	onLeft = index | ^uint64(0)<<inner
	for i := range path {
		if onLeft>>i&1 == 1 {
			node = NodeHash(path[i], node)
		} else {
			node = NodeHash(node, path[i])
		}
	}
	return node, onLeft, true
}
