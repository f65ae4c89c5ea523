package proof

import (
	"context"
	"fmt"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// An Anchor is the size and root of a journal's first entries, as its shop wrote them on the chain.
type Anchor struct {
	merkle.Head
	// Number is its position among the shop's anchors, from 1.
	Number uint64 `json:"number"`
	// Time is that of the block that holds it.
	Time time.Time `json:"anchored_at"`
}

// A Tip is how many anchors a shop had at a block.
type Tip struct {
	Count uint64 `json:"count"`
	Block uint64 `json:"block"`
	// Time is that of the block. If it is long ago, the node lags and later anchors may exist.
	Time time.Time `json:"time"`
}

// A Source reads a shop's anchors from a chain. Its answers are trusted, so it must never take
// them from the evidence. Any error of its makes a check [Unverified].
type Source interface {
	// Tip returns the contract's count for the shop, at the newest block.
	Tip(ctx context.Context, shop chain.Address) (Tip, error)
	// Anchors returns the contract's anchorAt for each index, in the same order. Indexes count
	// from 0, are below a count that Tip gave, and come at most 2,400 at a time. Number may be left 0.
	Anchors(ctx context.Context, shop chain.Address, indexes []uint64) ([]Anchor, error)
}

// A FixedSource is a [Source] in memory, for tests and for anchors that you read from the chain
// yourself. Anchors that came with the evidence prove nothing.
type FixedSource map[chain.Address][]Anchor

// Tip returns the number of the shop's anchors, with no block.
func (s FixedSource) Tip(_ context.Context, shop chain.Address) (Tip, error) {
	return Tip{Count: uint64(len(s[shop]))}, nil
}

// Anchors returns the shop's anchors at the indexes.
func (s FixedSource) Anchors(_ context.Context, shop chain.Address, indexes []uint64) ([]Anchor, error) {
	anchors := make([]Anchor, len(indexes))
	for i, index := range indexes {
		if index >= uint64(len(s[shop])) {
			return nil, fmt.Errorf("shop %s has no anchor at index %d", shop, index)
		}
		anchors[i] = s[shop][index]
	}
	return anchors, nil
}
