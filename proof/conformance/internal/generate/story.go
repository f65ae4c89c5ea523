package main

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"
)

const (
	invoice  = "INV-1"
	session  = "s1"
	reason   = "Due \"today\""
	supplier = "Café Añejo"
	tx       = "0x7a"
)

func hexOf(text string) string { return hex.EncodeToString([]byte(text)) }

// A draft is an entry that has no hash yet. A scenario refers to it by its label.
type draft struct {
	label, kind  string
	run, invoice any
	body         dict
	lists        string // for a MANIFEST, the labels of the entries that it lists
	repeat       string // members to put first in the body, as JSON text
}

// A plot is a journal in the making.
type plot []draft

// drafts holds every entry of one paid decision. Its MANIFEST's summary is written out, not derived.
var drafts = plot{
	{label: "policy", kind: "POLICY", run: 1, body: dict{"policy": "p1", "values": dict{"max_per_payment": "500"}}},
	{label: "run", kind: "RUN", run: 1, body: dict{"policy": "p1"}},
	{label: "check", kind: "DECISION", run: 1, invoice: invoice, body: dict{"action": "ASK", "amount": "120.5", "fingerprint": "f1", "supplier": supplier}},
	{label: "answer", kind: "ANSWER", invoice: invoice, body: dict{"fingerprint": "f1", "verdict": "APPROVE"}},
	{label: "sent", kind: "PAYMENT", invoice: invoice, body: dict{"amount": "120.5", "session": session, "status": "SUBMITTED", "tx_hash": nil}},
	{label: "paid", kind: "PAYMENT", invoice: invoice, body: dict{"amount": "120.5", "session": session, "status": "COMPLETE", "tx_hash": tx}},
	{label: "session", kind: "SESSION", body: dict{"id": session}},
	{label: "agent", kind: "AGENT", invoice: invoice, body: dict{"choice": "PAY_NOW", "fingerprint": "f1", "reason": reason, "session": session}},
	{label: "manifest", kind: "MANIFEST", invoice: invoice, body: dict{
		"amount": "120.5", "choice": "PAY_NOW", "payment": "COMPLETE", "reason_hex": hexOf(reason), "session": session, "supplier_hex": hexOf(supplier), "tx": tx,
	}},
	{label: "recorded", kind: "PAYMENT", invoice: invoice, body: dict{"amount": "120.5", "session": session, "status": "RECORDED", "tx_hash": tx}},
}

const (
	whole = "policy run check answer sent paid session agent manifest recorded"
	short = "check paid session agent manifest"
)

// tell returns the drafts with these labels. A label that ends in ' is a second entry like the first.
// Each MANIFEST lists all that comes before it.
func tell(labels string) (p plot) {
	names := strings.Fields(labels)
	for i, label := range names {
		d := drafts[drafts.index(strings.TrimSuffix(label, "'"))]
		if d.label = label; d.kind == "MANIFEST" {
			d.lists = strings.Join(names[:i], " ")
		}
		p = append(p, d)
	}
	return p
}

// bare is tell with a MANIFEST that has no summary, so that the summary cannot be what a checker objects to.
func bare(labels string) plot {
	return tell(labels).edit("manifest", func(d *draft) { d.body = dict{"session": session} })
}

func (p plot) index(label string) int {
	return slices.IndexFunc(p, func(d draft) bool { return d.label == label })
}

func (p plot) edit(label string, edit func(*draft)) plot {
	p = slices.Clone(p)
	d := &p[p.index(label)]
	d.body = maps.Clone(d.body)
	edit(d)
	return p
}

func (p plot) set(label, key string, value any) plot {
	return p.edit(label, func(d *draft) { d.body[key] = value })
}

func (p plot) about(label string, invoice any) plot {
	return p.edit(label, func(d *draft) { d.invoice = invoice })
}

func (p plot) listing(labels string) plot {
	return p.edit("manifest", func(d *draft) { d.lists = labels })
}

func (p plot) repeating(label, members string) plot {
	return p.edit(label, func(d *draft) { d.repeat = members + "," })
}

func (p plot) journal() (j journal) {
	for i, d := range p {
		body := maps.Clone(d.body)
		if _, stated := body["entries"]; d.kind == "MANIFEST" && !stated {
			body["entries"] = j.picked(j.numbers(d.lists)...).leaves()
		}
		e := entry{label: d.label, kind: d.kind, run: d.run, invoice: d.invoice, at: minute(i), body: "{" + d.repeat + encode(body)[1:]}
		j = append(j, e).chained()
	}
	return j
}

func (j journal) numbers(labels string) (numbers []int) {
	for label := range strings.FieldsSeq(labels) {
		numbers = append(numbers, 1+slices.IndexFunc(j, func(e entry) bool { return e.label == label }))
	}
	return numbers
}

// proofs proves the labelled entries, each under the first of the sizes that covers it.
func (j journal) proofs(labels string, sizes ...int) (proofs []object) {
	for _, number := range j.numbers(labels) {
		proofs = append(proofs, j.proof(number, sizes[slices.IndexFunc(sizes, func(size int) bool { return size >= number })]))
	}
	return proofs
}

func (p plot) labels() string {
	var labels []string
	for _, d := range p {
		labels = append(labels, d.label)
	}
	return strings.Join(labels, " ")
}

func decisionProof(proofs []object) object {
	return object{{"shop", shop}, {"session", session}, {"invoice", invoice}, {"proofs", proofs}}
}
