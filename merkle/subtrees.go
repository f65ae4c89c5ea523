package merkle

import (
	"fmt"
	"iter"
	"math/bits"
)

// Subtrees makes roots and proofs from hashes that are stored anywhere. The function returns the
// root of the 2^level leaves from index·2^level on, and an error if it lacks any of them.
// Level 0 is the leaf hashes.
type Subtrees func(level int, index uint64) (Hash, error)

// Head returns the head of the first size leaves.
func (s Subtrees) Head(size uint64) (Head, error) {
	if size == 0 {
		return emptyHead(), nil
	}
	root, err := s.root(0, size)
	if err != nil {
		return Head{}, err
	}
	return Head{size, root}, nil
}

// ProveInclusion returns the path from the leaf at index to the root of the first size leaves.
func (s Subtrees) ProveInclusion(index, size uint64) ([]Hash, error) {
	if index >= size {
		return nil, indexError(index, size)
	}
	return s.appendPath(make([]Hash, 0, bits.Len64(size-1)), 0, index, size)
}

func indexError(index, size uint64) error {
	return fmt.Errorf("%w: index %d of size %d", ErrRange, index, size)
}

// ProveConsistency returns the path that shows that the first size leaves begin with the first
// old leaves. It requires 0 < old ≤ size.
func (s Subtrees) ProveConsistency(old, size uint64) ([]Hash, error) {
	if old == 0 || old > size {
		return nil, fmt.Errorf("%w: from size %d to size %d", ErrRange, old, size)
	}
	path := make([]Hash, 0, bits.Len64(size))
	if old == size {
		return path, nil
	}
	level := bits.TrailingZeros64(old)
	index := (old - 1) >> level
	if index != 0 {
		start, err := s(level, index)
		if err != nil {
			return nil, err
		}
		path = append(path, start)
	}
	return s.appendPath(path, level, index, size)
}

// appendPath appends the siblings on the way from a node to the root of the first size leaves.
func (s Subtrees) appendPath(path []Hash, level int, index, size uint64) ([]Hash, error) {
	for level, sibling := range siblings(level, index, size) {
		var hash Hash
		var err error
		if sibling < size>>level {
			hash, err = s(level, sibling)
		} else {
			hash, err = s.root(sibling<<level, size)
		}
		if err != nil {
			return nil, err
		}
		path = append(path, hash)
	}
	return path, nil
}

// siblings yields the level and index of each node in a path. One of them at most, on the tree's
// right edge, is not a complete subtree.
func siblings(level int, index, size uint64) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for ; (size-1)>>level > 0; level, index = level+1, index>>1 {
			if sibling := index ^ 1; sibling<<level < size && !yield(level, sibling) {
				return
			}
		}
	}
}

// root hashes the leaves [start, end), which must be a node on the right edge of a tree of size end.
func (s Subtrees) root(start, end uint64) (Hash, error) {
	var root Hash
	for at := end; at > start; at &= at - 1 {
		level := bits.TrailingZeros64(at)
		hash, err := s(level, at>>level-1)
		if err != nil {
			return Hash{}, err
		}
		if at != end {
			hash = NodeHash(hash, root)
		}
		root = hash
	}
	return root, nil
}
