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

// pageSize is how many entries a gate reads at once. Reading keeps the journal's writers waiting.
const pageSize = 4096

// A prefix is the start of a gate's journal, as far as the gate has read it.
type prefix struct {
	tree merkle.Stream
	size uint64
	last merkle.Hash
}

// checkJournal catches an agent that was given a new journal, or an old backup, which has forgotten what was done.
// The length alone would not do, since such a journal grows again.
func (g *Gate) checkJournal(ctx context.Context, named *merkle.Head) error {
	if named == nil || named.Size == 0 {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	p := &g.seen
	// An entry's hash covers all before it, so the last one tells whether what was read is still there.
	intact := false
	if 0 < p.size && p.size <= named.Size {
		if err := g.read(ctx, chain.Query{From: p.size, To: p.size}, func(r chain.Record) { intact = r.Hash == p.last }); err != nil {
			return err
		}
	}
	if !intact {
		*p = prefix{}
	}
	for p.size < named.Size {
		page := chain.Query{From: p.size + 1, To: p.size + min(pageSize, named.Size-p.size)}
		err := g.read(ctx, page, func(r chain.Record) {
			p.tree.Append(merkle.LeafHash(r.Hash[:]))
			p.size, p.last = p.size+1, r.Hash
		})
		if err != nil {
			return err
		}
		if p.size < page.To {
			return proof.Unverified.Errorf("journal-too-short", "the checkpoint names %d entries, and the gate's journal has fewer: it may have lost operations", named.Size)
		}
	}
	if p.tree.Head() != *named {
		return journalDiffers(*named)
	}
	return nil
}
