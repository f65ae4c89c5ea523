package sample

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/chain"
)

type object = map[string]any

// New returns the journal of an agent that pays a workshop's invoices. It has at least that many
// entries, and up to that many anchors, the last of which covers them all. The first invoice is
// INV-00001, and it is paid.
func New(seed uint64, entries, anchors int) *Journal {
	a := &agent{Journal: new(Journal), random: rand.New(rand.NewPCG(seed, 0)), now: Start}
	copy(a.Shop[:], a.bytes(len(a.Shop)))
	var rests []uint64
	for len(a.Records) < entries {
		a.round()
		rests = append(rests, a.Size())
	}
	anchors = min(anchors, len(rests))
	for i := 1; i <= anchors; i++ {
		a.Anchor(rests[i*len(rests)/anchors-1])
	}
	return a.Journal
}

type agent struct {
	*Journal
	random   *rand.Rand
	now      time.Time
	run      int64
	invoices int
	policy   chain.Entry
	policyID string
	booking  []func() // payments to be recorded in the ERP on the next round
}

// An invoice is one decision in the making.
type invoice struct {
	name, supplier, amount, fingerprint string
	choice, reason, payment, tx         string
	members                             []string
}

var suppliers = []string{
	"Alder Timber Supply", "Tornillería Peña S.L.", `Blue "Anchor" Paints`, "Kühn & Töchter <KG>",
	"青山五金", "Riverside Freight", "Volt ⚡ Electrics", `North\South Glass`,
}

func (a *agent) bytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(a.random.Uint32())
	}
	return data
}

func (a *agent) hex(n int) string { return hex.EncodeToString(a.bytes(n)) }

func (a *agent) amount() string {
	return fmt.Sprintf("%d.%02d", 20+a.random.IntN(3000), a.random.IntN(100))
}

func (a *agent) write(kind string, run *int64, of *invoice, body object) chain.Entry {
	a.now = a.now.Add(time.Duration(a.random.IntN(900_000)) * time.Microsecond)
	draft := chain.Draft{Kind: kind, Run: run, At: a.now, Body: body}
	if of != nil {
		draft.Invoice = &of.name
	}
	entry := a.Add(draft)
	if of != nil {
		of.members = append(of.members, entry.Hash.String())
	}
	return entry
}

func (a *agent) round() {
	a.run++
	a.now = a.now.Add(20 * time.Minute)
	for _, book := range a.booking {
		book()
	}
	a.booking = nil
	if a.run%150 == 1 {
		values := object{"max_per_payment": "4000", "weekly_budget": fmt.Sprint(20000 + a.run - 1), "max_price_increase": "0.1", "rate_tolerance": "0.02"}
		a.policyID = fmt.Sprintf("%x", sha256.Sum256(must(chain.Canonical(values))))
		a.policy = a.write("POLICY", &a.run, nil, object{"policy": a.policyID, "values": values})
	}
	due := make([]*invoice, a.random.IntN(3))
	if a.run == 1 {
		due = make([]*invoice, 2)
	}
	run := a.write("RUN", &a.run, nil, object{"policy": a.policyID, "unpaid": len(due) + 2, "new": len(due), "changed": 0, "same": 2, "closed": 0})
	for i := range due {
		due[i] = a.check(run)
	}
	a.session(due)
}

func (a *agent) check(run chain.Entry) *invoice {
	a.invoices++
	inv := &invoice{
		name: fmt.Sprintf("INV-%05d", a.invoices), supplier: suppliers[(a.invoices-1)%len(suppliers)],
		amount: a.amount(), fingerprint: a.hex(32), members: []string{a.policy.Hash.String(), run.Hash.String()},
		choice: "PAY_NOW", reason: "The goods arrived, the price is as ordered, and it fits this week's budget.",
	}
	action, match, why := "PAY", []string{"three_way_match", "PASS", "order, receipt and invoice agree"}, "all controls passed"
	if a.invoices > 1 && a.random.IntN(4) == 0 {
		action, match, why = "HOLD", []string{"three_way_match", "FAIL", "12 were invoiced and 9 received"}, "the delivery is short"
		inv.choice, inv.reason = "HOLD", "Three of the twelve items have not arrived. I will wait for them."
	}
	a.write("DECISION", &a.run, inv, object{
		"supplier": inv.supplier, "amount": inv.amount, "due_date": a.now.AddDate(0, 0, 14).Format(time.DateOnly),
		"action": action, "reasons": []string{why}, "fingerprint": inv.fingerprint,
		"findings": [][]string{match, {"duplicate", "PASS", "no invoice like it"}, {"payee_wallet", "PASS", "the supplier proved its wallet"}},
	})
	if action == "PAY" && a.invoices%5 == 1 {
		a.write("ANSWER", nil, inv, object{"fingerprint": inv.fingerprint, "verdict": "APPROVE", "answered_by": "owner", "note": "Fine, go ahead."})
	}
	return inv
}

func (a *agent) pay(inv *invoice, session string) {
	ref, payee, transfer := "0x"+a.hex(32), "0x"+a.hex(20), a.hex(16)
	state := func(status string, tx any) {
		a.write("PAYMENT", nil, inv, object{
			"status": status, "supplier": inv.supplier, "payee": payee, "amount": inv.amount, "invoice_ref": ref,
			"attempt": 0, "circle_tx_id": transfer, "tx_hash": tx, "reason": "", "session": session,
		})
	}
	inv.payment, inv.tx = "COMPLETE", "0x"+a.hex(32)
	state("SUBMITTED", nil)
	state(inv.payment, inv.tx)
	a.booking = append(a.booking, func() { state("RECORDED", inv.tx) })
}

func (a *agent) session(due []*invoice) {
	id, decided := a.hex(16), []string{}
	for _, inv := range due {
		decided = append(decided, inv.name)
		if inv.choice == "PAY_NOW" {
			a.pay(inv, id)
		}
	}
	trace := a.trace()
	session := a.write("SESSION", nil, nil, object{
		"id": id, "finished": true, "error": "", "model": "sample-model", "steps": len(trace), "trace": trace,
		"summary": fmt.Sprintf("Looked over the open invoices and decided %d.", len(due)), "decided": decided,
		"wakes":  []object{{"kind": "timer", "text": "the regular round", "invoice": nil, "key": ""}},
		"alarms": []string{}, "notes": []string{}, "funds_moved": []string{},
	})
	for _, inv := range due {
		inv.members = append(inv.members, session.Hash.String())
		a.write("AGENT", nil, inv, object{
			"fingerprint": inv.fingerprint, "choice": inv.choice, "reason": inv.reason, "pay_on": nil,
			"question": "", "recommendation": "", "session": id,
		})
	}
	for _, inv := range due {
		a.write("MANIFEST", nil, inv, object{
			"amount": inv.amount, "choice": inv.choice, "entries": inv.members, "payment": inv.payment, "session": id, "tx": inv.tx,
			"reason_hex": hex.EncodeToString([]byte(inv.reason)), "supplier_hex": hex.EncodeToString([]byte(inv.supplier)),
		})
	}
}

func (a *agent) trace() []object {
	tools := []string{"list_open_invoices", "recent_payments", "goods_received"}
	calls := make([]object, 2+a.random.IntN(8))
	for i := range calls {
		rows := make([]string, 2+a.random.IntN(10))
		for j := range rows {
			rows[j] = fmt.Sprintf(`{"supplier": %q, "order": "PO-%d", "total": %q, "terms": "net 14 days, goods checked at the door"}`,
				suppliers[a.random.IntN(len(suppliers))], 1000+a.random.IntN(9000), a.amount())
		}
		calls[i] = object{"tool": tools[i%len(tools)], "args": object{"limit": len(rows)}, "ok": true, "saw": "[" + strings.Join(rows, ", ") + "]"}
	}
	return calls
}
