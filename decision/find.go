package decision

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/body"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// Find returns the decisions on an invoice, oldest first; none is an error. It only looks them up, and
// includes those that no anchor covers yet.
func Find(ctx context.Context, j *proof.Journal, invoice string) ([]ID, error) {
	var index member.Index
	if err := index.Load(ctx, unverified(j), chain.Query{Invoice: &invoice}); err != nil {
		return nil, proof.Classify(err)
	}
	var ids []ID
	for _, id := range index.IDs() {
		ids = append(ids, ID(id))
	}
	if ids == nil {
		return nil, proof.Malformed.Errorf("no-such-decision", "the journal has no decision on %.80q that names its session", invoice)
	}
	return ids, nil
}

var txHash = regexp.MustCompile(`^(?:0[xX])?([0-9a-fA-F]{64})$`)

// FindTx looks up what accounts for a transaction, by its hash in hex. It returns the decisions that
// it paid, which is one unless it paid several invoices. If there are none it returns the number of an
// entry, for [proof.Journal.Prove]: the SESSION that moved the funds, or else the last PAYMENT that
// names the transaction.
func FindTx(ctx context.Context, j *proof.Journal, hash string) (paid []ID, entry uint64, err error) {
	match := txHash.FindStringSubmatch(strings.TrimSpace(hash))
	if match == nil {
		return nil, 0, proof.Malformed.Errorf("bad-tx-hash", "a transaction's hash is 0x and 64 hex digits")
	}
	tx := transaction{strings.ToLower(match[1]), strings.ToUpper(match[1])}

	payments, err := tx.search(ctx, j, member.KindPayment, func(fields body.Object) bool { return tx.in(fields.Text("tx_hash")) })
	if err != nil {
		return nil, 0, err
	}
	decisions := map[string][]ID{} // by invoice, since each look-up reads all of its payments again
	for _, m := range payments {
		if m.Invoice == nil || slices.Contains(paid, ID{m.Link, *m.Invoice}) {
			continue
		}
		ids, found := decisions[*m.Invoice]
		if !found {
			if ids, err = Find(ctx, j, *m.Invoice); err != nil && !hasCode(err, "no-such-decision") {
				return nil, 0, err
			}
			decisions[*m.Invoice] = ids
		}
		if id := (ID{m.Link, *m.Invoice}); slices.Contains(ids, id) {
			// The decision may be anchored already, but its proof would not show this transaction.
			if m.Number > j.Size() {
				return nil, 0, notAnchored(j, "the payment")
			}
			paid = append(paid, id)
		}
	}
	if paid != nil {
		return paid, 0, nil
	}

	movers, err := tx.search(ctx, j, member.KindSession, tx.movedBy)
	switch {
	case err != nil:
		return nil, 0, err
	case movers != nil:
		return nil, movers[0].Number, nil
	case payments == nil:
		return nil, 0, proof.Malformed.Errorf("no-such-tx", "no payment or session in the journal sent that transaction")
	}
	entry = payments[0].Number
	for _, m := range payments {
		if m.Number <= j.Size() {
			entry = m.Number
		}
	}
	return nil, entry, nil
}

// A transaction is the digits of its hash, in both cases.
type transaction struct{ lower, upper string }

func (tx transaction) in(text string) bool {
	return strings.Contains(text, tx.lower) || strings.Contains(text, tx.upper)
}

// movedBy reports whether a session sent the transaction. One that only read of it did not.
func (tx transaction) movedBy(session body.Object) bool {
	for call := range session.Get("trace").All() {
		if tx.in(call.Object().Text("tx")) {
			return true
		}
	}
	return tx.in(session.Text("funds_moved"))
}

func (tx transaction) search(ctx context.Context, j *proof.Journal, kind string, matches func(body.Object) bool) ([]*member.Member, error) {
	var found []*member.Member
	for r, err := range j.Unverified().Entries(ctx, chain.Query{Kind: kind}) {
		if err != nil {
			return nil, proof.Classify(err)
		}
		if !tx.in(r.Body) {
			continue
		}
		fields, err := member.Body(r)
		if err != nil {
			return nil, err
		}
		if matches(fields) {
			found = append(found, member.Read(r))
		}
	}
	return found, nil
}
