// Package demo runs a small invoice-paying agent for the quickstart and the devnet. It records
// with the real recorder, pays on the embedded chain, and anchors after each session.
package demo

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the store's driver

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
)

// Invoice is one that the agent pays, with its owner's approval.
const Invoice = "INV-1042"

type invoice struct {
	Name     string          `json:"name"`
	Supplier string          `json:"supplier"`
	Amount   decision.Amount `json:"amount"`
	Invoiced int             `json:"items_invoiced"`
	Received int             `json:"items_received"`
}

var inbox = [][]invoice{
	{{"INV-1040", "Alder Timber Supply", "412.80", 16, 16}, {"INV-1041", "Tornillería Peña S.L.", "96.25", 12, 9}},
	{{Invoice, "Riverside Freight", "1250.00", 1, 1}},
	{{"INV-1043", "Kühn & Töchter KG", "318.40", 4, 4}},
}

const approvalAbove = 1000

var limits = map[string]string{"max_per_payment": "4000", "weekly_budget": "20000", "max_price_increase": "0.1", "rate_tolerance": "0.02"}

type agent struct {
	evm      *arctest.Chain
	shop     chain.Address
	recorder *record.Recorder
}

// Run lets the agent of a new shop work through its inbox, keeping its database in dir. It writes
// the journal's download to w and returns the shop.
func Run(ctx context.Context, evm *arctest.Chain, dir string, w io.Writer) (shop chain.Address, err error) {
	if shop, err = evm.NewShop(); err != nil {
		return shop, err
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	if err != nil {
		return shop, err
	}
	defer db.Close()
	journal, err := store.Open(ctx, db, store.SQLite, "")
	if err != nil {
		return shop, err
	}
	reader := evm.Reader()
	anchors := anchorer.New(reader, anchorer.NewWallet(reader, anchorer.Key(evm.Agent.Key)), shop, journal)
	a := agent{evm, shop, record.New(journal, record.Options{Model: "scripted-demo"})}
	for _, invoices := range inbox {
		if _, err := a.recorder.Run(ctx, "new invoices arrived", func(ctx context.Context, s *record.Session) error {
			return a.work(ctx, s, invoices)
		}); err != nil {
			return shop, err
		}
		if _, err := anchors.Anchor(ctx); err != nil {
			return shop, err
		}
	}
	snapshot, err := journal.Snapshot(ctx)
	if err != nil {
		return shop, err
	}
	return shop, chain.Write(ctx, w, shop, snapshot, time.Now())
}

func (a agent) work(ctx context.Context, s *record.Session, invoices []invoice) error {
	unpaid := record.Tool("unpaid_invoices", func(context.Context, struct{}) ([]invoice, error) { return invoices, nil })
	seen, err := unpaid(ctx, struct{}{})
	if err != nil {
		return err
	}
	for _, inv := range seen {
		if err := a.decide(ctx, s, inv); err != nil {
			return err
		}
	}
	s.Summarize("Checked each new invoice against its order and receipt.")
	return nil
}

func (a agent) decide(ctx context.Context, s *record.Session, inv invoice) error {
	units, _ := inv.Amount.Units(6)
	match := decision.Finding{Control: "three_way_match", Outcome: "PASS", Reason: fmt.Sprintf("%d invoiced, %d received", inv.Invoiced, inv.Received)}
	check := record.Check{Subject: inv.Name, Limits: limits, Supplier: inv.Supplier, Amount: inv.Amount, DueDate: time.Now().AddDate(0, 0, 14)}
	choice := record.Choice{Subject: inv.Name, Action: "PAY_NOW"}
	switch {
	case inv.Received < inv.Invoiced:
		match.Outcome, check.Action, check.Reasons = "FAIL", "HOLD", []string{"the delivery is short"}
		choice.Action, choice.Reason = "HOLD", "Some items have not arrived, so I will wait for them."
	case units.Uint64() > approvalAbove*1e6:
		check.Action, check.Reasons = "ASK", []string{"the amount needs the owner's approval"}
		choice.Reason = "The delivery is confirmed, and the owner approved the amount."
	default:
		check.Action, check.Reasons = "PAY", []string{"all controls passed"}
		choice.Reason = "The goods arrived, and the invoice fits this week's budget."
	}
	check.Findings = []decision.Finding{match}
	var err error
	if choice.Check, err = a.recorder.Check(ctx, check); err != nil {
		return err
	}
	if check.Action == "ASK" {
		if err := a.recorder.Answer(ctx, choice.Check, record.Answer{Approve: true, By: "owner", Note: "This is the quarterly freight bill."}); err != nil {
			return err
		}
	}
	id, err := s.Choose(choice)
	if err != nil || choice.Action == "HOLD" {
		return err
	}
	return a.pay(ctx, id, inv, units.Uint64())
}

func (a agent) pay(ctx context.Context, id decision.ID, inv invoice, units uint64) error {
	ref, wallet := sha256.Sum256([]byte(inv.Name)), sha256.Sum256([]byte(inv.Supplier))
	payee := chain.Address(wallet[:20])
	payment := record.Payment{Status: record.Submitted, Supplier: inv.Supplier, Payee: payee.String(), Amount: inv.Amount, InvoiceRef: fmt.Sprintf("%#x", ref)}
	if err := a.recorder.Pay(ctx, id, payment); err != nil {
		return err
	}
	receipt, err := a.evm.Pay(a.evm.Agent, a.shop, ref, payee, units)
	if err != nil {
		return err
	}
	payment.Status, payment.TxHash = record.Complete, receipt.TxHash.Hex()
	return a.recorder.Pay(ctx, id, payment)
}
