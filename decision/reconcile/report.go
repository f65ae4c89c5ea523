package reconcile

import (
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

// An Outcome says how one payment stands.
type Outcome string

// Only Mismatch and Unverified are faults.
const (
	Confirmed     Outcome = "confirmed"       // a Paid log has the journal's reference, payee and amount
	MarkedPaid    Outcome = "marked-paid"     // paid(ref) is true, but the last state's payee and amount are not confirmed
	NotPaid       Outcome = "not-paid"        // the journal does not say that it was paid, and the scan saw no log
	ByOwner       Outcome = "by-owner"        // the owner paid it, which needs no record
	NotCoveredYet Outcome = "not-covered-yet" // the agent paid it so lately that its record may not be anchored yet
	OutsideRange  Outcome = "outside-range"   // it was paid, but not in the blocks that were asked for
	Mismatch      Outcome = "mismatch"
	Unverified    Outcome = "unverified"
)

// A Row is one payment, as the journal and the chain each have it.
type Row struct {
	Outcome Outcome
	Invoice string            // the invoice of the journal's entry
	Payment *decision.Payment // its last anchored state; nil if the journal has none
	Log     *Log              // nil if none was seen
	Err     error             // the fault, if the outcome is one; [proof.Classify] gives its code
}

// A Report is the result of [Check].
type Report struct {
	Shop  chain.Address
	Owner chain.Address

	// The verdict covers the blocks FromBlock to ToBlock. Partial is set if that is less than the shop's whole life.
	FromBlock, ToBlock uint64
	Partial            bool

	// Unread is how many blocks, from FromBlock on, could not all be read.
	Unread uint64

	// NextFromBlock is where the next of a series of partial checks has to start, so that every payment is judged in the
	// end: at the first payment that may still be in flight, or else at ToBlock.
	NextFromBlock uint64

	// Rows has a row for each reference of the journal, in the order of their first entries; then one for each invoice
	// whose reference another took over; then one for each further log, oldest first.
	Rows []Row
}

// Count returns how many rows have an outcome.
func (r *Report) Count(outcome Outcome) int {
	count := 0
	for i := range r.Rows {
		if r.Rows[i].Outcome == outcome {
			count++
		}
	}
	return count
}

// fail makes the row a fault, unless it is a worse one already.
func (r *Row) fail(err *proof.Error) {
	if r.Outcome == Mismatch || r.Err != nil && err.Verdict != proof.Mismatch {
		return
	}
	if r.Outcome, r.Err = Unverified, err; err.Verdict == proof.Mismatch {
		r.Outcome = Mismatch
	}
	if r.Payment != nil {
		err.Entry = r.Payment.Entry.Record().Number
	}
}
