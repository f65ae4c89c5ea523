package store

import (
	"context"
	"errors"
	"iter"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/pointer"
	"github.com/anchorlog/anchorlog/merkle"
)

// spillRows is how many rows of a large batch are inserted while the next are hashed.
const spillRows = 128

// batch is the chain.Batch of one call of build.
type batch struct {
	ctx         context.Context
	transaction *transaction // nil once build has returned
	start       int          // where its entries begin among the pending
	spilled     bool
}

var errBatchOver = errors.New("the batch was used after its write had returned")

func (b *batch) Add(draft chain.Draft) (chain.Record, error) {
	t := b.transaction
	if t == nil {
		return chain.Record{}, errBatchOver
	}
	if err := errors.Join(b.ctx.Err(), checkLabel("kind", draft.Kind)); err != nil {
		return chain.Record{}, err
	}
	if draft.Invoice != nil {
		if err := checkLabel("invoice", *draft.Invoice); err != nil {
			return chain.Record{}, err
		}
	}
	previous := t.last()
	entry, err := seal(draft, previous)
	if err != nil {
		return chain.Record{}, err
	}
	record := chain.Record{Entry: entry, Number: t.size() + 1, Previous: previous}
	t.pending = append(t.pending, record.Clone()) // the caller may reuse its run and invoice before the row is inserted
	t.bytes += len(entry.Body)
	if len(t.pending)-max(t.inserted, b.start) == spillRows {
		b.spill()
	}
	return record, nil
}

func (b *batch) Entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		if b.transaction == nil {
			yield(chain.Record{}, errBatchOver)
			return
		}
		b.transaction.entries(ctx, q)(yield)
	}
}

// spill starts to insert the pending rows, which takes about as long as hashing the next ones.
func (b *batch) spill() {
	t := b.transaction
	t.spilling.Wait()
	if !b.spilled {
		t.insertEntries(t.pending[t.inserted:b.start]) // those of other writes must outlast a rollback
		t.exec("SAVEPOINT anchorlog_batch")
		t.inserted, b.spilled = b.start, true
	}
	rows := t.pending[t.inserted:]
	t.inserted = len(t.pending)
	t.spilling.Go(func() { t.insertEntries(rows) })
}

// end leaves the batch's entries in the transaction, or takes them out.
func (b *batch) end(keep bool) {
	t := b.transaction
	b.transaction = nil
	t.spilling.Wait()
	if !keep {
		t.pending, t.inserted = t.pending[:b.start], min(t.inserted, b.start)
	}
	if b.spilled {
		if !keep {
			t.exec("ROLLBACK TO SAVEPOINT anchorlog_batch")
		}
		t.exec("RELEASE SAVEPOINT anchorlog_batch")
	}
}

// canonicalBody is a draft's body that has been through chain.Canonical already.
type canonicalBody string

// freeze returns copies of the drafts that no longer depend on their caller's memory or code.
func freeze(drafts []chain.Draft) ([]chain.Draft, error) {
	frozen := make([]chain.Draft, len(drafts))
	for i, d := range drafts {
		body, err := chain.Canonical(d.Body)
		if err != nil {
			return nil, draftError(i, err)
		}
		d.Run, d.Invoice, d.Body = pointer.Clone(d.Run), pointer.Clone(d.Invoice), canonicalBody(body)
		frozen[i] = d
	}
	return frozen, nil
}

func seal(draft chain.Draft, previous merkle.Hash) (chain.Entry, error) {
	body, frozen := draft.Body.(canonicalBody)
	if !frozen {
		return draft.Seal(previous)
	}
	draft.Body = nil
	entry, err := draft.Seal(previous)
	if err == nil {
		entry.Body = string(body)
		entry.Hash, err = entry.Sum(previous)
	}
	return entry, err
}
