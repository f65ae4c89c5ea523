package anchorer

import (
	"context"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// extend returns the journal's head, if the journal extends the last anchor; with no anchor, last is zero.
// It reads and hashes only the entries from the last anchored one on. The root is built on subtrees that the anchor
// confirms, so whatever is wrong with the journal's own tree, the head cannot be that of a fork.
func extend(ctx context.Context, journal chain.Journal, last proof.Anchor) (merkle.Head, error) {
	size := journal.Size()
	if size < last.Size {
		err := proof.Unverified.Errorf("journal-behind", "the journal has %d entries, but anchor %d covers %d: "+
			"it is another shop's or an older copy, and entries added to it would make a fork", size, last.Number, last.Size)
		err.Anchor = last.Number
		return merkle.Head{}, err
	}
	stored := subtrees(ctx, journal)
	var built frontier
	var previous merkle.Hash
	for record, err := range journal.Entries(ctx, chain.Query{From: last.Size, To: size}) {
		switch {
		case err != nil:
		case record.Number == last.Size && built.size == 0:
			built, err = resume(stored, last, record.Hash)
		default:
			var sum merkle.Hash
			if sum, err = record.Sum(previous); err == nil && (sum != record.Hash || record.Number != built.size+1 || built.size < last.Size) {
				err = &chain.LinkError{Number: record.Number}
			}
		}
		if err != nil {
			return merkle.Head{}, proof.Classify(err)
		}
		previous = record.Hash
		built.add(merkle.LeafHash(previous[:]))
	}
	head, err := stored.Head(size)
	if err != nil {
		return merkle.Head{}, proof.Classify(err)
	}
	if size > 0 && (built.size != size || built.root() != head.Root) {
		return merkle.Head{}, proof.Mismatch.Errorf("damaged-tree", "the journal's stored tree does not follow from its entries, so its proofs would not hold")
	}
	return head, nil
}

// resume returns the frontier before the anchor's last entry, which is that entry's audit path.
func resume(stored merkle.Subtrees, last proof.Anchor, hash merkle.Hash) (frontier, error) {
	path, err := stored.ProveInclusion(last.Size-1, last.Size)
	if err != nil {
		return frontier{}, err
	}
	if merkle.CheckInclusion(last.Head, last.Size-1, merkle.LeafHash(hash[:]), path) != nil {
		return frontier{}, fork(last)
	}
	slices.Reverse(path)
	return frontier{last.Size - 1, path}, nil
}

func fork(anchor proof.Anchor) error {
	err := proof.Mismatch.Errorf("fork", "the journal's first %d entries are not those under anchor %d: "+
		"it is another shop's, or was changed or restored from a backup", anchor.Size, anchor.Number)
	err.Anchor, err.Anchored = anchor.Number, anchor.Root
	return err
}

func subtrees(ctx context.Context, journal chain.Journal) merkle.Subtrees {
	return func(level int, index uint64) (merkle.Hash, error) { return journal.Subtree(ctx, level, index) }
}

// frontier is a tree's complete subtrees, the largest first.
type frontier struct {
	size  uint64
	roots []merkle.Hash
}

func (f *frontier) add(node merkle.Hash) {
	for carry := f.size; carry&1 == 1; carry >>= 1 {
		top := len(f.roots) - 1
		node, f.roots = merkle.NodeHash(f.roots[top], node), f.roots[:top]
	}
	f.size, f.roots = f.size+1, append(f.roots, node)
}

func (f *frontier) root() merkle.Hash {
	top := len(f.roots) - 1
	root := f.roots[top]
	for _, left := range slices.Backward(f.roots[:top]) {
		root = merkle.NodeHash(left, root)
	}
	return root
}
