package reconcile_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/merkle"
)

func TestOutcomes(t *testing.T) {
	c := newChain(t)
	for name, test := range map[string]struct {
		play          func(*shop)
		verdict, rows string
	}{
		"no payments": {func(*shop) {}, "verified", ""},
		"honest":      {func(s *shop) { s.payHonestly("A"); s.payHonestly("B") }, "verified", "A:confirmed B:confirmed"},
		"hex in upper case, and the amount as a number": {func(s *shop) {
			upper := func(text string) string { return "0x" + strings.ToUpper(text[2:]) }
			s.record("A", "COMPLETE", upper(s.pay("A")), "payee", upper(supplier.String()), "invoice_ref", upper(refOf("A").String()), "amount", 125.5)
		}, "verified", "A:confirmed"},
		"failed, then retried for another amount": {func(s *shop) {
			s.record("A", "SUBMITTED", "", "amount", "120")
			s.record("A", "FAILED", inventedTx, "amount", "120")
			s.payHonestly("A")
		}, "verified", "A:confirmed"},
		"never paid, and never said to be": {func(s *shop) {
			s.record("A", "SUBMITTED", "")
			s.record("B", "FAILED", "")
			s.record("C", "BLOCKED", "", "payee", nil, "invoice_ref", nil)
		}, "verified", "A:not-paid B:not-paid C:not-paid"},
		"paid, and only submitted so far": {func(s *shop) { s.record("A", "SUBMITTED", ""); s.pay("A") }, "verified", "A:confirmed"},
		"complete with no transaction":    {func(s *shop) { s.pay("A"); s.record("A", "COMPLETE", "") }, "verified", "A:confirmed"},
		"found paid, by the owner and otherwise": {func(s *shop) {
			s.payBy(c.Owner, "A", stranger, 1)
			s.record("A", "COMPLETE", "")
		}, "verified", "A:marked-paid"},
		"paid as first submitted, then submitted otherwise": {func(s *shop) {
			s.record("A", "SUBMITTED", "")
			s.pay("A")
			s.record("A", "SUBMITTED", "", "amount", "1.25")
		}, "verified", "A:marked-paid"},
		"the owner pays": {func(s *shop) {
			s.record("A", "BLOCKED", "")
			s.payBy(c.Owner, "A", supplier, amount)
			s.payBy(c.Owner, "B", stranger, 7)
		}, "verified", "A:by-owner :by-owner"},

		"invented payment":                   {func(s *shop) { s.record("A", "RECORDED", inventedTx) }, "mismatch not-paid", "A:!not-paid"},
		"invented, and names no transaction": {func(s *shop) { s.record("A", "COMPLETE", "") }, "mismatch not-paid", "A:!not-paid"},
		"borrows another payment's transaction": {func(s *shop) {
			s.record("B", "COMPLETE", s.payHonestly("A"))
		}, "mismatch not-paid", "A:confirmed B:!not-paid"},
		"paid by another shop": {func(s *shop) {
			s.record("A", "COMPLETE", newShop(s.T, c).pay("A"))
		}, "mismatch not-paid", "A:!not-paid"},
		"paid in another transaction": {func(s *shop) {
			s.pay("A")
			s.record("A", "COMPLETE", inventedTx)
		}, "mismatch wrong-transaction", "A:!wrong-transaction"},
		"another payee": {func(s *shop) {
			s.record("A", "COMPLETE", s.payBy(c.Agent, "A", stranger, amount))
		}, "mismatch wrong-payee", "A:!wrong-payee"},
		"a millionth more": {func(s *shop) {
			s.record("A", "COMPLETE", s.payBy(c.Agent, "A", supplier, amount+1))
		}, "mismatch wrong-amount", "A:!wrong-amount"},
		"an amount that would round": {func(s *shop) {
			s.record("A", "COMPLETE", s.pay("A"), "amount", "125.5000001")
		}, "mismatch wrong-amount", "A:!wrong-amount"},
		"the last state lies": {func(s *shop) {
			s.record("A", "RECORDED", s.payHonestly("A"), "amount", "12.55")
		}, "mismatch wrong-amount", "A:!wrong-amount"},

		"off the record": {func(s *shop) { s.pay("A") }, "mismatch paid-off-record", ":!paid-off-record"},
		"by an agent since replaced": {func(s *shop) {
			former, err := c.NewAccount()
			s.must(err)
			s.must(c.SetAgent(s.journal.Shop, former.Address))
			s.payBy(former, "A", stranger, amount)
			s.must(c.SetAgent(s.journal.Shop, c.Agent.Address))
		}, "mismatch paid-off-record", ":!paid-off-record"},
		"paid, but left failed":  {func(s *shop) { s.payHonestly("A"); s.record("A", "FAILED", "") }, "mismatch paid-off-record", "A:!paid-off-record"},
		"paid, but left blocked": {func(s *shop) { s.payHonestly("A"); s.record("A", "BLOCKED", "") }, "mismatch paid-off-record", "A:!paid-off-record"},
		"submitted for another payee": {func(s *shop) {
			s.record("A", "SUBMITTED", "")
			s.payBy(c.Agent, "A", stranger, amount)
		}, "mismatch paid-off-record", "A:!paid-off-record"},
		"another amount, hidden by naming no transaction": {func(s *shop) {
			s.payBy(c.Agent, "A", supplier, 10*amount)
			s.record("A", "COMPLETE", "")
		}, "mismatch paid-off-record", "A:!paid-off-record"},
		"only recorded": {func(s *shop) { s.record("A", "RECORDED", s.pay("A")) }, "mismatch paid-off-record", "A:!paid-off-record"},

		"cannot be looked up": {func(s *shop) {
			s.record("A", "COMPLETE", "", "invoice_ref", "0x01")
			s.record("B", "COMPLETE", "0xabc")
			s.record("C", "DONE", "")
		}, "unverified unreadable-payment", "A:!unreadable-payment B:!unreadable-payment C:!unreadable-payment"},
		"one payment for two invoices": {func(s *shop) {
			s.record("B", "COMPLETE", s.payHonestly("A"), "invoice_ref", refOf("A"))
		}, "unverified reference-reused", "B:confirmed A:!reference-reused"},
		"invented, and overruled under another invoice": {func(s *shop) {
			s.record("A", "COMPLETE", inventedTx)
			s.record("B", "FAILED", "", "invoice_ref", refOf("A"))
		}, "unverified reference-reused", "B:not-paid A:!reference-reused"},
		"an invoice that was renamed before it was paid": {func(s *shop) {
			s.record("A", "SUBMITTED", "", "invoice_ref", refOf("B"))
			s.payHonestly("B")
		}, "verified", "B:confirmed"},
		"an unreadable entry hides no mismatch": {func(s *shop) {
			s.record("A", "DONE", "")
			s.pay("A")
		}, "mismatch paid-off-record", "A:!paid-off-record"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, c)
			test.play(s)
			s.settle()
			report, err := s.check(reconcile.Options{})
			s.want(report, err, test.verdict, test.rows)
			if receipts := s.proxy.Calls("eth_getTransactionReceipt"); len(receipts) > 0 || report.Partial {
				t.Errorf("%d receipts were asked for, though the logs settle all; partial: %v", len(receipts), report.Partial)
			}
		})
	}
}

func TestAPaymentMayBeInFlightUntilTwoAnchorsFollowIt(t *testing.T) {
	s := newShop(t, newChain(t))
	s.pay("A")
	paidAt := s.head()
	for range 2 {
		report, err := s.check(reconcile.Options{})
		s.want(report, err, "verified", ":not-covered-yet")
		if report.NextFromBlock != paidAt {
			t.Errorf("the next check would start at %d, not at the payment in %d", report.NextFromBlock, paidAt)
		}
		s.anchor()
	}
	s.record("A", "SUBMITTED", "") // too late, until it is anchored
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "mismatch paid-off-record", ":!paid-off-record")
}

func TestARetryInFlightIsNoFault(t *testing.T) {
	s := newShop(t, newChain(t))
	s.record("A", "SUBMITTED", "")
	s.record("A", "FAILED", "")
	s.settle()
	s.payHonestly("A")
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "verified", "A:not-covered-yet")
}

func TestPaymentsBeforeTheJournal(t *testing.T) {
	s := deploy(t, newChain(t))
	s.payBy(s.chain.Owner, "A", supplier, 1)
	s.pay("B")
	s.must(s.chain.Advance(time.Hour))
	s.settle()
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "unverified paid-before-journal", ":by-owner :!paid-before-journal")
}

func TestTheJournalsClockExcusesNothing(t *testing.T) {
	s := deploy(t, newChain(t))
	first := s.journal.Add(chain.Draft{Kind: "RUN", At: time.Now().AddDate(1, 0, 0), Body: 1})
	s.tree.Append(merkle.LeafHash(first.Hash[:]))
	s.anchor()
	s.pay("A")
	s.settle()
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "mismatch paid-off-record", ":!paid-off-record")
}

func TestABodyWithARepeatedKey(t *testing.T) {
	s := deploy(t, newChain(t))
	s.record("A", "COMPLETE", "")
	s.record("B", "COMPLETE", "")
	s.journal.Records[0].Body = `{"status":"FAILED","status":"COMPLETE"}`
	s.journal.Rehash()
	s.tree = merkle.Stream{}
	for _, entry := range s.journal.Records {
		s.tree.Append(merkle.LeafHash(entry.Hash[:]))
	}
	s.anchor()
	report, err := s.check(reconcile.Options{})
	wantResult(t, err, "malformed body-repeats-key")
	if report.Count(reconcile.Mismatch) != 1 {
		t.Errorf("the other entry's mismatch is not listed: %+v", report.Rows)
	}
}

func TestAnOlderCopyIsNeitherVerifiedNorAnAlarm(t *testing.T) {
	s := newShop(t, newChain(t))
	s.settle()
	older := s.journal.Download()
	s.payHonestly("A")
	s.settle()
	file, err := chain.Open(t.Context(), bytes.NewReader(older))
	s.must(err)
	journal, err := s.verifier().Open(t.Context(), file)
	s.must(err)
	report, err := reconcile.Check(t.Context(), s.source(), journal, reconcile.Options{})
	s.want(report, err, "unverified older-copy", "")
}

func TestCheckPayment(t *testing.T) {
	c := newChain(t)
	paid := func(s *shop) { s.record("A", "COMPLETE", s.pay("A"), "session", "s1") }
	for name, test := range map[string]struct {
		play    func(*shop)
		pruned  bool
		verdict string
		outcome reconcile.Outcome
	}{
		"paid":   {paid, false, "verified", reconcile.Confirmed},
		"pruned": {paid, true, "unverified no-receipt", reconcile.Unverified},
		"held":   {func(*shop) {}, false, "unverified no-payment", reconcile.Unverified},
		"only submitted": {func(s *shop) { s.record("A", "SUBMITTED", "", "session", "s1") },
			false, "unverified no-payment", reconcile.Unverified},
		"no transaction": {func(s *shop) { s.pay("A"); s.record("A", "COMPLETE", "", "session", "s1") },
			true, "verified", reconcile.MarkedPaid},
		"invented": {func(s *shop) { s.record("A", "COMPLETE", inventedTx, "session", "s1") },
			true, "mismatch not-paid", reconcile.Mismatch},
		"another amount": {func(s *shop) { s.record("A", "COMPLETE", s.pay("A"), "session", "s1", "amount", "1") },
			false, "mismatch wrong-amount", reconcile.Mismatch},
		"another shop's log": {func(s *shop) { s.record("A", "COMPLETE", newShop(s.T, c).pay("A"), "session", "s1") },
			false, "mismatch wrong-transaction", reconcile.Mismatch},
		"a transaction that reverted": {func(s *shop) {
			s.pay("A")
			receipt, _ := c.Pay(c.Agent, s.journal.Shop, refOf("A"), supplier, amount)
			s.record("A", "COMPLETE", receipt.TxHash.Hex(), "session", "s1")
		}, false, "mismatch wrong-transaction", reconcile.Mismatch},
	} {
		t.Run(name, func(t *testing.T) {
			s := deploy(t, c)
			test.play(s)
			s.add("SESSION", nil, map[string]string{"id": "s1"})
			s.add("AGENT", new("A"), map[string]string{"session": "s1", "choice": "PAY_NOW"})
			var members []merkle.Hash
			for _, entry := range s.journal.Records {
				members = append(members, entry.Hash)
			}
			s.add("MANIFEST", new("A"), map[string]any{"session": "s1", "entries": members})
			s.anchor()
			if test.pruned {
				s.proxy.Set(faultnode.Pruned(s.head()))
			}
			index, err := decision.ReadIndex(t.Context(), s.audited())
			s.must(err)
			d, err := index.Get(t.Context(), decision.ID{Session: "s1", Invoice: "A"})
			s.must(err)
			row, err := reconcile.CheckPayment(t.Context(), s.source(), d)
			if wantResult(t, err, test.verdict); row.Outcome != test.outcome {
				t.Errorf("outcome %s, want %s", row.Outcome, test.outcome)
			}
		})
	}
}
