package reconcile

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/anchorlog/anchorlog/proof"
)

// maxBlocks bounds a scan: 68 years of Arc. A node that claims more would keep it going without end.
const maxBlocks = 1 << 32

func (r *reconciler) chooseRange(ctx context.Context, options Options) error {
	r.Owner, r.ToBlock = r.state.Owner, cmp.Or(options.ToBlock, r.state.Block)
	if last := max(options.FromBlock, r.ToBlock); last > r.state.Block {
		return proof.Unverified.Errorf("node-behind", "block %d is beyond the node's newest, %d", last, r.state.Block)
	}
	if r.ToBlock-options.FromBlock >= maxBlocks {
		return proof.Unverified.Errorf("too-many-blocks", "blocks %d to %d are more than a scan can read", options.FromBlock, r.ToBlock)
	}
	r.FromBlock, r.Partial = options.FromBlock, r.ToBlock < r.state.Block
	if options.FromBlock > 0 {
		at, err := r.source.BlockTime(ctx, options.FromBlock)
		if err != nil && !errors.Is(err, ErrPruned) {
			return err
		}
		if err != nil || !at.Before(r.state.StartedAt) {
			r.Partial, r.rangeStart = true, at
			return nil
		}
	}
	var err error
	r.FromBlock, err = firstBlockAt(ctx, r.source, r.state.StartedAt, r.FromBlock, r.ToBlock)
	return err
}

// firstBlockAt bisects low..high for the first block that is not known to be older than at. Times repeat and are not
// evenly spaced, so no arithmetic can find it.
func firstBlockAt(ctx context.Context, source Source, at time.Time, low, high uint64) (uint64, error) {
	first := low
	for low < high {
		middle := low + (high-low)/2
		switch blockTime, err := source.BlockTime(ctx, middle); {
		case errors.Is(err, ErrPruned): // it may be on either side, so first stays
			low = middle + 1
		case err != nil:
			return 0, err
		case blockTime.Before(at):
			low, first = middle+1, middle+1
		default:
			high = middle
		}
	}
	return first, nil
}

// scan returns the logs of the range, and why a part of it was not read.
func (r *reconciler) scan(ctx context.Context, progress func(done, total uint64)) ([]*Log, error) {
	total := r.ToBlock - r.FromBlock + 1
	scan, err := r.source.ScanPaid(ctx, r.Shop, r.FromBlock, r.ToBlock, func(blocks uint64) {
		if progress != nil {
			progress(blocks, total)
		}
	})
	r.Unread = total - min(scan.Blocks, total)
	logs, last := pointers(scan.Logs), r.FromBlock+r.Unread-1
	switch {
	case err == nil && r.Unread == 0:
		return logs, nil
	case err == nil || errors.Is(err, ErrPruned):
		return logs, proof.Unverified.Errorf("history-pruned",
			"the node does not hold the logs of blocks %d to %d: use an archive node, or check from a block after %d", r.FromBlock, last, last)
	}
	return logs, proof.Unverified.Errorf(proof.Classify(err).Code, "the logs of blocks %d to %d were not all read: %w", r.FromBlock, last, err)
}
