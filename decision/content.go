package decision

import (
	"cmp"
	"strings"

	"github.com/anchorlog/anchorlog/decision/internal/body"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// In the types of this file a key that is absent or null gives an empty field, and a value of an
// unexpected type gives its JSON text. Keys that they do not know remain in Entry. In a list, all
// items past the first 100,000 come as the JSON text of one more.

// A Choice is what the agent chose, from its AGENT entry.
type Choice struct {
	Entry proof.Entry `json:"-"`
	// Action is PAY_NOW, SCHEDULE, HOLD or ASK in embco; other agents have their own.
	Action string `json:"action"`
	Reason string `json:"reason"`
	// PayOn is the date of a scheduled payment.
	PayOn string `json:"pay_on"`
	// Question and Recommendation are what the agent put to the owner.
	Question       string `json:"question"`
	Recommendation string `json:"recommendation"`
}

// Choice returns what the agent chose.
func (d *Decision) Choice() Choice {
	e, fields := d.fields(member.KindAgent)
	return Choice{
		Entry: e, Action: fields.Text("choice"), Reason: fields.Text("reason"), PayOn: fields.Text("pay_on"),
		Question: fields.Text("question"), Recommendation: fields.Text("recommendation"),
	}
}

// Rules is the result of the rule check that the agent chose on, from its DECISION entry.
type Rules struct {
	Entry proof.Entry `json:"-"`
	// Action is what the rules allow: PAY, HOLD or ASK.
	Action   string    `json:"action"`
	Reasons  []string  `json:"reasons"`
	Findings []Finding `json:"findings"`
	Supplier string    `json:"supplier"`
	// Amount is in US dollars. An invoice in another currency also has InvoiceAmount, Currency and Rate.
	Amount        Amount `json:"amount"`
	InvoiceAmount Amount `json:"invoice_amount"`
	Currency      string `json:"currency"`
	Rate          Amount `json:"rate"`
	DueDate       string `json:"due_date"`
}

// A Finding is the outcome of one control, such as the search for a duplicate invoice.
type Finding struct {
	Control string `json:"control"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`
}

// Rules returns the rule check, if the decision rests on one.
func (d *Decision) Rules() (Rules, bool) {
	e, fields := d.fields(member.KindDecision)
	r := Rules{
		Entry: e, Action: fields.Text("action"), Reasons: fields.Get("reasons").Texts(), Supplier: fields.Text("supplier"),
		Amount: Amount(fields.Text("amount")), InvoiceAmount: Amount(fields.Text("invoice_amount")),
		Currency: fields.Text("currency"), Rate: Amount(fields.Text("rate")), DueDate: fields.Text("due_date"),
	}
	for _, finding := range fields.Get("findings").Items() {
		parts := append(finding.Texts(), "", "")
		r.Findings = append(r.Findings, Finding{parts[0], parts[1], strings.TrimRight(strings.Join(parts[2:], " "), " ")})
	}
	return r, fields != nil
}

// Limits is the owner's policy at the time of the rule check, from its POLICY entry.
type Limits struct {
	Entry         proof.Entry `json:"-"`
	MaxPerPayment Amount      `json:"max_per_payment"`
	WeeklyBudget  Amount      `json:"weekly_budget"`
	// MaxPriceIncrease and RateTolerance are fractions: 0.15 is 15%.
	MaxPriceIncrease Amount `json:"max_price_increase"`
	RateTolerance    Amount `json:"rate_tolerance"`
	MaxRateAgeDays   Amount `json:"max_rate_age_days"`
	// Other holds the limits that embco does not have, by name.
	Other map[string]string `json:"other"`
}

// Limits returns the policy, if the decision rests on one.
func (d *Decision) Limits() (Limits, bool) {
	e, fields := d.fields(member.KindPolicy)
	l := Limits{Entry: e, Other: map[string]string{}}
	known := map[string]*Amount{
		"max_per_payment": &l.MaxPerPayment, "weekly_budget": &l.WeeklyBudget, "max_price_increase": &l.MaxPriceIncrease,
		"rate_tolerance": &l.RateTolerance, "max_rate_age_days": &l.MaxRateAgeDays,
	}
	for _, field := range fields.Get("values").Object() {
		if limit, ok := known[field.Name]; ok {
			*limit = Amount(field.Value.Text())
		} else {
			l.Other[field.Name] = field.Value.Text()
		}
	}
	return l, fields != nil
}

// An Answer is the owner's reply to the rule check, from an ANSWER entry.
type Answer struct {
	Entry proof.Entry `json:"-"`
	// Verdict is APPROVE or REJECT.
	Verdict string `json:"verdict"`
	By      string `json:"answered_by"`
	Note    string `json:"note"`
}

// Answers returns the owner's answers, oldest first. None does not mean that the owner was silent: an
// answer to an earlier rule check of the same invoice is no part of this decision.
func (d *Decision) Answers() []Answer {
	var answers []Answer
	for _, e := range d.entries {
		if e.Record().Kind == member.KindAnswer {
			fields := parsed(e)
			answers = append(answers, Answer{e, fields.Text("verdict"), fields.Text("answered_by"), fields.Text("note")})
		}
	}
	return answers
}

// A Payment is one state of a payment, from a PAYMENT entry. It is the agent's account; package
// reconcile compares that with the chain.
type Payment struct {
	Entry proof.Entry `json:"-"`
	// Status is SUBMITTED, COMPLETE, RECORDED (complete, and booked in the ERP), FAILED or BLOCKED.
	Status   string `json:"status"`
	Supplier string `json:"supplier"`
	Payee    string `json:"payee"`
	// Amount can differ from that of the rule check, when an exchange rate has moved.
	Amount     Amount `json:"amount"`
	InvoiceRef string `json:"invoice_ref"`
	// TxHash can be empty for a complete payment, which the agent then found to be paid already.
	TxHash  string `json:"tx_hash"`
	Reason  string `json:"reason"`
	Session string `json:"session"`
}

// Paid reports whether this state says that the money has moved.
func (p Payment) Paid() bool { return p.Status == "COMPLETE" || p.Status == "RECORDED" }

// ReadPayment reads any verified PAYMENT entry, whether or not it belongs to a decision.
func ReadPayment(e proof.Entry) (Payment, error) {
	r := e.Record()
	if r.Kind != member.KindPayment {
		return Payment{}, proof.Malformed.Errorf("not-a-payment", "entry %d is %.40q, not a PAYMENT", r.Number, r.Kind)
	}
	fields, err := member.Body(r)
	if err != nil {
		return Payment{}, err
	}
	return Payment{
		Entry: e, Status: fields.Text("status"), Supplier: fields.Text("supplier"), Payee: fields.Text("payee"),
		Amount: Amount(fields.Text("amount")), InvoiceRef: fields.Text("invoice_ref"), TxHash: fields.Text("tx_hash"),
		Reason: cmp.Or(fields.Text("reason"), fields.Text("why")), Session: fields.Text("session"),
	}, nil
}

// Payments returns the states of the payment, oldest first. A lone proof cannot show that no later
// state exists.
func (d *Decision) Payments() []Payment {
	var payments []Payment
	for _, e := range d.entries {
		if p, err := ReadPayment(e); err == nil {
			payments = append(payments, p)
		}
	}
	return payments
}

// A Session is one spell of the agent's work, from its SESSION entry. It can hold several decisions.
type Session struct {
	Entry   proof.Entry `json:"-"`
	Model   string      `json:"model"`
	Summary string      `json:"summary"`
	// Unfinished is set if the session stopped part-way, and Error may say why.
	Unfinished bool   `json:"unfinished"`
	Error      string `json:"error"`
	// Wakes says what started it.
	Wakes  []string   `json:"wakes"`
	Alarms []string   `json:"alarms"`
	Calls  []ToolCall `json:"calls"`
}

// A ToolCall is one use of a tool by the agent.
type ToolCall struct {
	Tool string `json:"tool"`
	// Args is JSON.
	Args string `json:"args"`
	// Saw is the text that the tool returned. The agent may have cut it short.
	Saw    string `json:"saw"`
	Failed bool   `json:"failed"`
	// Refused says why the call was not allowed.
	Refused string `json:"refused"`
	// Tx is the transaction that the call sent.
	Tx string `json:"tx"`
	At string `json:"at"`
}

// Session returns the session in which the agent decided.
func (d *Decision) Session() Session {
	e, fields := d.fields(member.KindSession)
	s := Session{
		Entry: e, Model: fields.Text("model"), Summary: fields.Text("summary"), Unfinished: fields.Get("finished") == "false",
		Error: fields.Text("error"), Alarms: fields.Get("alarms").Texts(),
	}
	for _, wake := range fields.Get("wakes").Items() {
		parts := wake.Object()
		s.Wakes = append(s.Wakes, cmp.Or(parts.Text("text"), parts.Text("kind"), wake.Text()))
	}
	for _, step := range fields.Get("trace").Items() {
		parts := step.Object()
		call := ToolCall{
			Tool: parts.Text("tool"), Args: string(parts.Get("args")), Saw: parts.Text("saw"),
			Failed: parts.Get("ok") == "false", Tx: parts.Text("tx"), At: parts.Text("at"),
		}
		if parts.Get("refused") != "false" {
			call.Refused = parts.Text("refused")
		}
		if parts == nil {
			call.Saw = step.Text()
		}
		s.Calls = append(s.Calls, call)
	}
	return s
}

// fields returns the entry of a kind and its body, which is nil if there is no such entry.
func (d *Decision) fields(kind string) (proof.Entry, body.Object) {
	e, ok := d.entry(kind)
	if !ok {
		return e, nil
	}
	return e, parsed(e)
}

// parsed returns the body of an entry that has passed its check.
func parsed(e proof.Entry) body.Object { return body.Value(e.Record().Body).Object() }
