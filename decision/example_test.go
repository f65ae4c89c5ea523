package decision_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// The examples use a made-up shop. A real program gets its source from arc.Dial, and the shop's
// address from the business.
var (
	workshop = sample.New(1, 20, 2)
	source   = workshop.Source()
	shop     = workshop.Shop
)

func auditedJournal() *proof.Journal {
	report, err := proof.NewVerifier(source, shop).Audit(context.Background(), bytes.NewReader(workshop.Download()))
	if err != nil {
		log.Fatal(err)
	}
	return report.Journal
}

func firstProof() decision.Proof {
	for p, err := range decision.ProveAll(context.Background(), auditedJournal()) {
		if err == nil {
			return p
		}
	}
	return decision.Proof{}
}

func receivedFile() io.Reader {
	var file bytes.Buffer
	if _, err := firstProof().WriteTo(&file); err != nil {
		log.Fatal(err)
	}
	return &file
}

func ExampleCheck() {
	ctx, file := context.Background(), receivedFile()

	p, err := decision.Read(file)
	if err != nil {
		log.Fatal(err)
	}
	d, err := decision.Check(ctx, proof.NewVerifier(source, shop), p)
	if err != nil {
		log.Fatal(proof.VerdictOf(err), ": ", err)
	}
	fmt.Println(d.Summary().Invoice, d.Choice().Action)
	if rules, ok := d.Rules(); ok {
		fmt.Println(rules.Supplier, rules.Amount)
	}
	for _, payment := range d.Payments() {
		fmt.Println(payment.Status, payment.Paid())
	}
	// Output:
	// INV-00001 PAY_NOW
	// Alder Timber Supply 519.37
	// SUBMITTED false
	// COMPLETE true
	// RECORDED true
}

func ExampleCheck_leftOut() {
	p := firstProof()
	p.Proofs = append(p.Proofs[:3], p.Proofs[4:]...) // without the owner's answer

	_, err := decision.Check(context.Background(), proof.NewVerifier(source, shop), p)
	fmt.Println(errors.Is(err, proof.Mismatch), proof.Classify(err).Code)
	// Output: true missing-entry
}

func ExampleProve() {
	ctx, download := context.Background(), bytes.NewReader(workshop.Download())

	file, err := chain.Open(ctx, download)
	if err != nil {
		log.Fatal(err)
	}
	journal, err := proof.NewVerifier(source, shop).Open(ctx, file)
	if err != nil {
		log.Fatal(err)
	}
	ids, err := decision.Find(ctx, journal, "INV-00001") // one for each session that decided on it
	if err != nil {
		log.Fatal(err)
	}
	p, err := decision.Prove(ctx, journal, ids[len(ids)-1])
	if err != nil {
		log.Fatal(err)
	}

	for _, inner := range p.Proofs {
		fmt.Print(inner.Entry.Kind, " ")
	}
	// Output: POLICY RUN DECISION ANSWER PAYMENT PAYMENT SESSION AGENT MANIFEST PAYMENT
}

func ExampleReadIndex() {
	ctx, journal := context.Background(), auditedJournal()

	index, err := decision.ReadIndex(ctx, journal)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range index.Results() {
		if d, err := index.Get(ctx, r.ID); err == nil {
			fmt.Println(r.Invoice, r.Supplier, d.Choice().Action)
		} else {
			fmt.Println(r.Invoice, r.Verdict, proof.Classify(err).Code)
		}
	}
	// Output:
	// INV-00001 Alder Timber Supply PAY_NOW
	// INV-00002 Tornillería Peña S.L. PAY_NOW
	// INV-00003 Blue "Anchor" Paints PAY_NOW
}

func ExampleProof_Link() {
	link, err := firstProof().Link("https://audit.example/")
	if err != nil {
		log.Fatal(err)
	}
	p, err := decision.ParseLink(link)
	fmt.Println(link[:33], p.Invoice, err)
	// Output: https://audit.example/#proof=H4sI INV-00001 <nil>
}

func ExampleAmount() {
	amount := decision.Amount("125.50")
	fmt.Println(amount.Equal("125.5"))
	fmt.Println(amount.Units(6))
	// Output:
	// true
	// 125500000 true
}

func ExampleDecision_MarshalJSON() {
	d, err := decision.Check(context.Background(), proof.NewVerifier(source, shop), firstProof())
	if err != nil {
		log.Fatal(err)
	}
	report, err := json.Marshal(map[string]any{"decision": d, "manifest": d.Manifest()})
	if err != nil {
		log.Fatal(err)
	}

	var read struct {
		Decision struct{ Summary decision.Summary }
		Manifest struct{ Entry struct{ Kind string } }
	}
	if err := json.Unmarshal(report, &read); err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Decision.Summary.Invoice, read.Decision.Summary.Amount, read.Manifest.Entry.Kind)
	// Output: INV-00001 519.37 MANIFEST
}
