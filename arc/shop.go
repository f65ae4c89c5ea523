package arc

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/reconcile"
)

var _ reconcile.Source = (*Reader)(nil)

const (
	shopOwner     = 0x8da5cb5b // owner()
	shopStartedAt = 0xf21f537d // startedAt()
	shopPaid      = 0xadd89bb2 // paid(bytes32)

	payingShop = "a shop with owner(), startedAt() and paid(bytes32)"
)

// ShopState returns a shop's owner and the time of its deployment, with the newest block that all the nodes have.
func (r *Reader) ShopState(ctx context.Context, shop chain.Address) (reconcile.ShopState, error) {
	states, err := rpc.Agree(ctx, r.client(), "the shop's owner and start", func(ctx context.Context, n *rpc.Node) (reconcile.ShopState, error) {
		block, replies, err := n.ReadAt(ctx,
			rpc.Read{To: shop, Data: abi.Call(shopOwner)},
			rpc.Read{To: shop, Data: abi.Call(shopStartedAt)},
			paidRead(shop, reconcile.Hash{})) // a shop that pays in some other way would seem to have paid nothing
		if err != nil {
			return reconcile.ShopState{}, err
		}
		owner, start := abi.Decode(replies[0].Data), abi.Decode(replies[1].Data)
		state := reconcile.ShopState{Owner: owner.Address(0)}
		var isTime bool
		state.StartedAt, isTime = rpc.Time(start.Uint(0))
		if slices.ContainsFunc(replies, notOneWord) || !owner.OK() || !start.OK() || !isTime || state.StartedAt.After(block.Time) {
			return reconcile.ShopState{}, n.Unexpected(ctx, shop, payingShop)
		}
		// On some rollups a contract sees the parent chain's block number, and a scan up to that would end early.
		head, err := n.Head(ctx)
		state.Block, state.Time = head.Number, head.Time
		return state, err
	}, func(a, b reconcile.ShopState) bool { return a.Owner == b.Owner && a.StartedAt.Equal(b.StartedAt) })
	if err != nil {
		return reconcile.ShopState{}, err
	}
	return slices.MinFunc(states, func(a, b reconcile.ShopState) int { return cmp.Compare(a.Block, b.Block) }), nil
}

func notOneWord(reply rpc.Reply) bool { return reply.Reverted || len(reply.Data) != 32 }

func paidRead(shop chain.Address, ref reconcile.Hash) rpc.Read {
	return rpc.Read{To: shop, Data: abi.Call(shopPaid, abi.Word(ref))}
}

// Paid returns the shop's paid(ref) for each reference, as of a block no older than notBefore.
func (r *Reader) Paid(ctx context.Context, shop chain.Address, refs []reconcile.Hash, notBefore time.Time) ([]bool, error) {
	lists, err := rpc.Agree(ctx, r.client(), "which invoices are paid", func(ctx context.Context, n *rpc.Node) ([]bool, error) {
		paid := make([]bool, 0, len(refs))
		for some := range slices.Chunk(refs, 100) { // as many as fit in the smallest request that a gateway takes
			flags, err := readPaid(ctx, n, shop, some, notBefore)
			if err != nil {
				return nil, err
			}
			paid = append(paid, flags...)
		}
		return paid, nil
	}, slices.Equal)
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

func readPaid(ctx context.Context, n *rpc.Node, shop chain.Address, refs []reconcile.Hash, notBefore time.Time) ([]bool, error) {
	reads, paid := make([]rpc.Read, len(refs)), make([]bool, len(refs))
	for i, ref := range refs {
		reads[i] = paidRead(shop, ref)
	}
	return paid, n.CatchUp(ctx, func() error {
		block, replies, err := n.ReadAt(ctx, reads...)
		if err != nil {
			return err
		}
		if block.Time.Before(notBefore) { // its "not paid" would be a false alarm
			return n.Lagging("it has not reached %s", notBefore.UTC().Format(time.RFC3339))
		}
		for i, reply := range replies {
			result := abi.Decode(reply.Data)
			if paid[i] = result.Bool(0); notOneWord(reply) || !result.OK() {
				return n.Unexpected(ctx, shop, payingShop)
			}
		}
		return nil
	})
}
