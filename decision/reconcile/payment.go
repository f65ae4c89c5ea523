package reconcile

import (
	"context"
	"errors"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

// CheckPayment confirms the payment of one decision, by the last state that the decision holds. It needs no journal and no
// scan. It returns nil with the outcome Confirmed, or MarkedPaid if the state names no transaction: then the chain has
// confirmed neither the payee nor the amount. A decision that does not say it was paid is unverified.
func CheckPayment(ctx context.Context, source Source, d *decision.Decision) (Row, error) {
	payments := d.Payments()
	if len(payments) == 0 {
		err := proof.Unverified.Errorf("no-payment", "the decision holds no payment to confirm")
		return Row{Outcome: Unverified, Err: err}, err
	}
	c, _ := newClaim(&payments[len(payments)-1])
	if c.open() {
		if err := c.lookUp(ctx, source); err != nil {
			c.fail(notAsked(c, err))
		}
	} else {
		c.fail(proof.Unverified.Errorf("no-payment", "the last state of the decision's payment is %s, so there is none to confirm", c.Payment.Status))
	}
	return c.Row, c.Err
}

func (c *claim) lookUp(ctx context.Context, source Source) error {
	entry := c.Payment.Entry
	if c.tx != nil {
		_, logs, err := source.PaidIn(ctx, entry.Shop(), *c.tx)
		if err == nil {
			c.settle(pointers(logs))
		}
		if !errors.Is(err, ErrPruned) {
			return err
		}
	}
	state, err := readShop(ctx, source, entry.Shop(), entry.Anchor())
	if err != nil {
		return err
	}
	paid, err := readPaid(ctx, source, entry.Shop(), state, []*claim{c})
	switch {
	case err != nil:
		return err
	case !paid[0]:
		c.failUnpaid()
	case c.tx != nil:
		c.failNoReceipt()
	default:
		c.Outcome = MarkedPaid
	}
	return nil
}
