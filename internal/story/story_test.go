package story_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/story"
)

type object = map[string]any

// tell returns the story of a decision with that choice, made after those entries and anchored after that wait.
func tell(t *testing.T, choice object, wait time.Duration, before ...chain.Draft) story.Story {
	t.Helper()
	id := decision.ID{Session: "s", Invoice: "A-1"}
	s := new(sample.Journal)
	choice["session"] = id.Session
	var listed []string
	for _, d := range append(before, chain.Draft{Kind: "SESSION", Body: object{"id": id.Session}}, chain.Draft{Kind: "AGENT", Body: choice}) {
		d.Invoice = &id.Invoice
		listed = append(listed, s.Add(d).Hash.String())
	}
	s.Add(chain.Draft{Kind: "MANIFEST", Invoice: &id.Invoice, Body: object{"session": id.Session, "entries": listed}})
	s.Anchor(s.Size())
	s.Anchors[0].Time = sample.Start.Add(wait)
	j, err := s.Verifier().Open(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	index, err := decision.ReadIndex(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	d, err := index.Get(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return story.OfDecision(d)
}

func text(s story.Story) string {
	out := s.Headline + "\n"
	for _, section := range s.Sections {
		for _, line := range section.Lines {
			out += fmt.Sprintf("%s/%s: %s\n", section.Key, line.Label, line.Text)
		}
	}
	return out
}

func payment(status, amount string) chain.Draft {
	return chain.Draft{Kind: "PAYMENT", Body: object{"session": "s", "status": status, "amount": amount}}
}

func TestOnlyAPaymentStateSaysPaid(t *testing.T) {
	for states, want := range map[string]string{
		"":                   "No payment is shown.",
		"SUBMITTED":          "The payment was sent, but is not shown as complete.",
		"SUBMITTED FAILED":   "The payment failed.",
		"COMPLETE FAILED":    "The payment failed.",
		"BLOCKED":            "The payment was blocked.",
		"QUEUED":             "The payment's last state is “QUEUED”.",
		"FAILED COMPLETE":    "Its journal says that 12.50 USDC was paid.",
		"SUBMITTED RECORDED": "Its journal says that 12.50 USDC was paid.",
	} {
		var drafts []chain.Draft
		for status := range strings.FieldsSeq(states) {
			drafts = append(drafts, payment(status, "12.50"))
		}
		if got := tell(t, object{"choice": "PAY_NOW"}, 0, drafts...).Headline; got != "The agent chose to pay A-1 at once. "+want {
			t.Errorf("%s: %s", states, got)
		}
	}
}

func TestAPlainAgentsStoryHasNoInvoiceOrPayment(t *testing.T) {
	got := text(tell(t, object{"choice": "roll back", "reason": "Errors rose."}, time.Minute))
	const want = `On A-1, the agent chose “roll back”.
choice/Subject: A-1
choice/Choice: roll back
choice/Reason: Errors rose.
when/Decided: 2026-11-02 08:00:00 UTC, by the agent's own clock
when/Anchored: 2026-11-02 08:01:00 UTC, by anchor 1, which covers the first 3 entries
session/Id: s
entries/Entry 1: SESSION, anchored 2026-11-02 08:01:00 UTC (anchor 1)
entries/Entry 2: AGENT, anchored 2026-11-02 08:01:00 UTC (anchor 1)
entries/Entry 3: MANIFEST, anchored 2026-11-02 08:01:00 UTC (anchor 1)
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNotes(t *testing.T) {
	check := chain.Draft{Kind: "DECISION", Body: object{"amount": "100", "action": "ASK"}}
	for _, c := range []struct {
		story      story.Story
		has, lacks string
	}{
		{tell(t, object{}, 0, check, payment("COMPLETE", "101.2")), "The payment is for 101.2, but the rules checked 100.", "days after"},
		{tell(t, object{}, 0, check, payment("COMPLETE", "100.00")), "answers/: None is shown.", "but the rules checked"},
		{tell(t, object{}, 90*24*time.Hour), "anchored 90 days after the time that it states", "clock was wrong"},
		{tell(t, object{}, -2*time.Hour), "clock was wrong", "days after"},
		{tell(t, object{"choice": "SCHEDULE", "pay_on": "2026-12-01"}, 0), "The agent chose to pay A-1 on 2026-12-01.\n", "paid"},
		{tell(t, object{"choice": "HOLD"}, 0, payment("COMPLETE", "5")), "chose to hold A-1. Its journal says that 5 USDC was paid.", "None"},
	} {
		if got := text(c.story); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, got)
		}
	}
}

func TestAHugeAmountIsNotRepeatedForEachPayment(t *testing.T) {
	drafts := []chain.Draft{{Kind: "DECISION", Body: object{"fingerprint": "f", "amount": strings.Repeat("9", 100_000)}}}
	for i := range 100 {
		drafts = append(drafts, payment("SUBMITTED", fmt.Sprint(i)))
	}
	told := text(tell(t, object{"fingerprint": "f"}, 0, drafts...))
	if notes := strings.Count(told, "but the rules checked 999"); notes != 100 || len(told) > 200_000 {
		t.Errorf("%d notes in %d bytes", notes, len(told))
	}
}
