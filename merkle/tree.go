package merkle

import (
	"fmt"
	"slices"

	"github.com/anchorlog/anchorlog/internal/parallel"
)

// parallelGrain is the fewest hashes that repay starting a goroutine.
const parallelGrain = 1024

// A Tree keeps every complete subtree in memory, 64 bytes a leaf, and answers for its own size
// and any earlier one. The zero value is empty. Only Append needs exclusive use.
type Tree struct {
	levels [][]Hash
}

// Append adds leaf hashes, as [LeafHash] makes them. Many in one call are hashed on all cores.
func (t *Tree) Append(leaves ...Hash) {
	if t.levels == nil {
		t.levels = make([][]Hash, 1)
	}
	t.levels[0] = append(t.levels[0], leaves...)
	for level := 1; len(t.levels[level-1]) > 1; level++ {
		if level == len(t.levels) {
			t.levels = append(t.levels, nil)
		}
		have := len(t.levels[level])
		children := t.levels[level-1][2*have:]
		added := len(children) / 2
		if added == 0 {
			return
		}
		t.levels[level] = slices.Grow(t.levels[level], added)[:have+added]
		parents := t.levels[level][have:]
		if added < parallelGrain {
			hashPairs(parents, children)
			continue
		}
		parallel.Ranges(added, parallelGrain, func(start, end int) {
			hashPairs(parents[start:end], children[2*start:])
		})
	}
}

func hashPairs(parents, children []Hash) {
	for i := range parents {
		parents[i] = NodeHash(children[2*i], children[2*i+1])
	}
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
	return Subtrees(t.Subtree).ProveInclusion(index, size)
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
