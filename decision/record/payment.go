package record

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/internal/member"
)

// A Status is the state that a payment has reached.
type Status string

// The states that checkers know.
const (
	Submitted Status = "SUBMITTED" // sent, with no outcome yet
	Complete  Status = "COMPLETE"  // the money has moved
	Recorded  Status = "RECORDED"  // complete, and booked in the ERP
	Failed    Status = "FAILED"
	Blocked   Status = "BLOCKED" // not sent, because a rule forbade it
)

// A Payment is one state of a payment.
type Payment struct {
	Status   Status
	Supplier string
	// Payee is the address that is paid.
	Payee string
	// Amount is in USDC, such as "125.50".
	Amount decision.Amount
	// InvoiceRef is the reference that the shop's contract logs, as 0x and 64 hex digits. A journal can be
	// reconciled only if every state of every payment has one.
	InvoiceRef string
	// Attempt counts from 0.
	Attempt int
	// TxHash is 0x and 64 hex digits, or empty.
	TxHash string
	// Reason says why it failed or was blocked.
	Reason string
}

var txHash = regexp.MustCompile(`^0x[[:xdigit:]]{64}$`)

func (p Payment) check() error {
	switch {
	case !slices.Contains([]Status{Submitted, Complete, Recorded, Failed, Blocked}, p.Status):
		return fmt.Errorf("%w: the status %.40q is not one that checkers know", ErrInvalid, string(p.Status))
	case p.TxHash != "" && !txHash.MatchString(p.TxHash):
		return fmt.Errorf("%w: the transaction's hash is not 0x and 64 hex digits", ErrInvalid)
	}
	return nil
}

// Pay writes a state of the payment that a decision led to, at once, so that it survives a crash of the
// session. It sends no money. Call it for each state, before or after the session's commit; like
// [Session.Commit], it goes on for up to five seconds after ctx has ended.
func (r *Recorder) Pay(ctx context.Context, id decision.ID, p Payment) error {
	err := errors.Join(required("session", id.Session), required("subject", id.Invoice), p.check(),
		number("amount", p.Amount),
		plain("payee", p.Payee), plain("invoice's reference", p.InvoiceRef))
	if err != nil {
		return err
	}
	draft := chain.Draft{Kind: member.KindPayment, Invoice: &id.Invoice, Body: map[string]any{
		"session": id.Session, "status": p.Status, "supplier": r.clean.note("supplier", p.Supplier), "payee": p.Payee,
		"amount": string(p.Amount), "invoice_ref": p.InvoiceRef, "attempt": p.Attempt, "circle_tx_id": nil,
		"tx_hash": nullIfEmpty(p.TxHash), "reason": r.clean.note("reason", p.Reason),
	}}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	_, err = r.journal.Write(ctx, "", func(batch chain.Batch) error {
		_, err := batch.Add(draft)
		return err
	})
	if err != nil {
		return fmt.Errorf("record the payment: %w", err)
	}
	return nil
}
