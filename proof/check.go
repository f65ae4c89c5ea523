package proof

import (
	"context"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/merkle"
)

// Check returns the proof's entry if it is under the first of the shop's anchors that covers it.
// It reads only a few anchors. A later anchor is not enough, because an agent can rewrite its
// journal and anchor the rewrite.
func (v *Verifier) Check(ctx context.Context, p Proof) (Entry, error) {
	entries, err := v.CheckAll(ctx, []Proof{p})
	if err != nil {
		return Entry{}, err
	}
	return entries[0], nil
}

// CheckAll is [Verifier.Check] for one or more proofs, with one search of the anchors. It returns
// their entries in the same order, or the worst of their errors.
func (v *Verifier) CheckAll(ctx context.Context, proofs []Proof) ([]Entry, error) {
	if len(proofs) == 0 {
		return nil, Malformed.Errorf(jsonfile.MissingField, "there is no proof to check")
	}
	var worst error
	sizes := make([]uint64, len(proofs))
	for i, p := range proofs {
		worst = Worst(worst, v.expect(p.Shop), p.holds())
		sizes[i] = p.Head.Size
	}
	if worst != nil {
		return nil, worst
	}
	slices.Sort(sizes)
	anchors, err := v.around(ctx, slices.Compact(sizes))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(proofs))
	for i, p := range proofs {
		anchor, err := p.anchor(anchors)
		worst = Worst(worst, err)
		entries[i] = Entry{v.shop, chain.Record{Entry: p.Entry, Number: p.Number, Previous: p.Previous}.Clone(), anchor}
	}
	if worst != nil {
		return nil, worst
	}
	return entries, nil
}

// holds checks all that needs no anchor.
func (p Proof) holds() error {
	if len(p.Path) > maxPath {
		return Malformed.Errorf(jsonfile.TooLarge, "the path has %d hashes, over the limit of %d", len(p.Path), maxPath).at(p.Number)
	}
	sum, err := p.Entry.Sum(p.Previous)
	switch {
	case err != nil:
		return Classify(err).at(p.Number)
	case p.Number == 0 || p.Number-1 != p.Index:
		return Mismatch.Errorf("wrong-number", "the proof calls its entry number %d, but proves the one at index %d", p.Number, p.Index).at(p.Number)
	case sum != p.Entry.Hash:
		return Mismatch.Errorf("wrong-hash", "the hash of entry %d does not follow from its text and the entry before it", p.Number).at(p.Number)
	case p.Index == 0 && p.Previous != merkle.Hash{}:
		return Mismatch.Errorf("wrong-hash", "entry 1 follows another entry, so it does not begin a journal").at(p.Number)
	}
	if err := merkle.CheckInclusion(p.Head, p.Index, merkle.LeafHash(sum[:]), p.Path); err != nil {
		return Mismatch.Errorf("wrong-path", "entry %d is not in the tree of %d entries that the proof names: %w", p.Number, p.Head.Size, err).at(p.Number)
	}
	return nil
}

// anchor finds the proof's anchor among those that around read for its size.
func (p Proof) anchor(anchors []Anchor) (Anchor, error) {
	i := firstCovering(anchors, p.Head.Size)
	if i == len(anchors) {
		return Anchor{}, Unverified.Errorf("beyond-anchors", "the proof of entry %d needs an anchor of %d entries, and the newest covers %d",
			p.Number, p.Head.Size, anchors[i-1].Size).at(p.Number)
	}
	var err *Error
	switch anchor := anchors[i]; {
	case anchor.Size != p.Head.Size:
		err = Mismatch.Errorf("no-such-anchor", "the proof of entry %d names an anchor of %d entries, which the shop never wrote", p.Number, p.Head.Size)
	case anchor.Root != p.Head.Root:
		err = Mismatch.Errorf("wrong-root", "the proof of entry %d leads to another root than that of anchor %d", p.Number, anchor.Number)
		err.Anchor, err.Anchored, err.Computed = anchor.Number, anchor.Root, p.Head.Root
	case i > 0 && anchors[i-1].Size >= p.Number:
		err = Unverified.Errorf("later-anchor", "the proof of entry %d uses anchor %d, though an earlier one covers the entry, so the entry may have been rewritten since", p.Number, anchor.Number)
		err.Anchor = anchor.Number
	default:
		return anchor, nil
	}
	return Anchor{}, err.at(p.Number)
}
