package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/internal/every"
	"github.com/anchorlog/anchorlog/proof"
)

// A claim is all that the journal says of one reference, and what the chain has shown of it so far.
type claim struct {
	Row
	ref       Hash
	tx        *Hash          // of the last state
	announced map[terms]bool // by SUBMITTED and COMPLETE entries
	logs      []*Log
}

// terms are a payee and an amount, in a form that compares.
type terms struct {
	payee chain.Address
	units string
}

func (l *Log) terms() terms { return terms{l.Payee, l.Units.String()} }

// termsOf returns the zero terms, which no log has, for a payee or an amount that no log can have.
func termsOf(p *decision.Payment) terms {
	var payee chain.Address
	units, exact := p.Amount.Units(decimals)
	if !exact || payee.UnmarshalText([]byte(p.Payee)) != nil {
		return terms{}
	}
	return terms{payee, units.String()}
}

func givenUp(p *decision.Payment) bool { return p.Status == "FAILED" || p.Status == "BLOCKED" }

func rowOf(p *decision.Payment) Row {
	row := Row{Payment: p}
	if invoice := p.Entry.Record().Invoice; invoice != nil {
		row.Invoice = *invoice
	}
	return row
}

// newClaim reads the last state of a payment. One that cannot be looked up is settled at once.
func newClaim(p *decision.Payment) (c *claim, hasRef bool) {
	c = &claim{Row: rowOf(p)}
	c.ref, hasRef = parseHash(p.InvoiceRef)
	tx, hasTx := parseHash(p.TxHash)
	unreadable := func(key, value string) {
		c.fail(proof.Unverified.Errorf("unreadable-payment", "%s cannot be looked up: its %s is %.80q", c.name(), key, value))
	}
	switch {
	case givenUp(p):
	case !p.Paid() && p.Status != "SUBMITTED":
		unreadable("status", p.Status)
	case !hasRef:
		unreadable("invoice_ref", p.InvoiceRef)
	case hasTx:
		c.tx = &tx
	case p.Paid() && p.TxHash != "":
		unreadable("tx_hash", p.TxHash)
	}
	return c, hasRef
}

func (c *claim) name() string {
	return fmt.Sprintf("entry %d (invoice %.80q)", c.Payment.Entry.Record().Number, c.Invoice)
}

// open reports whether the journal says that it was paid, and nothing has settled that yet.
func (c *claim) open() bool { return c.Outcome == "" && c.Payment.Paid() }

// readClaims returns a claim for each reference, in the order of their first entries.
func readClaims(ctx context.Context, journal *proof.Journal) (claims []*claim, byRef map[Hash]*claim, err error) {
	byRef = map[Hash]*claim{}
	// An invoice that is called paid stays so when another invoice takes its reference over.
	type use struct {
		ref     Hash
		invoice string
	}
	displaced := map[use]*claim{}
	for entry, err := range every.OfKind(ctx, journal, "PAYMENT") {
		if err != nil {
			return nil, nil, err
		}
		payment, err := decision.ReadPayment(entry)
		if err != nil {
			// Go on, so that one bad entry does not hide what the others show.
			c := &claim{Row: rowOf(&decision.Payment{Entry: entry})}
			c.fail(proof.Classify(err))
			claims = append(claims, c)
			continue
		}
		last, hasRef := newClaim(&payment)
		c := byRef[last.ref]
		if !hasRef || c == nil {
			c = last
			if claims = append(claims, c); hasRef {
				byRef[c.ref] = c
			}
		}
		if c.Invoice != last.Invoice && c.Payment.Paid() {
			earlier := &claim{Row: rowOf(c.Payment)}
			earlier.fail(proof.Unverified.Errorf("reference-reused", "%s is %s, but %s has its reference too, and the shop pays each once",
				c.name(), c.Payment.Status, last.name()))
			displaced[use{c.ref, c.Invoice}] = earlier
		}
		delete(displaced, use{last.ref, last.Invoice})
		last.announced = c.announced
		*c = *last
		if payment.Status == "SUBMITTED" || payment.Status == "COMPLETE" {
			if c.announced == nil {
				c.announced = map[terms]bool{}
			}
			c.announced[termsOf(&payment)] = true
		}
	}
	byEntry := func(a, b *claim) int {
		return cmp.Compare(a.Payment.Entry.Record().Number, b.Payment.Entry.Record().Number)
	}
	return append(claims, slices.SortedFunc(maps.Values(displaced), byEntry)...), byRef, nil
}

// settle judges a claim that names a transaction by that transaction's logs.
func (c *claim) settle(logs []*Log) {
	p := c.Payment
	logs = slices.DeleteFunc(slices.Clone(logs), func(l *Log) bool { return l.Ref != c.ref || l.Tx != *c.tx })
	if len(logs) == 0 {
		c.fail(proof.Mismatch.Errorf("wrong-transaction", "%s says it was paid in %s, which holds no payment of its reference by this shop",
			c.name(), c.tx))
		return
	}
	want := termsOf(p)
	c.Log = logs[max(0, slices.IndexFunc(logs, func(l *Log) bool { return l.terms() == want }))]
	var payee chain.Address
	switch {
	case payee.UnmarshalText([]byte(p.Payee)) != nil || payee != c.Log.Payee:
		c.fail(proof.Mismatch.Errorf("wrong-payee", "%s says it paid %.80q, but %s paid %s", c.name(), p.Payee, c.tx, c.Log.Payee))
	case want != c.Log.terms():
		c.fail(proof.Mismatch.Errorf("wrong-amount", "%s says it paid %.80q USDC, but %s paid %s", c.name(), p.Amount, c.tx, c.Log.Amount()))
	default:
		c.Outcome = Confirmed
	}
}

func (c *claim) failUnpaid() {
	c.fail(proof.Mismatch.Errorf("not-paid", "%s is %s, but the shop has never paid its reference %s", c.name(), c.Payment.Status, c.ref))
}

func (c *claim) failNoReceipt() {
	c.fail(proof.Unverified.Errorf("no-receipt", "%s: the shop has paid its reference, but the node has no receipt for %s: try an archive node",
		c.name(), c.tx))
}

func pointers(logs []Log) []*Log {
	list := make([]*Log, len(logs))
	for i := range logs {
		list[i] = &logs[i]
	}
	return list
}
