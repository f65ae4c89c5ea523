// Package decision_test follows decisions from a real database to a real EVM.
package decision_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func manifestOf(p decision.Proof) proof.Proof {
	return p.Proofs[slices.IndexFunc(p.Proofs, func(inner proof.Proof) bool { return inner.Entry.Kind == "MANIFEST" })]
}

func TestAStoreGivesTheProofsThatItsFileDoes(t *testing.T) {
	s := sample.New(3, 300, 7)
	drafts := make([]chain.Draft, len(s.Records))
	for i, e := range s.Records {
		drafts[i] = chain.Draft{Kind: e.Kind, Run: e.Run, Invoice: e.Invoice, At: must(time.Parse(time.RFC3339, e.At)), Body: jsontext.Value(e.Body)}
	}
	for name, database := range map[string]func(testing.TB) storetest.Database{"SQLite": storetest.SQLite, "PostgreSQL": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			ctx, store := t.Context(), database(t).Open(t, "")
			must(store.Append(ctx, drafts...))
			stored := must(s.Verifier().Open(ctx, must(store.Snapshot(ctx))))
			must(store.Append(ctx, drafts[:40]...)) // second choices, which the snapshot must not see
			filed := must(s.Verifier().Audit(ctx, bytes.NewReader(s.Download()))).Journal

			var want, inOnePass, oneByOne []decision.Proof
			for p, err := range decision.ProveAll(ctx, filed) {
				want = append(want, must(p, err))
				oneByOne = append(oneByOne, must(decision.Prove(ctx, stored, must(decision.Find(ctx, stored, p.Invoice))[0])))
			}
			for p, err := range decision.ProveAll(ctx, stored) {
				inOnePass = append(inOnePass, must(p, err))
			}
			if len(want) < 25 || !cmp.Equal(want, inOnePass) || !cmp.Equal(want, oneByOne) {
				t.Errorf("the store's proofs differ from the file's %d", len(want))
			}
		})
	}
}

func TestALinkChecksOnTheChainAndTheContractAgrees(t *testing.T) {
	ctx, s := t.Context(), sample.New(4, 150, 5)
	reader := arctest.New(t, arctest.Config{Shops: s.Source()}).Reader()
	verifier := proof.NewVerifier(reader, s.Shop)
	suppliers := map[string]bool{}
	for made, err := range decision.ProveAll(ctx, must(verifier.Audit(ctx, bytes.NewReader(s.Download()))).Journal) {
		p := must(decision.ParseLink(must(must(made, err).Link("https://audit.example/"))))
		ours := must(decision.Check(ctx, verifier, p)).Summary()
		opinion := must(reader.AskVerifier(ctx, manifestOf(p)))
		theirs := opinion.Finding
		if opinion.Agreement != arc.Agrees || !theirs.AnchoredAt.Equal(ours.AnchoredAt) || !slices.Equal(
			[]string{theirs.Invoice, theirs.Choice, theirs.Reason, theirs.Supplier, theirs.Amount, theirs.PaymentTx},
			[]string{ours.Invoice, ours.Choice, ours.Reason, ours.Supplier, ours.Amount.String(), ours.Tx}) {
			t.Errorf("we read %+v, and the contract %+v", ours, opinion)
		}
		suppliers[ours.Supplier] = true
	}
	if !suppliers[`Blue "Anchor" Paints`] || !suppliers["青山五金"] {
		t.Errorf("the awkward names were not tried: %v", suppliers)
	}
}

func TestEmbcosJournalGivesEmbcosValueForTheContract(t *testing.T) {
	var vector struct {
		Shop    chain.Address `json:"shop"`
		Anchors []merkle.Head `json:"anchors"`
		Value   string        `json:"arcValue"`
	}
	file := testenv.ReadShared(t, "vectors/embco/decision.json")
	if err := json.Unmarshal(file, &vector); err != nil {
		t.Fatal(err)
	}
	ctx, evm := t.Context(), arctest.New(t, arctest.Config{
		Shops: proof.FixedSource{vector.Shop: {{Head: vector.Anchors[0]}, {Head: vector.Anchors[1]}}},
	})
	verifier := proof.NewVerifier(evm.Reader(), vector.Shop)
	p := must(decision.Prove(ctx, must(verifier.Audit(ctx, bytes.NewReader(file))).Journal, decision.ID{Session: "s1", Invoice: "PINV-1"}))
	d := must(decision.Check(ctx, verifier, p))
	if got := fmt.Sprintf("0x%x", must(arc.VerifierInput(manifestOf(p), d.Manifest().Anchor()))); got != vector.Value {
		t.Errorf("got %s", got)
	}
}
