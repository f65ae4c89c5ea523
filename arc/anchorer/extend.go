package anchorer

import (
	"context"
	"encoding/binary"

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
	stored := journal.Tree(ctx)
	var built merkle.Stream
	var previous merkle.Hash
	next := max(last.Size, 1)
	for record, err := range journal.Entries(ctx, chain.Query{From: last.Size, To: size}) {
		switch {
		case err != nil:
		case record.Number != next:
			err = &chain.LinkError{Number: record.Number}
		case record.Number == last.Size:
			err = resume(&built, stored, last, record.Hash)
		default:
			var sum merkle.Hash
			if sum, err = record.Sum(previous); err == nil && sum != record.Hash {
				err = &chain.LinkError{Number: record.Number}
			}
		}
		if err != nil {
			return merkle.Head{}, proof.Classify(err)
		}
		previous, next = record.Hash, next+1
		built.Append(merkle.LeafHash(previous[:]))
	}
	head, err := stored.Head(size)
	if err != nil {
		return merkle.Head{}, proof.Classify(err)
	}
	if built.Head() != head {
		return merkle.Head{}, proof.Mismatch.Errorf("damaged-tree", "the journal's stored tree does not follow from its entries, so its proofs would not hold")
	}
	return head, nil
}

// resume sets the stream to the leaves before the anchor's last entry. That entry's audit path is their saved form.
func resume(stream *merkle.Stream, stored merkle.Subtrees, last proof.Anchor, hash merkle.Hash) error {
	path, err := stored.ProveInclusion(last.Size-1, last.Size)
	if err != nil {
		return err
	}
	if merkle.CheckInclusion(last.Head, last.Size-1, merkle.LeafHash(hash[:]), path) != nil {
		return fork(last)
	}
	saved := binary.BigEndian.AppendUint64(nil, last.Size-1)
	for _, subtree := range path {
		saved = append(saved, subtree[:]...)
	}
	return stream.UnmarshalBinary(saved)
}

func fork(anchor proof.Anchor) error {
	err := proof.Mismatch.Errorf("fork", "the journal's first %d entries are not those under anchor %d: "+
		"it is another shop's, or was changed or restored from a backup", anchor.Size, anchor.Number)
	err.Anchor, err.Anchored = anchor.Number, anchor.Root
	return err
}
