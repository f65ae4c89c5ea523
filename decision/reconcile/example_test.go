package reconcile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/proof"
)

func ExampleCheck() {
	ctx := context.Background()
	// In a program, reader is an *arc.Reader, and journal is the Journal of a verified audit.
	reader, journal, err := reconcile.SampleShop()
	if err != nil {
		log.Fatal(err)
	}

	report, err := reconcile.Check(ctx, reader, journal, reconcile.Options{})
	if report != nil {
		for _, row := range report.Rows {
			fmt.Printf("%s %q\n", row.Outcome, row.Invoice)
		}
	}
	if err != nil {
		fmt.Println(proof.VerdictOf(err), proof.Classify(err).Code)
	}
	// Output:
	// confirmed "INV-1"
	// mismatch ""
	// mismatch paid-off-record
}
