package main

import (
	"context"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/reconcile"
)

// checkPayment is check-proof --payment: it prints what the chain says of a verified decision's payment. It returns a
// clause for the RESULT line, or the verdict.
func checkPayment(ctx context.Context, out *output, source reconcile.Source, d *decision.Decision) (success string, err error) {
	row, err := reconcile.CheckPayment(ctx, source, d)
	out.fields["payment_check"] = newPaymentJSON(row)
	out.printf("\nIts payment, against the chain: ")
	printPayment(out, row)
	if row.Outcome == reconcile.MarkedPaid {
		return "the shop has paid its reference, but it names no transaction, so the payee and the amount are not confirmed", err
	}
	return "the chain confirms its payment's payee and amount", err
}
