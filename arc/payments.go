package arc

import (
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/proof"
)

// paidTopic is that of Paid(bytes32 indexed invoiceRef, address indexed payee, uint256 amount, address indexed by).
var paidTopic = rpc.Hash{
	0x42, 0x13, 0x35, 0x36, 0x12, 0xab, 0xb3, 0xaa, 0x4e, 0xda, 0x55, 0x26, 0x74, 0x85, 0x7c, 0xdc,
	0xaf, 0x08, 0x7f, 0x18, 0xfc, 0xdb, 0xc7, 0x42, 0x1e, 0x9c, 0xe8, 0xb9, 0x71, 0xbb, 0xcb, 0x93,
}

// BlockTime returns a block's timestamp. For a block that a node has dropped, the error wraps [reconcile.ErrPruned].
func (r *Reader) BlockTime(ctx context.Context, block uint64) (time.Time, error) {
	times, err := r.blockTimes(ctx, []uint64{block})
	if err != nil {
		return time.Time{}, markPruned(err)
	}
	return times[0], nil
}

func (r *Reader) blockTimes(ctx context.Context, blocks []uint64) ([]time.Time, error) {
	lists, err := rpc.Agree(ctx, r.client(), "the time of a block",
		func(ctx context.Context, n *rpc.Node) ([]time.Time, error) { return n.BlockTimes(ctx, blocks) },
		func(a, b []time.Time) bool { return slices.EqualFunc(a, b, time.Time.Equal) })
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

func markPruned(err error) error {
	if rpc.CauseOf(err) != rpc.Pruned {
		return err
	}
	marked := *proof.Classify(err)
	marked.Err = reconcile.ErrPruned
	return &marked
}

// ScanPaid reads a shop's Paid logs in the blocks from..to, in windows that fit each node's limits. Where older history
// is pruned, it reads what is left, and the error wraps [reconcile.ErrPruned]. progress may be nil.
func (r *Reader) ScanPaid(ctx context.Context, shop chain.Address, from, to uint64, progress func(blocks uint64)) (reconcile.Scan, error) {
	var scan reconcile.Scan
	var pruned error
	for start, margin := from, uint64(0); start <= to; margin = 4*margin + 16 {
		next := start
		err := r.client().Logs(ctx, paidFilter(shop, start, to), func(through uint64, logs []rpc.Log) error {
			payments, err := r.payments(ctx, logs)
			if err != nil {
				return err
			}
			if scan.Logs, next = append(scan.Logs, payments...), through+1; progress != nil {
				progress(next - from)
			}
			return nil
		})
		if err == nil {
			scan.Blocks = to - start + 1
			break
		}
		if rpc.CauseOf(err) != rpc.Pruned {
			return scan, err
		}
		pruned = markPruned(err)
		if start, err = r.oldestLogs(ctx, shop, next, to); err != nil {
			return scan, err
		}
		start += margin // a node prunes as it runs, so a start that was too late once needs some room
	}
	return scan, pruned
}

func paidFilter(shop chain.Address, from, to uint64) rpc.Filter {
	return rpc.Filter{Address: shop, Topics: [][]rpc.Hash{{paidTopic}}, From: rpc.Quantity(from), To: rpc.Quantity(to)}
}

// oldestLogs bisects for the first block after pruned whose logs all the nodes hold. If there is none, it returns to + 1.
func (r *Reader) oldestLogs(ctx context.Context, shop chain.Address, pruned, to uint64) (uint64, error) {
	held := to + 1
	for held-pruned > 1 {
		middle := pruned + (held-pruned)/2
		switch err := r.client().Logs(ctx, paidFilter(shop, middle, middle), func(uint64, []rpc.Log) error { return nil }); {
		case err == nil:
			held = middle
		case rpc.CauseOf(err) == rpc.Pruned:
			pruned = middle
		default:
			return 0, err
		}
	}
	return held, nil
}

// PaidIn returns a transaction's block, and the shop's Paid logs in its receipt. With no receipt, the error wraps
// [reconcile.ErrPruned]: a node cannot tell a pruned transaction from one that never was.
func (r *Reader) PaidIn(ctx context.Context, shop chain.Address, tx reconcile.Hash) (block uint64, logs []reconcile.Log, err error) {
	receipt, err := r.receipt(ctx, rpc.Hash(tx))
	if err != nil {
		return 0, nil, err
	}
	if receipt == nil {
		return 0, nil, proof.Unverified.Errorf("no-receipt", "no receipt for %s: %w", tx, reconcile.ErrPruned)
	}
	var paid []rpc.Log
	for _, log := range receipt.Logs {
		// Any contract can emit an event of this name.
		if receipt.Succeeded() && log.Address == shop && len(log.Topics) > 0 && log.Topics[0] == paidTopic {
			log.Tx, log.Block = receipt.Tx, receipt.Block
			paid = append(paid, log)
		}
	}
	logs, err = r.payments(ctx, paid)
	return uint64(receipt.Block), logs, markPruned(err)
}

// payments decodes Paid logs, which are in the order of their blocks, and gives each its block's time.
func (r *Reader) payments(ctx context.Context, logs []rpc.Log) ([]reconcile.Log, error) {
	if len(logs) == 0 {
		return nil, nil
	}
	payments, blocks := make([]reconcile.Log, len(logs)), make([]uint64, len(logs))
	for i, log := range logs {
		var ok bool
		if payments[i], ok = decodePaid(log); !ok {
			return nil, proof.Unverified.Errorf("wrong-contract", "the Paid log of %s in %s does not have the fields of a shop's", log.Address, log.Tx)
		}
		blocks[i] = uint64(log.Block)
	}
	blocks = slices.Compact(blocks)
	times, err := r.blockTimes(ctx, blocks)
	if err != nil {
		return nil, err
	}
	for i := range payments {
		at, _ := slices.BinarySearch(blocks, payments[i].Block)
		payments[i].Time = times[at]
	}
	return payments, nil
}

func decodePaid(log rpc.Log) (reconcile.Log, bool) {
	if len(log.Topics) != 4 || len(log.Data) != 32 || log.Tx == (rpc.Hash{}) {
		return reconcile.Log{}, false
	}
	addresses := abi.Decode(slices.Concat(log.Topics[2][:], log.Topics[3][:]))
	payment := reconcile.Log{
		Ref: reconcile.Hash(log.Topics[1]), Payee: addresses.Address(0), By: addresses.Address(1),
		Units: new(big.Int).SetBytes(log.Data), Tx: reconcile.Hash(log.Tx), Block: uint64(log.Block),
	}
	return payment, addresses.OK()
}
