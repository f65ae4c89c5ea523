package checkpoint

import (
	"context"
	"errors"

	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// ErrNoCheckpoints is what a check or a restore wraps in a new workflow. It is the only error
// after which an agent should start afresh.
var ErrNoCheckpoints = errors.New("the workflow has no checkpoints")

const (
	batchSize = 1000    // commitments asked of a Ledger at a time
	maxRange  = 100_000 // commitments in one report
)

func readCommitments(ctx context.Context, ledger Ledger, first, count uint64) ([]Commitment, error) {
	var list []Commitment
	for done := uint64(0); done < count; done = uint64(len(list)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		want := min(batchSize, count-done)
		batch, err := ledger.Commitments(ctx, first+done, want)
		if err != nil {
			return nil, err
		}
		right := uint64(len(batch)) == want
		for i, c := range batch {
			right = right && c.Sequence == first+done+uint64(i)
		}
		if !right {
			return nil, proof.Unverified.Errorf("bad-ledger-answer", "the ledger did not return the %d checkpoints from %d", want, first+done)
		}
		list = append(list, batch...)
	}
	return list, nil
}

// history holds a range of a workflow's commitments, and reads others as they are needed.
type history struct {
	ledger Ledger
	status Status
	held   []Commitment
	window []Commitment
}

// readHistory reads sequences from to to. Zero leaves that end open.
func readHistory(ctx context.Context, ledger Ledger, status Status, from, to uint64) (*history, error) {
	if status.Count == 0 {
		return nil, proof.Unverified.Errorf("no-checkpoints", "%w", ErrNoCheckpoints)
	}
	from = max(from, status.First)
	if to == 0 {
		to = status.last()
	}
	switch {
	case max(from, to) > status.last():
		return nil, proof.Unverified.Errorf("no-such-checkpoint", "there is no checkpoint %d: the newest is %d", max(from, to), status.last())
	case from > to:
		return nil, proof.Malformed.Errorf("bad-sequences", "checkpoint %d comes after %d", from, to)
	case to-from >= maxRange:
		return nil, proof.Malformed.Errorf("too-many-checkpoints", "checkpoints %d to %d are more than the %d of one report: ask for a range", from, to, maxRange)
	}
	held, err := readCommitments(ctx, ledger, from, to-from+1)
	return &history{ledger: ledger, status: status, held: held}, err
}

// at returns one commitment. If it has to ask the ledger, it reads a batch that goes back as far as floor.
func (h *history) at(ctx context.Context, sequence, floor uint64) (Commitment, error) {
	for _, list := range [][]Commitment{h.held, h.window} {
		if len(list) > 0 && sequence-list[0].Sequence < uint64(len(list)) {
			return list[sequence-list[0].Sequence], nil
		}
	}
	count := min(batchSize, sequence-floor+1)
	window, err := readCommitments(ctx, h.ledger, sequence-count+1, count)
	if err != nil {
		return Commitment{}, err
	}
	h.window = window
	return window[count-1], nil
}

// checkParent checks that c extends an earlier checkpoint, or is the first and extends nothing.
func (h *history) checkParent(ctx context.Context, c Commitment) error {
	if c.Sequence == h.status.First {
		if c.Parent != (merkle.Hash{}) {
			return brokenLineage(c)
		}
		return nil
	}
	if c.ParentSequence >= c.Sequence || c.ParentSequence < h.status.First {
		return brokenLineage(c)
	}
	parent, err := h.at(ctx, c.ParentSequence, c.ParentSequence)
	if err == nil && (parent.Hash != c.Parent || c.Parent == merkle.Hash{}) {
		return brokenLineage(c)
	}
	return err
}

func brokenLineage(c Commitment) error {
	return proof.Mismatch.Errorf("broken-lineage", "checkpoint %d does not extend the parent that it names", c.Sequence)
}

// head returns the commitment that the workflow names as its head.
func (h *history) head(ctx context.Context) (Commitment, error) {
	s := h.status
	if s.Head-s.First < s.Count {
		c, err := h.at(ctx, s.Head, s.Head)
		if err != nil || c.Hash == s.HeadHash {
			return c, err
		}
	}
	// The two were read in separate calls, between which a block may have been replaced.
	if now, err := h.ledger.Status(ctx); err != nil || now.HeadHash != s.HeadHash {
		return Commitment{}, proof.Unverified.Errorf("ledger-changed", "the workflow's head changed while it was read: try again")
	}
	return Commitment{}, proof.Mismatch.Errorf("wrong-head", "the workflow's head is not its checkpoint %d", s.Head)
}

// walk visits the head, and then its ancestors down to sequence floor.
func (h *history) walk(ctx context.Context, floor uint64, visit func(Commitment)) error {
	c, err := h.head(ctx)
	for err == nil && c.Sequence >= floor {
		visit(c)
		if c.Sequence == floor || c.ParentSequence < floor {
			break
		}
		child := c
		if child.ParentSequence >= child.Sequence {
			return brokenLineage(child)
		}
		if c, err = h.at(ctx, child.ParentSequence, floor); err == nil && c.Hash != child.Parent {
			return brokenLineage(child)
		}
	}
	return err
}

func checkLocator(c Commitment) error {
	if keccak([]byte(c.Locator)) != c.LocatorHash {
		return proof.Mismatch.Errorf("locator-changed", "the locator does not hash to dataURIHash")
	}
	return nil
}

func checkHash(c Commitment, w Workflow) error {
	if c.sum(w) != c.Hash {
		return proof.Mismatch.Errorf("checkpoint-changed", "the checkpoint's fields do not hash to its checkpointHash")
	}
	return nil
}

// checkEvent compares c with the events that have its sequence. failure is why the search for them stopped early.
func checkEvent(c Commitment, events []Event, failure error) error {
	switch {
	case len(events) == 0 && failure != nil:
		return proof.Unverified.Errorf("event-missing", "its event could not be read: %w", failure)
	case len(events) == 0:
		return proof.Unverified.Errorf("event-missing", "the node has no event for it in the blocks that were searched")
	}
	for _, e := range events {
		if e != (Event{c.Submission, c.Sequence, c.Hash, c.Submitter}) {
			return proof.Mismatch.Errorf("event-differs", "its event differs from what the contract holds")
		}
	}
	return nil
}

func foreignLedger() error {
	return proof.Unverified.Errorf("unknown-profile", "the ledger is not of profile %s: only its lineage can be checked", Profile)
}
