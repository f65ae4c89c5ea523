package proof

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/anchorlog/anchorlog/chain"
)

const (
	// maxAnchors keeps a node's wild count from filling memory.
	maxAnchors = 4_000_000
	// anchorsPerRead is the most that a Source is asked for at once.
	anchorsPerRead = 2400
	// searchWidth is how many anchors each round of a search reads: three rounds cover 32,768.
	searchWidth = 32
)

// A Verifier checks evidence against one shop's anchors. It keeps nothing between calls, and is
// safe for concurrent use if its source is.
type Verifier struct {
	source Source
	shop   chain.Address
}

// NewVerifier returns a verifier for the shop that you expect. Get that address from the business
// itself, not from the evidence: anyone can deploy a shop and anchor a forgery under it.
func NewVerifier(source Source, shop chain.Address) *Verifier {
	return &Verifier{source, shop}
}

// Shop returns the shop that the verifier expects.
func (v *Verifier) Shop() chain.Address { return v.shop }

// Anchors reads all of the shop's anchors, the oldest first. To have none is [Unverified], with
// the code no-anchors, and the tip is returned then too.
func (v *Verifier) Anchors(ctx context.Context) ([]Anchor, Tip, error) {
	tip, err := v.tip(ctx)
	if err != nil {
		return nil, tip, err
	}
	if tip.Count > maxAnchors {
		return nil, tip, Unverified.Errorf("too-many-anchors", "the node counts %d anchors, and at most %d can be read", tip.Count, maxAnchors)
	}
	indexes := make([]uint64, tip.Count)
	for i := range indexes {
		indexes[i] = uint64(i)
	}
	anchors, err := v.read(ctx, nil, indexes)
	return anchors, tip, err
}

func (v *Verifier) tip(ctx context.Context) (Tip, error) {
	tip, err := v.source.Tip(ctx, v.shop)
	if err != nil {
		return Tip{}, sourceError(err)
	}
	if tip.Count == 0 {
		return tip, Unverified.Errorf("no-anchors", "shop %s has no anchors, so nothing can be checked against the chain", v.shop)
	}
	return tip, nil
}

// read adds the anchors at indexes to known, and returns them all in order.
func (v *Verifier) read(ctx context.Context, known []Anchor, indexes []uint64) ([]Anchor, error) {
	for part := range slices.Chunk(indexes, anchorsPerRead) {
		if err := ctx.Err(); err != nil {
			return nil, Classify(err)
		}
		anchors, err := v.source.Anchors(ctx, v.shop, part)
		if err != nil {
			return nil, sourceError(err)
		}
		if len(anchors) != len(part) {
			return nil, Unverified.Errorf("bad-anchors", "asked for %d anchors, the source gave %d", len(part), len(anchors))
		}
		for i, anchor := range anchors {
			anchor.Number, anchor.Time = part[i]+1, anchor.Time.UTC()
			known = append(known, anchor)
		}
	}
	slices.SortFunc(known, func(a, b Anchor) int { return cmp.Compare(a.Number, b.Number) })
	var before Anchor
	for _, anchor := range known {
		if anchor.Size <= before.Size {
			return nil, Unverified.Errorf("bad-anchors", "anchor %d does not cover more entries than the one before it, which the anchor contract never allows", anchor.Number)
		}
		before = anchor
	}
	return known, nil
}

// around reads, for each size, the first anchor of at least that size and the one before it; or
// the newest, if there is none. It returns all that it read on the way, in order.
func (v *Verifier) around(ctx context.Context, sizes []uint64) ([]Anchor, error) {
	tip, err := v.tip(ctx)
	if err != nil {
		return nil, err
	}
	var known []Anchor
	for {
		var indexes []uint64
		for _, size := range sizes {
			// The indexes from low up to high are unread, and lie between a smaller anchor and one that is not.
			low, high := uint64(0), tip.Count
			i := firstCovering(known, size)
			if i > 0 {
				low = known[i-1].Number
			}
			if i < len(known) {
				high = known[i].Number - 1
			}
			for step := (high-low)/searchWidth + 1; high > low; high -= min(step, high-low) {
				indexes = append(indexes, high-1)
			}
		}
		if len(indexes) == 0 {
			return known, nil
		}
		slices.Sort(indexes)
		if known, err = v.read(ctx, known, slices.Compact(indexes)); err != nil {
			return nil, err
		}
	}
}

// firstCovering returns the position of the first anchor that covers the entry with that number,
// or len(anchors).
func firstCovering(anchors []Anchor, number uint64) int {
	return sort.Search(len(anchors), func(i int) bool { return anchors[i].Size >= number })
}

// sourceError keeps a source's failure from being taken for a fault in the evidence.
func sourceError(err error) error {
	if known := Classify(err); known.Verdict == Unverified && known.Code != "unclassified" {
		return known
	}
	return Unverified.Errorf("source-failed", "reading the anchors: %w", err)
}

func (v *Verifier) expect(shop chain.Address) error {
	if shop != v.shop {
		return Mismatch.Errorf("wrong-shop", "it belongs to shop %s, not to %s", shop, v.shop)
	}
	return nil
}
