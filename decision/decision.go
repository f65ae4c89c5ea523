package decision

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// An ID names a decision: the session in which the agent made it, and the invoice or other subject.
type ID struct {
	Session string `json:"session"`
	Invoice string `json:"invoice"`
}

// A Decision is a verified decision. Only [Check] and [Index.Get] make one, and all that its methods return
// is covered by an anchor. That shows what the agent wrote and by when, not that it was true.
type Decision struct {
	summary Summary
	entries []proof.Entry // in journal order
}

// A Summary is a decision in short. Whatever the decision lacks is empty.
type Summary struct {
	ID
	// Choice is the agent's: PAY_NOW, SCHEDULE, HOLD or ASK in embco. PAY_NOW is not a payment.
	Choice string `json:"choice"`
	Reason string `json:"reason"`
	// Supplier and Amount are the rule check's. Without one, Amount is the last payment's.
	Supplier string `json:"supplier"`
	Amount   Amount `json:"amount"`
	// Payment is the last payment state, and Tx the last transaction that a state names. They count
	// the states written after the MANIFEST, so they can be newer than the MANIFEST's own summary.
	Payment string `json:"payment"`
	Tx      string `json:"tx"`
	// DecidedAt is when the AGENT entry says that it was written. Only AnchoredAt is proved: the time
	// of the first anchor that covers the MANIFEST.
	DecidedAt  string    `json:"decided_at"`
	AnchoredAt time.Time `json:"anchored_at,omitzero"`
}

// summarize needs members that passed their check, and the time at which the MANIFEST was anchored.
func summarize(id ID, members []*member.Member, anchoredAt time.Time) Summary {
	s := member.Summarize(members)
	return Summary{
		ID: id, Choice: s.Choice, Reason: s.Reason, Supplier: s.Supplier, Amount: Amount(s.Amount),
		Payment: s.Payment, Tx: s.Tx, DecidedAt: member.First(members, member.KindAgent).At, AnchoredAt: anchoredAt,
	}
}

// newDecision needs members that passed their check, each with its verified entry.
func newDecision(id ID, members []*member.Member) *Decision {
	d := &Decision{entries: make([]proof.Entry, len(members))}
	for i, m := range members {
		d.entries[i] = *m.Entry
	}
	d.summary = summarize(id, members, d.Manifest().Anchor().Time)
	return d
}

// Shop returns the shop whose anchors cover the decision.
func (d *Decision) Shop() chain.Address { return d.Manifest().Shop() }

// Summary returns the decision's ID, and the decision in short.
func (d *Decision) Summary() Summary { return d.summary }

// Entries returns all the entries of the decision, in journal order.
func (d *Decision) Entries() []proof.Entry { return slices.Clone(d.entries) }

// Manifest returns the entry that lists the others.
func (d *Decision) Manifest() proof.Entry {
	e, _ := d.entry(member.KindManifest)
	return e
}

// MarshalJSON writes the decision's content, for a report. That is no evidence, and cannot be read back: keep the [Proof].
func (d *Decision) MarshalJSON() ([]byte, error) {
	content := map[string]any{
		"summary": d.Summary(), "choice": d.Choice(), "rules": nil, "limits": nil,
		"answers": d.Answers(), "payments": d.Payments(), "session": d.Session(),
	}
	if rules, ok := d.Rules(); ok {
		content["rules"] = rules
	}
	if limits, ok := d.Limits(); ok {
		content["limits"] = limits
	}
	return json.Marshal(content, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

func (d *Decision) entry(kind string) (proof.Entry, bool) {
	for _, e := range d.entries {
		if e.Record().Kind == kind {
			return e, true
		}
	}
	return proof.Entry{}, false
}
