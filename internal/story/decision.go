package story

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/decision"
)

// OfDecision tells a decision that was verified from a lone proof.
func OfDecision(d *decision.Decision) Story {
	summary := d.Summary()
	s := Story{
		Headline: strings.TrimSpace(chose(d.Choice(), summary.Invoice) + " " + outcome(d)),
		Caveat: "This shows what was written and by when, not that it was true. Only the whole journal can show that the " +
			"MANIFEST omits nothing (such as an owner's earlier answer), that no payment state follows, and that the shop's anchors extend one another.",
	}
	s.add(choice(d))
	s.add(when("Decided", summary.DecidedAt, d.Manifest().Anchor()))
	if r, ok := d.Rules(); ok {
		s.add(rules(r))
	}
	if l, ok := d.Limits(); ok {
		s.add(limits(l))
	}
	s.add(answers(d))
	s.add(payments(d))
	session := d.Session()
	s.add(work(session, summary.Session))
	s.add(tools(session.Calls))
	s.add(records(d.Entries()))
	return s
}

// OfJournalDecision tells a decision that was checked against the whole journal.
func OfJournalDecision(d *decision.Decision) Story {
	s := OfDecision(d)
	s.Caveat = "This shows what was written and by when, not that it was true. A payment state may follow the last anchor."
	return s
}

func chose(c decision.Choice, invoice string) string {
	switch c.Action {
	case "PAY_NOW":
		return "The agent chose to pay " + invoice + " at once."
	case "SCHEDULE":
		if c.PayOn == "" {
			return "The agent chose to pay " + invoice + " later."
		}
		return "The agent chose to pay " + invoice + " on " + c.PayOn + "."
	case "HOLD":
		return "The agent chose to hold " + invoice + "."
	case "ASK":
		return "The agent chose to ask the owner about " + invoice + "."
	case "":
		return "The agent recorded a decision on " + invoice + ", with no choice."
	}
	return "On " + invoice + ", the agent chose “" + c.Action + "”."
}

// outcome says "paid" only for a payment state that does.
func outcome(d *decision.Decision) string {
	states := d.Payments()
	if len(states) == 0 {
		if d.Choice().Action == "PAY_NOW" {
			return "No payment is shown."
		}
		return ""
	}
	switch last := states[len(states)-1]; {
	case last.Paid():
		return "Its journal says that " + cmp.Or(usdc(last.Amount), "it") + " was paid."
	case last.Status == "SUBMITTED":
		return "The payment was sent, but is not shown as complete."
	case last.Status == "FAILED":
		return "The payment failed."
	case last.Status == "BLOCKED":
		return "The payment was blocked."
	default:
		return "The payment's last state is “" + last.Status + "”."
	}
}

func choice(d *decision.Decision) Section {
	c, summary := d.Choice(), d.Summary()
	s := Section{Key: "choice", Title: "What the agent decided"}
	if _, checked := d.Rules(); checked || len(d.Payments()) > 0 {
		s.say("Invoice", summary.Invoice)
	} else {
		s.say("Subject", summary.Invoice)
	}
	s.say("Supplier", summary.Supplier)
	s.say("Amount", summary.Amount.String())
	s.say("Choice", c.Action)
	s.say("Pay on", c.PayOn)
	s.say("Reason", c.Reason)
	s.say("Its question", c.Question)
	s.say("Its advice", c.Recommendation)
	return s
}

func rules(r decision.Rules) Section {
	s := Section{Key: "rules", Title: "What the rule checks said"}
	s.say("Result", join(": ", r.Action, strings.Join(r.Reasons, "; ")))
	s.say("Due", r.DueDate)
	if r.InvoiceAmount != "" {
		s.say("Invoiced", join(", at a rate of ", join(" ", r.InvoiceAmount.String(), r.Currency), r.Rate.String()))
	}
	for _, f := range r.Findings {
		s.say("Check", join(": ", strings.ReplaceAll(f.Control, "_", " "), join(", ", f.Outcome, f.Reason)))
	}
	return s
}

func limits(l decision.Limits) Section {
	s := Section{Key: "limits", Title: "The limits it worked within"}
	s.say("Largest payment", l.MaxPerPayment.String())
	s.say("Weekly budget", l.WeeklyBudget.String())
	s.say("Largest price rise", percent(l.MaxPriceIncrease))
	s.say("Rate tolerance", percent(l.RateTolerance))
	s.say("Oldest rate, in days", l.MaxRateAgeDays.String())
	for _, name := range slices.Sorted(maps.Keys(l.Other)) {
		s.say("Limit", join(": ", strings.ReplaceAll(name, "_", " "), l.Other[name]))
	}
	return s
}

func answers(d *decision.Decision) Section {
	s := Section{Key: "answers", Title: "The owner's answer"}
	for _, a := range d.Answers() {
		verdict := cmp.Or(map[string]string{"APPROVE": "Approved", "REJECT": "Rejected"}[a.Verdict], "Answered “"+a.Verdict+"”")
		s.say("Answer", join(", ", join(" by ", verdict, a.By), Claimed(a.Entry.Record().At)))
		s.say("Note", a.Note)
	}
	if r, _ := d.Rules(); len(s.Lines) == 0 && r.Action == "ASK" {
		s.say("", "None is shown. An answer to an earlier check of this invoice would not be part of this decision.")
	}
	return s
}

var states = map[string]string{
	"SUBMITTED": "sent", "COMPLETE": "complete", "RECORDED": "complete and booked", "FAILED": "failed", "BLOCKED": "blocked",
}

func payments(d *decision.Decision) Section {
	s := Section{Key: "payment", Title: "The payment"}
	r, _ := d.Rules()
	var before decision.Payment
	for _, p := range d.Payments() {
		s.say("State", join(", ", cmp.Or(states[p.Status], "“"+p.Status+"”"), usdc(p.Amount), Claimed(p.Entry.Record().At)))
		if p.Amount != before.Amount && r.Amount != "" && p.Amount != "" && p.Amount != r.Amount && !p.Amount.Equal(r.Amount) {
			s.say("Note", fmt.Sprintf("The payment is for %.200v, but the rules checked %.200v.", p.Amount, r.Amount))
		}
		if p.Supplier != before.Supplier && p.Supplier != r.Supplier {
			s.say("Supplier", p.Supplier)
		}
		if p.Payee != before.Payee {
			s.say("To wallet", p.Payee)
		}
		if p.TxHash != before.TxHash {
			s.say("Transaction", p.TxHash)
		}
		if p.Reason != before.Reason {
			s.say("Reason", p.Reason)
		}
		before = p
	}
	return s
}

func work(session decision.Session, id string) Section {
	s := Section{Key: "session", Title: "The session"}
	s.say("Id", id)
	s.say("Model", session.Model)
	for _, wake := range session.Wakes {
		s.say("Woken by", wake)
	}
	s.say("Its summary", session.Summary)
	for _, alarm := range session.Alarms {
		s.say("Alarm", alarm)
	}
	if session.Unfinished {
		s.say("Note", "The session did not finish.")
	}
	s.say("Error", session.Error)
	return s
}

func tools(calls []decision.ToolCall) Section {
	s := Section{Key: "tools", Title: "What the agent read"}
	for i, call := range calls {
		name := cmp.Or(call.Tool, "(unnamed)")
		if call.Failed {
			name += ", which failed"
		}
		s.say(fmt.Sprint("Tool ", i+1), name)
		if call.Args != "{}" && call.Args != "null" {
			s.quote("Asked", call.Args)
		}
		s.say("Refused", call.Refused)
		s.quote("Saw", call.Saw)
		s.say("Transaction", call.Tx)
	}
	return s
}

func usdc(a decision.Amount) string {
	if _, ok := a.Rat(); !ok {
		return a.String()
	}
	return a.String() + " USDC"
}

func percent(fraction decision.Amount) string {
	value, ok := fraction.Rat()
	if !ok {
		return fraction.String()
	}
	digits, _ := value.Mul(value, big.NewRat(100, 1)).FloatPrec()
	return value.FloatString(digits) + "%"
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
