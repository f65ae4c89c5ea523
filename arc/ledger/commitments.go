package ledger

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

const (
	pageSize       = 250 // commitments in one call: at most about 10M gas
	maxLocatorSize = 256
	checkpointSize = 8 // words
	// Checkpoints further apart than this are cheaper to find by their time than by reading the logs between them.
	longGap = 24 * time.Hour
)

func number(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func topic(n uint64) rpc.Hash { return rpc.Hash(abi.Encode(abi.Uint(n))) }

func eventTopic(name string) rpc.Hash { return rpc.Hash(calls().GetABI().Events[name].ID) }

// Commitments implements [checkpoint.Ledger]. It reads contract state, hundreds of checkpoints to a request.
func (w *Workflow) Commitments(ctx context.Context, first, count uint64) ([]checkpoint.Commitment, error) {
	read := w.readPage
	if w.foreign.Load() {
		read = w.readForeignPage
	}
	what := fmt.Sprintf("the checkpoints from %d", first)
	return agree(ctx, w.client, what, func(ctx context.Context, n *rpc.Node) (list []checkpoint.Commitment, err error) {
		for size := uint64(pageSize); uint64(len(list)) < count; {
			done := uint64(len(list))
			page, err := read(ctx, n, first+done, min(size, count-done))
			if rpc.CauseOf(err) == rpc.TooLarge && size > 1 {
				size /= 2
			} else if err != nil {
				return nil, err
			}
			list = append(list, page...)
		}
		return list, nil
	})
}

func (w *Workflow) readPage(ctx context.Context, n *rpc.Node, first, count uint64) ([]checkpoint.Commitment, error) {
	replies, err := n.Read(ctx, rpc.Read{To: w.config.Contract, Data: calls().PackGetCheckpoints(number(w.config.Workflow), first, count)})
	if err != nil {
		return nil, err
	}
	if replies[0].Reverted {
		return nil, n.Lagging("it has no checkpoint %d", first+count-1)
	}
	page, ok := decodePage(replies[0].Data, first, count)
	if !ok {
		return nil, n.Unexpected(ctx, w.config.Contract, kind)
	}
	return page, nil
}

func decodePage(data []byte, first, count uint64) (page []checkpoint.Commitment, ok bool) {
	d := abi.Decode(data)
	items, length := d.Array(0)
	locators, locatorCount := d.Array(1)
	if uint64(length) != count || locatorCount != length {
		return nil, false
	}
	for i := range length {
		c, ok := decodeCommitment(items, i*checkpointSize, first+uint64(i))
		locator := locators.Bytes(i)
		if !ok || len(locator) > maxLocatorSize {
			return nil, false
		}
		c.Locator = string(locator)
		page = append(page, c)
	}
	return page, d.OK()
}

// readForeignPage uses only Upoch's view, which has no locator.
func (w *Workflow) readForeignPage(ctx context.Context, n *rpc.Node, first, count uint64) ([]checkpoint.Commitment, error) {
	inputs := make([][]byte, count)
	for i := range inputs {
		inputs[i] = calls().PackGetCheckpoint(number(w.config.Workflow), first+uint64(i))
	}
	replies, err := n.Read(ctx, w.reads(inputs)...)
	if err != nil {
		return nil, err
	}
	page := make([]checkpoint.Commitment, count)
	for i, reply := range replies {
		var ok bool
		page[i], ok = decodeCommitment(abi.Decode(reply.Data), 0, first+uint64(i))
		if reply.Reverted || ok && page[i].Hash == [32]byte{} {
			return nil, n.Lagging("it has no checkpoint %d", first+uint64(i))
		}
		if !ok {
			return nil, n.Unexpected(ctx, w.config.Contract, kind)
		}
	}
	return page, nil
}

func decodeCommitment(d abi.Decoder, at int, sequence uint64) (c checkpoint.Commitment, ok bool) {
	c = checkpoint.Commitment{
		Submission: checkpoint.Submission{Parent: d.Word(at + 1), StateHash: d.Word(at + 3), TraceHash: d.Word(at + 4)},
		Sequence:   sequence, Hash: d.Word(at), ParentSequence: d.Uint(at + 2),
		LocatorHash: d.Word(at + 5), Submitter: d.Address(at + 6),
	}
	c.Time, ok = rpc.Time(d.Uint(at + 7))
	return c, ok && d.OK()
}

// Events implements [checkpoint.Ledger]. It searches only the blocks around the commitments' times.
func (w *Workflow) Events(ctx context.Context, of []checkpoint.Commitment) (events []checkpoint.Event, err error) {
	for len(of) > 0 {
		n := 1
		for n < len(of) && of[n].Time.Sub(of[n-1].Time) < longGap {
			n++
		}
		found, failure := w.searchEvents(ctx, of[0], of[n-1])
		events, of = append(events, found...), of[n:]
		// Newer logs outlast older ones. Any other failure would only come again.
		if err = proof.Worst(err, failure); failure != nil && rpc.CauseOf(failure) != rpc.Pruned {
			break
		}
	}
	return events, err
}

var errFound = errors.New("found")

func (w *Workflow) searchEvents(ctx context.Context, first, last checkpoint.Commitment) (events []checkpoint.Event, err error) {
	from, to, err := w.blocksBetween(ctx, first.Time, last.Time)
	if err != nil {
		return nil, err
	}
	filter := rpc.Filter{Address: w.config.Contract, From: rpc.Quantity(from), To: rpc.Quantity(to),
		Topics: [][]rpc.Hash{{eventTopic("CheckpointSubmitted")}, {topic(w.config.Workflow)}}}
	err = w.client.Logs(ctx, filter, func(_ uint64, logs []rpc.Log) error {
		for _, log := range logs {
			e, ok := decodeEvent(log)
			if !ok || uint64(len(events)) > 2*(last.Sequence-first.Sequence+1) {
				return proof.Unverified.Errorf("node-bad-answer", "a node answered with events that the ledger cannot emit")
			}
			if first.Sequence <= e.Sequence && e.Sequence <= last.Sequence {
				events = append(events, e)
			}
		}
		if len(events) > 0 && events[len(events)-1].Sequence == last.Sequence {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return events, err
}

// blocksBetween returns a range that holds every block from FromBlock on whose time is from start to end.
// A node that misleads it can only make an event go missing.
func (w *Workflow) blocksBetween(ctx context.Context, start, end time.Time) (from, to uint64, err error) {
	heads, err := rpc.Each(ctx, w.client, func(ctx context.Context, n *rpc.Node) (uint64, error) {
		head, err := n.Head(ctx)
		return head.Number, err
	})
	if err != nil {
		return 0, 0, err
	}
	head := slices.Min(heads)
	node, err := w.client.First(ctx)
	if err != nil {
		return 0, 0, err
	}
	if from, _, err = narrow(ctx, node, w.config.FromBlock, head, start); err == nil {
		_, to, err = narrow(ctx, node, from, head, end.Add(time.Second))
	}
	return from, to, err
}

// narrow closes in on the first block at or after a time, until one request for logs covers what is left.
func narrow(ctx context.Context, n *rpc.Node, low, high uint64, at time.Time) (uint64, uint64, error) {
	const closeEnough = 100
	for low < high && high-low > closeEnough {
		block, err := n.Block(ctx, low+(high-low)/2)
		switch {
		case rpc.CauseOf(err) == rpc.Pruned: // what the node can still show is later
			low += (high - low) / 2
		case err != nil:
			return 0, 0, err
		case block.Time.Before(at):
			low = block.Number
		default:
			high = block.Number
		}
	}
	return low, high, nil
}

func decodeEvent(log rpc.Log) (e checkpoint.Event, ok bool) {
	if len(log.Topics) != 4 {
		return e, false
	}
	sequence, submitter, d := abi.Decode(log.Topics[2][:]), abi.Decode(log.Topics[3][:]), abi.Decode(log.Data)
	e = checkpoint.Event{
		Sequence: sequence.Uint(0), Submitter: submitter.Address(0), Hash: d.Word(0),
		Submission: checkpoint.Submission{Parent: d.Word(1), StateHash: d.Word(2), TraceHash: d.Word(3), Locator: string(d.Bytes(4))},
	}
	return e, sequence.OK() && submitter.OK() && d.OK() && len(e.Locator) <= maxLocatorSize
}
