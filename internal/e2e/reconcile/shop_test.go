// Package reconcile_test reconciles journals with a paying shop on a real EVM, behind a proxy with Arc's limits.
package reconcile_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

var (
	supplier = chain.Address{0xab, 19: 1}
	stranger = chain.Address{0xcd, 19: 2}
)

const amount = 125_500_000 // 125.5 USDC

// A shop is a contract on the chain, and its agent's journal.
type shop struct {
	*testing.T
	chain   *arctest.Chain
	journal sample.Journal
	tree    merkle.Stream
	proxy   *faultnode.Proxy
}

func newChain(t *testing.T) *arctest.Chain { return arctest.New(t, arctest.Config{}) }

// deploy makes a shop whose journal has not begun.
func deploy(t *testing.T, c *arctest.Chain) *shop {
	s := &shop{T: t, chain: c, proxy: faultnode.New(t, c.URL, faultnode.LogLimits(10_000, 2000), faultnode.MaxBody(64<<10))}
	var err error
	s.journal.Shop, err = c.NewShop()
	s.must(err)
	return s
}

func newShop(t *testing.T, c *arctest.Chain) *shop {
	s := deploy(t, c)
	s.anchor()
	return s
}

func (s *shop) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *shop) head() uint64 {
	block, _ := s.chain.Head()
	return block
}

func refOf(invoice string) reconcile.Hash { return sha256.Sum256([]byte(invoice)) }

func (s *shop) payBy(by arctest.Account, invoice string, payee chain.Address, units uint64) string {
	receipt, err := s.chain.Pay(by, s.journal.Shop, refOf(invoice), payee, units)
	s.must(err)
	return receipt.TxHash.Hex()
}

func (s *shop) pay(invoice string) string { return s.payBy(s.chain.Agent, invoice, supplier, amount) }

func (s *shop) add(kind string, invoice *string, body any) chain.Entry {
	_, now := s.chain.Head()
	entry := s.journal.Add(chain.Draft{Kind: kind, Invoice: invoice, At: now, Body: body})
	s.tree.Append(merkle.LeafHash(entry.Hash[:]))
	return entry
}

// record writes a state of a payment. Pairs of a key and a value replace the usual ones.
func (s *shop) record(invoice, status, tx string, pairs ...any) chain.Entry {
	body := map[string]any{
		"status": status, "invoice_ref": refOf(invoice), "payee": supplier, "amount": "125.50", "supplier": "Acme", "tx_hash": nil,
	}
	if tx != "" {
		body["tx_hash"] = tx
	}
	for i := 0; i < len(pairs); i += 2 {
		body[pairs[i].(string)] = pairs[i+1]
	}
	return s.add("PAYMENT", &invoice, body)
}

// payHonestly does what embco's agent does.
func (s *shop) payHonestly(invoice string) string {
	s.record(invoice, "SUBMITTED", "")
	tx := s.pay(invoice)
	s.record(invoice, "COMPLETE", tx)
	s.record(invoice, "RECORDED", tx)
	return tx
}

func (s *shop) anchor() {
	s.add("RUN", nil, map[string]int{"new": 0})
	s.must(s.chain.Anchor(s.journal.Shop, s.tree.Head()))
}

// settle anchors twice, after which nothing earlier can be in flight.
func (s *shop) settle() {
	s.anchor()
	s.anchor()
}

func (s *shop) verifier() *proof.Verifier { return proof.NewVerifier(s.chain.Reader(), s.journal.Shop) }

func (s *shop) audited() *proof.Journal {
	report, err := s.verifier().Audit(context.Background(), bytes.NewReader(s.journal.Download()))
	s.must(err)
	return report.Journal
}

// source reads through the shop's proxy, and any others.
func (s *shop) source(others ...string) *arc.Reader {
	reader, err := arc.Dial(arc.Config{Timeout: 15 * time.Second}, append([]string{s.proxy.URL}, others...)...)
	s.must(err)
	return reader
}

func (s *shop) check(options reconcile.Options) (*reconcile.Report, error) {
	return reconcile.Check(s.Context(), s.source(), s.audited(), options)
}

// want compares the verdict, such as "mismatch not-paid", and the rows, such as "A:not-paid B:confirmed". A row that is a
// fault is given by its code, after a "!".
func (s *shop) want(report *reconcile.Report, err error, verdict, rows string) {
	s.Helper()
	wantResult(s.T, err, verdict)
	var got []string
	if report != nil {
		for _, row := range report.Rows {
			text := fmt.Sprint(row.Invoice, ":", row.Outcome)
			if row.Err != nil {
				text = fmt.Sprint(row.Invoice, ":!", proof.Classify(row.Err).Code)
				if string(row.Outcome) != proof.VerdictOf(row.Err).String() {
					s.Errorf("%s has the outcome %s", text, row.Outcome)
				}
			}
			got = append(got, text)
		}
	}
	if strings.Join(got, " ") != rows {
		s.Fatalf("rows %q, want %q (%v)", strings.Join(got, " "), rows, err)
	}
}

func wantResult(t *testing.T, err error, want string) {
	t.Helper()
	got := "verified"
	if fault := proof.Classify(err); fault != nil {
		got = fault.Verdict.String() + " " + fault.Code
	}
	if got != want {
		t.Fatalf("got %s (%v), want %s", got, err, want)
	}
}

var inventedTx = refOf("no such transaction").String()
