package checkpoint

import (
	"context"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// journalChecker returns the step "journal". It reads j once, when first called.
func journalChecker(ctx context.Context, j chain.Journal) func(merkle.Head) error {
	read := sync.OnceValues(func() (merkle.Subtrees, error) { return checkedTree(ctx, j) })
	return func(want merkle.Head) error {
		tree, err := read()
		if err != nil {
			return err
		}
		if j.Size() < want.Size {
			return proof.Unverified.Errorf("journal-too-short", "it names %d entries, and the journal has only %d", want.Size, j.Size())
		}
		head, err := tree.Head(want.Size)
		if err == nil && head != want {
			return journalDiffers(want)
		}
		return err
	}
}

func journalDiffers(named merkle.Head) error {
	return proof.Mismatch.Errorf("journal-differs", "the journal's first %d entries are not those that the checkpoint names", named.Size)
}

// checkedTree returns the tree of j's entries, once their hashes are known to be those of their content.
// A file was checked as it was read. Any other journal may hold hashes that its rows no longer have.
func checkedTree(ctx context.Context, j chain.Journal) (merkle.Subtrees, error) {
	if file, ok := j.(*chain.File); ok {
		return file.Tree(ctx), file.Broken()
	}
	var tree merkle.Tree
	var previous merkle.Hash
	for record, err := range j.Entries(ctx, chain.Query{}) {
		if err != nil {
			return nil, err
		}
		if sum, err := record.Sum(previous); err != nil || sum != record.Hash {
			return nil, &chain.LinkError{Number: tree.Size() + 1}
		}
		previous = record.Hash
		tree.Append(merkle.LeafHash(previous[:]))
	}
	return tree.Subtree, nil
}

// checkJournal catches an agent that was given a new journal, or an old backup, which has forgotten what was done.
// The length alone would not do, since such a journal grows again.
func (g *Gate) checkJournal(ctx context.Context, named *merkle.Head) error {
	if named == nil || named.Size == 0 {
		return nil
	}
	journal, err := g.journal.Snapshot(ctx)
	if err != nil {
		return err
	}
	if journal.Size() < named.Size {
		return proof.Unverified.Errorf("journal-too-short", "the checkpoint names %d entries, and the gate's journal has fewer: it may have lost operations", named.Size)
	}
	head, err := journal.Tree(ctx).Head(named.Size)
	if err == nil && head != *named {
		return journalDiffers(*named)
	}
	return err
}
