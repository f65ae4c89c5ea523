// Package reconcile compares a journal's payments with the chain's.
//
// An anchor shows that an entry has not changed, not that it was true. For payments the chain can say: the shop contract
// emits a Paid log for each. [Check] goes both ways. What the journal calls paid must have its log, and what the agent
// paid must be in the journal. [CheckPayment] confirms the payment of one decision.
package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Options adjust a Check. With none, it covers the shop's whole life, which needs an archive node.
type Options struct {
	// FromBlock and ToBlock, both included, limit what the verdict covers. Zero leaves that end open.
	FromBlock, ToBlock uint64

	// Progress, if set, is told how many blocks of the total have been read.
	Progress func(done, total uint64)
}

// Check reconciles the journal with its shop's payments. It returns nil only if every block of the range was read, and no
// Row is a fault. An older copy of the journal is unverified, since later entries may explain anything in it.
//
// The Report is nil if the check could not start, or was cancelled.
func Check(ctx context.Context, source Source, journal *proof.Journal, options Options) (*Report, error) {
	if options.ToBlock != 0 && options.FromBlock > options.ToBlock {
		return nil, proof.Malformed.Errorf("bad-range", "the range starts at block %d, after its end at %d", options.FromBlock, options.ToBlock)
	}
	anchors := journal.Anchors()
	if journal.Behind() || len(anchors) == 0 {
		return nil, proof.Unverified.Errorf("older-copy",
			"the chain has anchors beyond this copy's %d entries, which may record other payments: get a newer copy", journal.Size())
	}
	r := &reconciler{source: source, Report: Report{Shop: journal.Shop()}}
	if len(anchors) > 1 {
		r.inFlightSince = anchors[len(anchors)-2].Time
	}
	claims, byRef, err := readClaims(ctx, journal)
	if err == nil {
		r.journalStart, err = startOf(ctx, journal, anchors[0])
	}
	if err == nil {
		r.state, err = readShop(ctx, source, r.Shop, anchors[len(anchors)-1])
	}
	if err == nil {
		err = r.chooseRange(ctx, options)
	}
	if err != nil {
		return nil, proof.Classify(err)
	}

	logs, unread := r.scan(ctx, options.Progress)
	for _, log := range logs {
		if c := byRef[log.Ref]; c != nil {
			c.logs = append(c.logs, log)
		}
	}
	r.settleClaims(ctx, claims)
	further := r.judgeLogs(logs, byRef)
	r.settleUnseen(ctx, claims)
	if ctx.Err() != nil {
		return nil, proof.Classify(ctx.Err())
	}

	faults := []error{unread}
	for _, c := range claims {
		r.Rows = append(r.Rows, c.Row)
	}
	r.Rows = append(r.Rows, further...)
	for _, row := range r.Rows {
		faults = append(faults, row.Err)
	}
	report := r.Report
	return &report, proof.Worst(faults...)
}

type reconciler struct {
	Report
	source        Source
	state         ShopState
	rangeStart    time.Time // no later than the time of FromBlock
	journalStart  time.Time
	inFlightSince time.Time // the time of the last anchor but one
}

// startOf returns when the journal began. The first entry's time is the operator's word, and a late one would excuse
// payments, so the first anchor bounds it.
func startOf(ctx context.Context, journal *proof.Journal, first proof.Anchor) (time.Time, error) {
	for entry, err := range journal.Entries(ctx, chain.Query{From: 1, To: 1}) {
		if err != nil {
			return time.Time{}, err
		}
		if at, err := time.Parse(time.RFC3339, entry.Record().At); err == nil && at.Before(first.Time) {
			return at.Truncate(time.Second), nil // as a block's time is
		}
	}
	return first.Time, nil
}

// readShop refuses a node that has not reached an anchor, since it would miss payments that the anchor's entries report.
func readShop(ctx context.Context, source Source, shop chain.Address, anchor proof.Anchor) (ShopState, error) {
	state, err := source.ShopState(ctx, shop)
	if err == nil && state.Time.Before(anchor.Time) {
		err = proof.Unverified.Errorf("node-behind", "the node's newest block, %d, is older than anchor %d", state.Block, anchor.Number)
	}
	return state, err
}

// settleClaims judges what the journal calls paid: by the scan's logs, then by paid(ref), and only then by a receipt.
func (r *reconciler) settleClaims(ctx context.Context, claims []*claim) {
	var open []*claim
	for _, c := range claims {
		switch {
		case !c.open():
		case len(c.logs) == 0:
			open = append(open, c)
		case c.tx == nil:
			c.Outcome, c.Log = MarkedPaid, c.logs[0]
			if c.Log.terms() == termsOf(c.Payment) {
				c.Outcome = Confirmed
			}
		default:
			c.Log = c.logs[0]
			c.settle(c.logs)
		}
	}
	if len(open) == 0 {
		return
	}
	paid, err := readPaid(ctx, r.source, r.Shop, r.state, open)
	for i, c := range open {
		switch {
		case err != nil:
			c.fail(notAsked(c, err))
		case !paid[i]:
			c.failUnpaid()
		case c.tx == nil && r.sawAll():
			c.failMissingLog()
		case c.tx == nil:
			c.Outcome = MarkedPaid
		case r.Partial && c.Payment.Entry.Anchor().Time.Before(r.rangeStart):
			c.Outcome = OutsideRange
		}
	}
	r.settleByReceipts(ctx, slices.DeleteFunc(open, func(c *claim) bool { return !c.open() }))
}

// settleUnseen labels what the journal does not call paid, and the scan saw no log of. A range cannot tell by its logs that
// it was never paid.
func (r *reconciler) settleUnseen(ctx context.Context, claims []*claim) {
	var unseen []*claim
	for _, c := range claims {
		if c.Outcome == "" {
			if c.Outcome = NotPaid; c.ref != (Hash{}) {
				unseen = append(unseen, c)
			}
		}
	}
	if !r.Partial || r.Unread > 0 || len(unseen) == 0 {
		return
	}
	paid, err := readPaid(ctx, r.source, r.Shop, r.state, unseen)
	for i, c := range unseen {
		if err != nil {
			c.fail(notAsked(c, err))
		} else if paid[i] {
			c.Outcome = OutsideRange
		}
	}
}

func (r *reconciler) sawAll() bool { return !r.Partial && r.Unread == 0 }

func readPaid(ctx context.Context, source Source, shop chain.Address, state ShopState, claims []*claim) ([]bool, error) {
	refs := make([]Hash, len(claims))
	for i, c := range claims {
		refs[i] = c.ref
	}
	paid, err := source.Paid(ctx, shop, refs, state.Time)
	if err == nil && len(paid) != len(refs) {
		err = proof.Unverified.Errorf("node-bad-answer", "asked about %d references, the source answered for %d", len(refs), len(paid))
	}
	return paid, err
}

// notAsked is the fault of a claim that the source failed to answer for.
func notAsked(c *claim, err error) *proof.Error {
	return proof.Unverified.Errorf(proof.Classify(err).Code, "%s: %w", c.name(), err)
}

func (c *claim) failMissingLog() {
	c.fail(proof.Unverified.Errorf("missing-log", "%s: the shop has paid its reference, but the node left that log out, and may have left out others",
		c.name()))
}

// settleByReceipts judges claims whose references are paid, though the scan saw no log of them.
func (r *reconciler) settleByReceipts(ctx context.Context, claims []*claim) {
	// Nodes prune from the oldest block on. Going from the newest claim, the search can stop where history ends.
	slices.Reverse(claims)
	slices.SortStableFunc(claims, func(a, b *claim) int { return b.Payment.Entry.Anchor().Time.Compare(a.Payment.Entry.Anchor().Time) })
	var historyStart time.Time
	if r.Unread > 0 && len(claims) > 0 {
		historyStart, _ = r.source.BlockTime(ctx, min(r.FromBlock+r.Unread, r.ToBlock)) // without it, every receipt is asked for
	}
	var stop error
	for _, c := range claims {
		var block uint64
		var logs []Log
		err := stop
		if err == nil {
			block, logs, err = r.source.PaidIn(ctx, r.Shop, *c.tx)
		}
		pruned := errors.Is(err, ErrPruned)
		if err != nil && (!pruned || c.Payment.Entry.Anchor().Time.Before(historyStart)) {
			stop = err
		}
		switch {
		case r.Partial && (pruned && r.Unread == 0 || err == nil && (block < r.FromBlock || block > r.ToBlock)):
			c.Outcome = OutsideRange
		case pruned:
			c.failNoReceipt()
		case err != nil:
			c.fail(notAsked(c, err))
		default:
			if c.settle(pointers(logs)); c.Log != nil && block >= r.FromBlock+r.Unread && block <= r.ToBlock {
				c.failMissingLog()
			}
		}
	}
}

// judgeLogs goes the other way: each log of the agent needs its record. It returns a row for each log that is not in a
// claim's row.
func (r *reconciler) judgeLogs(logs []*Log, byRef map[Hash]*claim) (further []Row) {
	r.NextFromBlock = r.ToBlock
	for _, log := range logs {
		c := byRef[log.Ref]
		if c != nil && c.Log == nil {
			c.Log = log
		}
		row := &Row{Log: log}
		own := c != nil && c.Log == log
		if own {
			row = &c.Row
		} else if c != nil {
			row.Invoice = c.Invoice
		}
		inFlight := !log.Time.Before(r.inFlightSince) // blocks share timestamps, so a tie may be later
		outcome := Confirmed
		switch {
		case log.By == r.Owner:
			outcome = ByOwner
		case own && c.announced[log.terms()] && !givenUp(c.Payment):
			if log.terms() != termsOf(c.Payment) { // an earlier state announced it, and the row shows the last
				outcome = MarkedPaid
			}
		case log.Time.Before(r.journalStart):
			row.fail(proof.Unverified.Errorf("paid-before-journal", "the agent paid %s USDC to %s in %s, before the journal's first entry",
				log.Amount(), log.Payee, log.Tx))
		case inFlight:
			if outcome = NotCoveredYet; row.Outcome == MarkedPaid {
				row.Outcome = outcome
			}
		default:
			row.fail(proof.Mismatch.Errorf("paid-off-record", "the agent paid %s USDC to %s in %s, but %s",
				log.Amount(), log.Payee, log.Tx, offRecord(c, log)))
		}
		if row.Outcome == "" {
			row.Outcome = outcome
		}
		if inFlight && log.By != r.Owner && (outcome == NotCoveredYet || !own || !c.Payment.Paid()) {
			r.NextFromBlock = min(r.NextFromBlock, log.Block)
		}
		if !own {
			further = append(further, *row)
		}
	}
	if r.Unread > 0 {
		r.NextFromBlock = r.FromBlock
	}
	return further
}

func offRecord(c *claim, log *Log) string {
	switch {
	case c == nil:
		return "the journal has no entry for its reference"
	case c.Log != log:
		return c.name() + " accounts for another payment of that reference"
	case givenUp(c.Payment):
		return c.name() + " leaves it " + c.Payment.Status
	}
	return "no SUBMITTED or COMPLETE entry for its reference has that payee and amount"
}
