package record

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/internal/member"
)

// A Check is the result of holding one subject against the owner's rules.
type Check struct {
	Subject string
	// Limits is the owner's policy. Embco's has max_per_payment, weekly_budget, max_price_increase
	// and rate_tolerance.
	Limits map[string]string
	// Action is what the rules allow. Embco's are PAY, HOLD and ASK.
	Action   string
	Reasons  []string
	Findings []decision.Finding

	// The rest is for an invoice. Amount is in US dollars; one in another currency also has
	// InvoiceAmount, Currency and Rate.
	Supplier                    string
	Amount, InvoiceAmount, Rate decision.Amount
	Currency                    string
	DueDate                     time.Time
}

// A CheckID names a recorded check. The same result under the same limits has the same fingerprint, so an
// answer outlives a repeated check, and never carries over to a changed one. Text that is redacted does not
// count as a change. Keep it until the owner answers.
type CheckID struct{ Subject, Fingerprint string }

// Check writes a rule check at once: a RUN and a DECISION, after a POLICY if the limits have changed.
func (r *Recorder) Check(ctx context.Context, c Check) (CheckID, error) {
	err := errors.Join(required("subject", c.Subject), required("action", c.Action),
		number("amount", c.Amount), number("invoice's amount", c.InvoiceAmount), number("rate", c.Rate))
	if err != nil {
		return CheckID{}, err
	}
	limits := make(map[string]string, len(c.Limits))
	for name, value := range c.Limits {
		limits[name] = r.clean.note(name, value)
	}
	policy, err := digest(limits)
	if err != nil {
		return CheckID{}, err
	}
	body := r.checkBody(c)
	fingerprint, err := digest([]any{c.Subject, policy, body})
	if err != nil {
		return CheckID{}, err
	}
	body["fingerprint"] = fingerprint
	id := CheckID{c.Subject, fingerprint}

	_, err = r.journal.Write(ctx, "", func(batch chain.Batch) error {
		run, previousPolicy, err := r.nextRun(ctx, batch)
		if err != nil {
			return err
		}
		earlier, err := fingerprints(ctx, batch, c.Subject)
		if err != nil {
			return err
		}
		counts := map[string]any{"policy": policy, "unpaid": 1, "new": 0, "changed": 0, "same": 0, "closed": 0}
		switch {
		case len(earlier) == 0:
			counts["new"] = 1
		case earlier[len(earlier)-1] == fingerprint:
			counts["same"] = 1
		default:
			counts["changed"] = 1
		}
		drafts := []chain.Draft{
			{Kind: member.KindPolicy, Run: &run, Body: map[string]any{"policy": policy, "values": limits}},
			{Kind: member.KindRun, Run: &run, Body: counts},
			{Kind: member.KindDecision, Run: &run, Invoice: &c.Subject, Body: body},
		}
		if policy == previousPolicy {
			drafts = drafts[1:]
		}
		for _, draft := range drafts {
			if _, err := batch.Add(draft); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return CheckID{}, fmt.Errorf("record the check: %w", err)
	}
	return id, nil
}

func (r *Recorder) checkBody(c Check) map[string]any {
	reasons := make([]string, len(c.Reasons))
	for i, reason := range c.Reasons {
		reasons[i] = r.clean.note("reason", reason)
	}
	findings := make([][3]string, len(c.Findings))
	for i, f := range c.Findings {
		findings[i] = [3]string{r.clean.note("control", f.Control), r.clean.note("outcome", f.Outcome), r.clean.note("reason", f.Reason)}
	}
	body := map[string]any{
		"action": c.Action, "reasons": reasons, "findings": findings, "amount": string(c.Amount),
		"supplier": cut(r.clean.text("supplier", c.Supplier), summaryRoom), "due_date": dateOrNull(c.DueDate),
	}
	if c.Currency != "" || c.InvoiceAmount != "" || c.Rate != "" {
		body["currency"], body["invoice_amount"], body["rate"] = c.Currency, string(c.InvoiceAmount), string(c.Rate)
	}
	return body
}

func digest(value any) (string, error) {
	text, err := chain.Canonical(value)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text)), nil
}

// nextRun returns an unused run number that follows a used one, and the policy of that one. A journal cannot
// be read backwards, so it gallops from the last number that it gave, and then bisects.
func (r *Recorder) nextRun(ctx context.Context, batch chain.Batch) (run int64, previousPolicy string, err error) {
	used := func(run int64) (found bool) {
		for record, failure := range batch.Entries(ctx, chain.Query{Run: &run}) {
			if err = errors.Join(err, failure); err != nil {
				return false
			}
			found, previousPolicy = true, ""
			if record.Kind == member.KindRun {
				previousPolicy = member.Read(record).Link
				break
			}
		}
		return found
	}
	low := r.lastRun.Load()
	if low > 0 && !used(low) { // that write was rolled back
		low = 0
	}
	step := int64(1)
	for ; step < 1<<52 && used(low+step); step *= 2 {
		low += step
	}
	for step /= 2; step > 0; step /= 2 {
		if used(low + step) {
			low += step
		}
	}
	r.lastRun.Store(low + 1)
	return low + 1, previousPolicy, err
}

// fingerprints returns those of a subject's checks, oldest first.
func fingerprints(ctx context.Context, batch chain.Batch, subject string) ([]string, error) {
	var list []string
	for record, err := range batch.Entries(ctx, chain.Query{Kind: member.KindDecision, Invoice: &subject}) {
		if err != nil {
			return nil, err
		}
		list = append(list, member.Read(record).Link)
	}
	return list, nil
}

// An Answer is the owner's reply to a rule check.
type Answer struct {
	Approve bool
	// By says who answered.
	By   string
	Note string
}

// Answer writes the owner's answer at once. It becomes part of each decision that rests on the check
// and is committed afterwards.
func (r *Recorder) Answer(ctx context.Context, check CheckID, a Answer) error {
	body := map[string]any{
		"fingerprint": check.Fingerprint, "verdict": "REJECT",
		"answered_by": r.clean.note("answered_by", a.By), "note": r.clean.note("note", a.Note),
	}
	if a.Approve {
		body["verdict"] = "APPROVE"
	}
	_, err := r.journal.Write(ctx, "", func(batch chain.Batch) error {
		known, err := fingerprints(ctx, batch, check.Subject)
		if err != nil {
			return err
		}
		if check.Fingerprint == "" || !slices.Contains(known, check.Fingerprint) {
			return fmt.Errorf("%w: the journal has no such check of %q", ErrInvalid, check.Subject)
		}
		_, err = batch.Add(chain.Draft{Kind: member.KindAnswer, Invoice: &check.Subject, Body: body})
		return err
	})
	if err != nil {
		return fmt.Errorf("record the answer: %w", err)
	}
	return nil
}
