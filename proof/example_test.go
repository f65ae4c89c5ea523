package proof_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// The examples use a made-up journal. In your program the source is arc's reader, the shop is the
// address that the business gave you, and the download is a file.
var (
	madeUp   = sample.New(1, 30, 3)
	source   = madeUp.Source()
	shop     = madeUp.Shop
	download = madeUp.Download()
)

func ExampleVerifier_Audit() {
	ctx, file := context.Background(), bytes.NewReader(download)

	report, err := proof.NewVerifier(source, shop).Audit(ctx, file)
	if err != nil {
		log.Fatal(err) // anything but nil is not verified
	}
	for entry, err := range report.Journal.Entries(ctx, chain.Query{Kind: "POLICY"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("entry", entry.Record().Number, "is under anchor", entry.Anchor().Number)
	}
	// Output: entry 1 is under anchor 1
}

func ExampleError() {
	forged := bytes.Replace(download, []byte("Alder"), []byte("Elder"), 1)
	_, err := proof.NewVerifier(source, shop).Audit(context.Background(), bytes.NewReader(forged))

	fmt.Println(errors.Is(err, proof.Mismatch))
	if fault, ok := errors.AsType[*proof.Error](err); ok {
		fmt.Println(fault.Verdict, fault.Code, fault.Entry)
	}
	// Output:
	// true
	// mismatch broken-chain 3
}

func ExampleVerifier_Check() {
	ctx, verifier := context.Background(), proof.NewVerifier(source, shop)

	// The holder of the journal makes the proof.
	file, err := chain.Open(ctx, bytes.NewReader(download))
	if err != nil {
		log.Fatal(err)
	}
	journal, err := verifier.Open(ctx, file)
	if err != nil {
		log.Fatal(err)
	}
	made, err := journal.Prove(ctx, 3)
	if err != nil {
		log.Fatal(err)
	}
	var sent bytes.Buffer
	if _, err := made.WriteTo(&sent); err != nil {
		log.Fatal(err)
	}

	// Anyone checks it, without the journal.
	received, err := proof.Read(&sent)
	if err != nil {
		log.Fatal(err)
	}
	entry, err := verifier.Check(ctx, received)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(entry.Record().Kind, "for", *entry.Record().Invoice, "is under anchor", entry.Anchor().Number)
	// Output: DECISION for INV-00001 is under anchor 1
}
