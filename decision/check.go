package decision

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// Check verifies a proof for the verifier's shop. It requires that each entry is anchored and belongs
// to the decision, that none which the MANIFEST lists is missing, and that the MANIFEST's summary
// agrees with them. It returns a Decision only with a nil error.
//
// A proof with no MANIFEST is unverified, with the code "no-manifest", and only once all else holds:
// [proof.Verifier.CheckAll] then gives its entries.
//
// A lone proof cannot show that its MANIFEST omits nothing, that no payment state follows it, or that
// the shop's anchors extend one another. The journal can: see [ReadIndex].
func Check(ctx context.Context, v *proof.Verifier, p Proof) (*Decision, error) {
	id := ID{p.Session, p.Invoice}
	proofs := slices.Clone(p.Proofs)
	slices.SortStableFunc(proofs, func(a, b proof.Proof) int { return cmp.Compare(a.Index, b.Index) })

	// What the proof says against itself needs no node, and outranks a node that is down.
	members := make([]*member.Member, len(proofs))
	for i, inner := range proofs {
		if err := ctx.Err(); err != nil {
			return nil, proof.Classify(err)
		}
		if len(inner.Entry.Body) > chain.MaxEntrySize { // refused before it costs memory to parse
			_, err := inner.Entry.Sum(inner.Previous)
			fault := proof.Classify(err)
			fault.Entry = inner.Number
			return nil, fault
		}
		members[i] = member.Read(chain.Record{Entry: inner.Entry, Number: inner.Index + 1})
	}
	belonging := member.Check(member.ID(id), members)

	var entries []proof.Entry
	var anchoring error
	switch {
	case p.Shop != v.Shop():
		anchoring = proof.Mismatch.Errorf("wrong-shop", "the proof is for the shop %v, not %v", p.Shop, v.Shop())
	case len(proofs) > 0:
		entries, anchoring = v.CheckAll(ctx, proofs)
	}
	if errors.Is(anchoring, proof.Mismatch) && hasCode(belonging, "bad-body", "bad-manifest") {
		return nil, anchoring // a changed letter can also spoil a body's JSON; the change is the finding
	}
	if err := proof.Worst(anchoring, checkNeighbours(proofs), belonging); err != nil {
		return nil, err
	}
	for i, m := range members {
		m.Entry = &entries[i]
	}
	return newDecision(id, members), nil
}

// checkNeighbours finds entries that are each anchored, but in journals that differ.
func checkNeighbours(proofs []proof.Proof) error {
	for i := 1; i < len(proofs); i++ {
		if before, p := proofs[i-1], proofs[i]; before.Index+1 == p.Index && before.Entry.Hash != p.Previous {
			err := proof.Mismatch.Errorf("forked-entries", "entry %d does not follow the proof's entry %d: they come from different journals", p.Index+1, p.Index)
			err.Entry = p.Index + 1
			return err
		}
	}
	return nil
}

func hasCode(err error, codes ...string) bool {
	return err != nil && slices.Contains(codes, proof.Classify(err).Code)
}
