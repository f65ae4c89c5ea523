// Quickstart anchors an agent's journal on a chain in this process, audits it, catches one changed
// letter, and proves one decision. It needs only Go.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/examples/internal/demo"
	"github.com/anchorlog/anchorlog/proof"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		return err
	}
	defer evm.Close()
	dir, err := os.MkdirTemp("", "quickstart")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	fmt.Println("1. An agent pays invoices, keeps a journal, and anchors it on the chain.")
	var download bytes.Buffer
	shop, err := demo.Run(ctx, evm, dir, &download)
	if err != nil {
		return err
	}
	var file io.Reader = bytes.NewReader(download.Bytes())

	fmt.Println("2. Anyone audits a copy, trusting only a node and the shop's address.")
	reader, err := arc.Dial(arc.Testnet().Config(), evm.URL)
	if err != nil {
		return err
	}
	verifier := proof.NewVerifier(reader, shop)
	report, err := verifier.Audit(ctx, file)
	if err != nil {
		return err // mismatch, malformed or unverified: only nil is a pass
	}
	fmt.Printf("   verified: %d entries, under %d anchors\n", report.Covered, len(report.Anchors))

	fmt.Println("3. Someone changes one letter, from Alder to Elder.")
	forged := bytes.Replace(download.Bytes(), []byte("Alder"), []byte("Elder"), 1)
	if _, err = verifier.Audit(ctx, bytes.NewReader(forged)); !errors.Is(err, proof.Mismatch) {
		return errors.Join(errors.New("the change was not caught"), err)
	}
	fmt.Printf("   %s: %v\n", proof.VerdictOf(err), err)

	fmt.Printf("4. A supplier disputes %s, and gets the proof of that one decision.\n", demo.Invoice)
	return dispute(ctx, reader, verifier, report.Journal)
}

func dispute(ctx context.Context, reader *arc.Reader, verifier *proof.Verifier, journal *proof.Journal) error {
	ids, err := decision.Find(ctx, journal, demo.Invoice)
	if err != nil {
		return err
	}
	evidence, err := decision.Prove(ctx, journal, ids[0])
	if err != nil {
		return err
	}
	verified, err := decision.Check(ctx, verifier, evidence)
	if err != nil {
		return err
	}
	summary := verified.Summary()
	fmt.Printf("   verified: %s, %s to %s, payment %s\n   %q\n", summary.Choice, summary.Amount, summary.Supplier, summary.Payment, summary.Reason)

	fmt.Println("5. The contract on the chain checks that decision too.")
	manifest, err := journal.ProveEntry(ctx, verified.Manifest())
	if err != nil {
		return err
	}
	opinion, err := reader.AskVerifier(ctx, manifest)
	if err != nil {
		return err
	}
	if opinion.Agreement != arc.Agrees {
		return errors.New(opinion.Why)
	}
	fmt.Printf("   confirmed: %s, %s, %s\n", opinion.Finding.Invoice, opinion.Finding.Choice, opinion.Finding.Amount)
	return nil
}
