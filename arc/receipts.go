package arc

import (
	"context"
	"reflect"
	"slices"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/decision/trail"
)

var _ trail.Receipts = (*Reader)(nil)

// Receipt returns a transaction's receipt, or nil if any node does not have it. It works on any EVM chain, and needs no
// contract.
func (r *Reader) Receipt(ctx context.Context, tx [32]byte) (*trail.Receipt, error) {
	found, err := r.receipt(ctx, tx)
	if found == nil {
		return nil, err
	}
	receipt := &trail.Receipt{Block: uint64(found.Block), Succeeded: found.Succeeded(), From: found.From}
	if found.To != nil {
		receipt.To = *found.To
	}
	for _, log := range found.Logs {
		topics := make([][32]byte, len(log.Topics))
		for i, topic := range log.Topics {
			topics[i] = topic
		}
		receipt.Logs = append(receipt.Logs, trail.Log{Address: log.Address, Topics: topics, Data: log.Data})
	}
	return receipt, nil
}

func (r *Reader) receipt(ctx context.Context, tx rpc.Hash) (*rpc.Receipt, error) {
	receipts, err := rpc.Each(ctx, r.client(), func(ctx context.Context, n *rpc.Node) (*rpc.Receipt, error) { return n.Receipt(ctx, tx) })
	if err != nil || slices.Contains(receipts, nil) { // one node's word is not enough
		return nil, err
	}
	for node, receipt := range receipts {
		if !reflect.DeepEqual(receipt, receipts[0]) {
			return nil, r.client().Disagreement(node, "the receipt of "+tx.String())
		}
	}
	return receipts[0], nil
}
