package reconcile

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// The outcomes are tested on a real EVM in internal/e2e/reconcile. A ledger does what that chain cannot: its blocks share
// timestamps, as Arc's do, and its shop can pay a reference twice.
type ledger struct {
	logs   []Log
	pruned uint64
}

const ledgerHead = 1000

func timeOf(block uint64) time.Time { return sample.Start.Add(time.Duration(block/2) * time.Second) }

func (l *ledger) ShopState(context.Context, chain.Address) (ShopState, error) {
	return ShopState{Owner: chain.Address{1}, StartedAt: timeOf(10), Block: ledgerHead, Time: timeOf(ledgerHead)}, nil
}

func (l *ledger) BlockTime(_ context.Context, block uint64) (time.Time, error) {
	if block < l.pruned {
		return time.Time{}, ErrPruned
	}
	return timeOf(block), nil
}

func (l *ledger) where(keep func(Log) bool) []Log {
	return slices.DeleteFunc(slices.Clone(l.logs), func(log Log) bool { return log.Block < l.pruned || !keep(log) })
}

func (l *ledger) ScanPaid(_ context.Context, _ chain.Address, from, to uint64, _ func(uint64)) (scan Scan, err error) {
	if from < l.pruned {
		from, err = min(l.pruned, to+1), ErrPruned
	}
	return Scan{to + 1 - from, l.where(func(log Log) bool { return from <= log.Block && log.Block <= to })}, err
}

func (l *ledger) PaidIn(_ context.Context, _ chain.Address, tx Hash) (uint64, []Log, error) {
	if logs := l.where(func(log Log) bool { return log.Tx == tx }); len(logs) > 0 {
		return logs[0].Block, logs, nil
	}
	return 0, nil, ErrPruned
}

func (l *ledger) Paid(_ context.Context, _ chain.Address, refs []Hash, _ time.Time) (paid []bool, err error) {
	for _, ref := range refs {
		paid = append(paid, slices.ContainsFunc(l.logs, func(log Log) bool { return log.Ref == ref }))
	}
	return paid, nil
}

func payment(ref byte, block uint64) Log {
	return Log{
		Ref: Hash{ref}, Payee: chain.Address{ref, 1}, Units: big.NewInt(125_500_000), By: chain.Address{2},
		Tx: Hash{ref, byte(block), byte(block >> 8)}, Block: block, Time: timeOf(block),
	}
}

func complete(l Log) map[string]any {
	return map[string]any{"status": "COMPLETE", "invoice_ref": l.Ref, "payee": l.Payee, "amount": l.Amount(), "tx_hash": l.Tx}
}

// SampleShop has paid twice, and recorded it once.
func SampleShop() (Source, *proof.Journal, error) {
	journal, err := anchor("INV-1", complete(payment(1, 100)))
	return &ledger{logs: []Log{payment(1, 100), payment(2, 200)}}, journal, err
}

func journalOf(t rapid.TB, invoice string, bodies ...map[string]any) *proof.Journal {
	journal, err := anchor(invoice, bodies...)
	if err != nil {
		t.Fatal(err)
	}
	return journal
}

// anchor anchors the bodies at block 900, and once more at block 950.
func anchor(invoice string, bodies ...map[string]any) (*proof.Journal, error) {
	j := &sample.Journal{Shop: chain.Address{0x5c}}
	j.Add(chain.Draft{Kind: "RUN", At: timeOf(10), Body: 1})
	for _, body := range bodies {
		j.Add(chain.Draft{Kind: "PAYMENT", Invoice: &invoice, At: timeOf(10), Body: body})
	}
	for i, block := range []uint64{900, 950} {
		j.Add(chain.Draft{Kind: "RUN", At: timeOf(10), Body: 1})
		j.Anchor(j.Size())
		j.Anchors[i].Time = timeOf(block)
	}
	return j.Verifier().Open(context.Background(), j)
}

func TestOneRecordAccountsForOnePayment(t *testing.T) {
	first, second := payment(1, 100), payment(1, 200)
	report, err := Check(t.Context(), &ledger{logs: []Log{first, second}}, journalOf(t, "A", complete(second)), Options{})
	if err == nil || proof.Classify(err).Code != "paid-off-record" || report.Rows[0].Outcome != Confirmed || report.Rows[1].Log.Block != 100 {
		t.Errorf("%v: %+v", err, report)
	}
}

func TestALogInTheSameSecondAsAnAnchorMayBeLater(t *testing.T) {
	for block, want := range map[uint64]Outcome{899: Mismatch, 901: NotCoveredYet} {
		report, _ := Check(t.Context(), &ledger{logs: []Log{payment(1, block)}}, journalOf(t, "A"), Options{})
		if got := report.Rows[0].Outcome; got != want || report.FromBlock != 10 {
			t.Errorf("block %d: %s from block %d, want %s", block, got, report.FromBlock, want)
		}
	}
}

func TestARangeDoesNotCallAnEarlierPaymentUnpaid(t *testing.T) {
	paid, unpaid := complete(payment(1, 100)), complete(payment(2, 100))
	paid["status"], unpaid["status"] = "FAILED", "FAILED"
	report, err := Check(t.Context(), &ledger{logs: []Log{payment(1, 100)}}, journalOf(t, "A", paid, unpaid), Options{FromBlock: 200})
	if err != nil || report.Rows[0].Outcome != OutsideRange || report.Rows[1].Outcome != NotPaid {
		t.Errorf("%v: %+v", err, report)
	}
}

// Under any range and any pruning, an honest journal is never a mismatch, and a lie about a payment in the range is never
// verified.
func TestNoFalseAlarmAndNoFalsePass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		blocks := rapid.SliceOfN(rapid.Uint64Range(10, 899), 1, 5).Draw(t, "blocks")
		slices.Sort(blocks)
		source := &ledger{pruned: rapid.OneOf(rapid.Just[uint64](0), rapid.Uint64Range(0, ledgerHead)).Draw(t, "pruned")}
		var bodies []map[string]any
		for i, block := range blocks {
			source.logs = append(source.logs, payment(byte(i), block))
			bodies = append(bodies, complete(source.logs[i]))
		}
		options := Options{FromBlock: rapid.Uint64Range(0, ledgerHead).Draw(t, "from")}
		options.ToBlock = rapid.Uint64Range(max(1, options.FromBlock), ledgerHead).Draw(t, "to")
		readable := source.pruned <= options.FromBlock

		_, err := Check(context.Background(), source, journalOf(t, "A", bodies...), options)
		if proof.VerdictOf(err) == proof.Mismatch || readable && err != nil {
			t.Fatalf("an honest journal: %v", err)
		}

		lied := rapid.IntRange(0, len(blocks)-1).Draw(t, "lied")
		lies := map[string]any{"status": "FAILED", "invoice_ref": Hash{99}, "payee": chain.Address{99}, "amount": "125.499999", "tx_hash": Hash{99}}
		key := rapid.SampledFrom([]string{"status", "invoice_ref", "payee", "amount", "tx_hash"}).Draw(t, "key")
		bodies[lied][key] = lies[key]
		_, err = Check(context.Background(), source, journalOf(t, "A", bodies...), options)
		if inRange := options.FromBlock <= blocks[lied] && blocks[lied] <= options.ToBlock; inRange &&
			(err == nil || readable && proof.VerdictOf(err) != proof.Mismatch) {
			t.Fatalf("a lie about the %s: %v", key, err)
		}
	})
}

type longLedger struct {
	ledger
	head uint64
}

func (l *longLedger) ShopState(context.Context, chain.Address) (ShopState, error) {
	return ShopState{Block: l.head, Time: timeOf(l.head)}, nil
}

func TestTheLongestScan(t *testing.T) {
	for head, want := range map[uint64]proof.Verdict{maxBlocks - 1: proof.Verified, maxBlocks: proof.Unverified} {
		if _, err := Check(t.Context(), &longLedger{head: head}, journalOf(t, "A"), Options{}); proof.VerdictOf(err) != want {
			t.Errorf("up to block %d: %v", head, err)
		}
	}
}

func TestAmount(t *testing.T) {
	for units, want := range map[string]string{"0": "0", "1": "0.000001", "100000000": "100", "123456789012345678901234567890": "123456789012345678901234.56789"} {
		n, _ := new(big.Int).SetString(units, 10)
		if got := (Log{Units: n}).Amount(); got != want {
			t.Errorf("%s units: got %s, want %s", units, got, want)
		}
	}
}

func tableOf(t testing.TB, text string) [][]string {
	log, byOwner := payment(1, 100), payment(2, 200)
	byOwner.By = chain.Address{1}
	body := complete(log)
	body["supplier"] = text
	report, err := Check(t.Context(), &ledger{logs: []Log{log, byOwner}}, journalOf(t, text, body), Options{})
	var out bytes.Buffer
	if err == nil {
		err = report.WriteCSV(&out)
	}
	if err != nil || string(out.Next(3)) != "\uFEFF" {
		t.Fatal("no table with a byte-order mark:", err)
	}
	table, err := csv.NewReader(&out).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestCSV(t *testing.T) {
	a, b := payment(1, 100), payment(2, 200)
	want := []string{
		fmt.Sprintf("confirmed|Müller, A|%s|2|COMPLETE|Müller, A|%s|125.5|%s|%[2]s|125.5|%[3]s|100|2026-11-02 08:00:50|agent||", a.Ref, a.Payee, a.Tx),
		fmt.Sprintf("by-owner||%s|||||||%s|125.5|%s|200|2026-11-02 08:01:40|owner||", b.Ref, b.Payee, b.Tx),
	}
	table := tableOf(t, "Müller, A")
	if diff := cmp.Diff(want, []string{strings.Join(table[1], "|"), strings.Join(table[2], "|")}); diff != "" {
		t.Error(diff)
	}
	for text, want := range map[string]string{"INV-7": "INV-7", "1001": "1001", "00123": "'00123", "1E5": "'1E5", "3-4": "'3-4", "=1+1": "'=1+1"} {
		if got := tableOf(t, text)[1][1]; got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestCSVSaysWhatItLacks(t *testing.T) {
	report, _ := Check(t.Context(), &ledger{pruned: 300}, journalOf(t, "A"), Options{FromBlock: 200})
	var out strings.Builder
	if err := report.WriteCSV(&out); err != nil || !strings.Contains(out.String(), "blocks 200 to 299 were not read") ||
		!strings.Contains(out.String(), "only blocks 200 to 1000 were checked") {
		t.Errorf("%v: %s", err, &out)
	}
}

func FuzzCSV(f *testing.F) {
	for _, text := range []string{"=cmd|'/c calc'!A1", "\t@SUM(A1)", " +1", "a;=1", "a;\"-x", "a\r\n=1", "a;;@x", "\u00a0=1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, cell := range tableOf(t, strings.ToValidUTF8(text, "?"))[1] {
			for part := range strings.SplitSeq(cell, ";") {
				if strings.IndexAny(strings.TrimLeft(part, " \"\u00a0"), "=+-@") == 0 || strings.ContainsAny(part, "\t\r\n") {
					t.Errorf("a spreadsheet may run %q", cell)
				}
			}
		}
	})
}
