package record_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/proof"
)

var txHash = "0x" + strings.Repeat("ab", 32)

func invoice(amount decision.Amount) record.Check {
	return record.Check{
		Subject: "INV-1", Action: "ASK", Supplier: `Café "Añejo"`, Amount: amount, DueDate: time.Date(2026, 11, 30, 0, 0, 0, 0, time.UTC),
		InvoiceAmount: "5500", Currency: "EUR", Rate: "1.1", Limits: map[string]string{"max_per_payment": "5000"},
		Reasons: []string{"over the limit"}, Findings: []decision.Finding{{Control: "limit", Outcome: "ASK", Reason: "too much"}},
	}
}

// payInvoice records a check, its approval, and a session that pays.
func payInvoice(ctx context.Context, r *record.Recorder, check record.Check, reason string) decision.ID {
	checked := must(r.Check(ctx, check))
	must(0, r.Answer(ctx, checked, record.Answer{Approve: true, By: "owner", Note: "fine"}))
	return must(r.Run(ctx, "an answer came", func(ctx context.Context, s *record.Session) error {
		id := must(s.Choose(record.Choice{Subject: check.Subject, Action: "PAY_NOW", Reason: reason, Check: checked}))
		must(0, r.Pay(ctx, id, record.Payment{Status: record.Submitted, Amount: check.Amount}))
		return r.Pay(ctx, id, record.Payment{Status: record.Complete, Amount: check.Amount, TxHash: txHash})
	}))[0]
}

func TestCheckedApprovedAndPaid(t *testing.T) {
	for name, database := range map[string]func(testing.TB) storetest.Database{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			s := database(t).Open(t, "")
			r, check := record.New(s, record.Options{}), invoice("6050.00")
			id := payInvoice(t.Context(), r, check, "approved")
			must(0, r.Pay(t.Context(), id, record.Payment{Status: record.Recorded, Amount: check.Amount, TxHash: txHash}))
			equal(t, "kinds", kinds(s), "POLICY RUN DECISION ANSWER PAYMENT PAYMENT SESSION AGENT MANIFEST PAYMENT")

			d := verified(t, s, id)
			rules, _ := d.Rules()
			limits, _ := d.Limits()
			equal(t, "rules", rules, decision.Rules{
				Action: "ASK", Reasons: check.Reasons, Findings: check.Findings, Supplier: check.Supplier, Amount: "6050.00",
				InvoiceAmount: "5500", Currency: "EUR", Rate: "1.1", DueDate: "2026-11-30",
			})
			equal(t, "limit", limits.MaxPerPayment, decision.Amount("5000"))
			equal(t, "answers", d.Answers(), []decision.Answer{{Verdict: "APPROVE", By: "owner", Note: "fine"}})
			equal(t, "entries and payment", []any{len(d.Entries()), d.Payments()[2].Paid()}, []any{10, true})
		})
	}
}

func TestVerifierContractAcceptsWhatIsRecorded(t *testing.T) {
	ctx, s, evm := t.Context(), storetest.New(t), arctest.New(t, arctest.Config{})
	r := record.New(s, record.Options{})
	longest, long := invoice("1"), strings.Repeat("long ", 4000)
	longest.Subject, longest.Supplier = strings.Repeat("é", 512), long
	ids := []decision.ID{
		payInvoice(ctx, r, invoice("6050.00"), "it said \"yes\"\n\\ 🚀"),
		payInvoice(ctx, r, longest, long),
		must(r.Run(ctx, "", func(_ context.Context, s *record.Session) error { return choose(s) }))[0],
	}
	shop := must(evm.NewShop())
	must(0, evm.Anchor(shop, must(s.Head(ctx))))
	journal := must(proof.NewVerifier(evm.Reader(), shop).Open(ctx, must(s.Snapshot(ctx))))
	index := must(decision.ReadIndex(ctx, journal))
	for _, id := range ids {
		d := must(index.Get(ctx, id))
		opinion := must(evm.Reader().AskVerifier(ctx, must(journal.ProveEntry(ctx, d.Manifest()))))
		equal(t, "opinion", []any{opinion.Agreement, opinion.Finding.Invoice, opinion.Finding.Reason},
			[]any{arc.Agrees, id.Invoice, d.Choice().Reason})
	}
	if agent := must(index.Get(ctx, ids[1])).Choice().Entry.Record(); !strings.Contains(agent.Body, long) {
		t.Fatal("the AGENT entry lacks the whole of a long reason")
	}
}

func TestApprovalFollowsOnlyTheSameCheck(t *testing.T) {
	s := storetest.New(t)
	r := record.New(s, record.Options{})
	must(0, r.Answer(t.Context(), must(r.Check(t.Context(), invoice("10"))), record.Answer{Approve: true}))
	otherLimits := invoice("10")
	otherLimits.Limits = nil
	for i, check := range []record.Check{invoice("10"), invoice("9999"), otherLimits} {
		ids := must(r.Run(t.Context(), "test", func(ctx context.Context, s *record.Session) error {
			_, err := s.Choose(record.Choice{Subject: "INV-1", Action: "PAY_NOW", Check: must(r.Check(ctx, check))})
			return err
		}))
		d := verified(t, s, ids[0])
		_, hasLimits := d.Limits()
		equal(t, fmt.Sprint("answers and limits of check ", i), []any{len(d.Answers()), hasLimits}, []any{max(1-i, 0), true})
	}
}

func TestRunNumbersAreNeverReused(t *testing.T) {
	d := storetest.SQLite(t)
	db := d.Connect(t)
	s := must(store.Open(t.Context(), db, d.Dialect, ""))
	for run := range int64(37) {
		must(s.Append(t.Context(), chain.Draft{Kind: "RUN", Run: new(run + 1), Body: map[string]any{}}))
	}
	first, second := record.New(s, record.Options{}), record.New(s, record.Options{})
	tx := must(db.Begin())
	payInvoice(t.Context(), record.New(s.In(tx), record.Options{}), invoice("1"), "rolled back")
	must(0, tx.Rollback())
	for _, r := range []*record.Recorder{first, second, second, first} {
		must(r.Check(t.Context(), invoice("1")))
	}
	var got string
	for _, r := range records(s)[37:] {
		got += fmt.Sprintf("%.1s%d ", r.Kind, *r.Run)
	}
	equal(t, "runs", got, "P38 R38 D38 R39 D39 R40 D40 R41 D41 ")
}

func TestAChoiceOnAnotherJournalsCheckIsReported(t *testing.T) {
	elsewhere := must(record.New(storetest.New(t), record.Options{}).Check(t.Context(), invoice("10")))
	s := storetest.New(t)
	ids, err := record.New(s, record.Options{}).Run(t.Context(), "", func(_ context.Context, s *record.Session) error {
		_, err := s.Choose(record.Choice{Subject: elsewhere.Subject, Action: "PAY_NOW", Check: elsewhere})
		return err
	})
	if len(ids) != 1 || err == nil || !strings.Contains(err.Error(), "without its check") {
		t.Fatalf("got %v, %v", ids, err)
	}
	equal(t, "kinds", kinds(s), "SESSION AGENT MANIFEST")
}

func TestARetriedCommitStillReportsTheMissingCheck(t *testing.T) {
	elsewhere := must(record.New(storetest.New(t), record.Options{}).Check(t.Context(), invoice("10")))
	_, session := record.New(storetest.New(t), record.Options{}).Open(t.Context(), "")
	must(session.Choose(record.Choice{Subject: elsewhere.Subject, Action: "PAY_NOW", Check: elsewhere}))
	for range 2 {
		ids, err := session.Commit(t.Context(), nil)
		if len(ids) != 1 || err == nil || strings.Count(err.Error(), "without its check") != 1 {
			t.Fatalf("got %v, %v", ids, err)
		}
	}
}
