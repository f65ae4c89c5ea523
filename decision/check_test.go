package decision_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

// edit returns the honest script with one word replaced.
func edit(word, with string) string {
	words := strings.Fields(honest)
	words[slices.Index(words, word)] = with
	return strings.Join(words, " ")
}

func nested(depth int) string {
	return `session/"model"/"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `,"model"`
}

// Every entry of these journals is anchored. Each case gives the verdict on the lone proof, and on the
// decision with the whole journal at hand.
var cases = []struct{ name, script, lone, whole string }{
	{"honest", honest, "verified", "verified"},
	{"no later payment state in the proof", edit("recorded", "~recorded"), "verified", "verified"},
	{"a manifest with no summary", edit("manifest", "early-manifest"), "verified", "verified"},
	{"a summary in upper-case hex", edit("manifest", "manifest/41c3b1/41C3B1"), "verified", "verified"},
	{"no rules and no payment", "session agent early-manifest", "verified", "verified"},
	{"no fingerprint", `session agent/"fingerprint":"f",/ early-manifest`, "verified", "verified"},
	{"the amount of the payment, with no rule check", `complete session agent manifest/125.50/125.5/"supplier_hex"/"x"`, "verified", "verified"},
	{"a payment of another amount", edit("complete", "complete/125.5/126.1"), "verified", "verified"},
	{"the last transaction that is set", edit("complete", "complete recorded/RECORDED/COMPLETE"), "verified", "verified"},
	{"keys of other types", edit("session", `session/BODY/{"id":"s","trace":7,"wakes":{"a":1},"model":[]}`), "verified", "verified"},
	{"entries of other decisions between", edit("session", `-~check/"f"/"g" -~answer/INVOICE/I-2 -~complete/"s"/"t" -~session/"s"/"t" -~note session`), "verified", "verified"},
	{"an earlier check with the same mark", edit("check", "-~check/125.50/9 check"), "verified", "verified"},
	{"an answer and a check after the choice", honest + " -~answer -~check", "verified", "verified"},
	{"the same policy before and after the run", "-~policy policy -~policy/\"p\"/\"q\" run -~policy -~run check session agent early-manifest", "verified", "verified"},
	{"a run first used after the manifest", "check session agent early-manifest -~run", "verified", "verified"},
	{"a session that names the invoice", edit("session", "session/INVOICE/I-1"), "verified", "verified"},
	{"a bad body in another session", edit("session", `-~complete/"session":"s"/"session":"t","a":1,"a":2 session`), "verified", "verified"},

	{"no manifest", "policy run check session agent", "unverified no-manifest", "unverified no-manifest"},
	{"the manifest left out", edit("manifest", "~manifest"), "unverified no-manifest", "verified"},

	{"no agent", edit("agent", ""), "mismatch no-agent", "mismatch no-agent"},
	{"the agent left out", edit("agent", "~agent"), "mismatch no-agent", "verified"},
	{"two agents", edit("agent", "agent agent/PAY_NOW/HOLD"), "mismatch second-entry", "mismatch second-entry"},
	{"two manifests", edit("manifest", "manifest manifest"), "mismatch second-entry", "mismatch second-entry"},
	{"no session", edit("session", ""), "mismatch no-session", "mismatch no-session"},
	{"two sessions", edit("session", "session session"), "mismatch second-entry", "mismatch second-entry"},
	{"two checks", edit("check", "check check"), "mismatch second-entry", "mismatch missing-entry"},
	{"two runs", edit("run", "run run"), "mismatch second-entry", "mismatch missing-entry"},
	{"two policies", edit("policy", "policy policy"), "mismatch second-entry", "mismatch missing-entry"},

	{"another session", edit("session", `session/"s"/"t"`), "mismatch foreign-entry", "mismatch no-session"},
	{"a session with a number for its id", edit("session", `session/"s"/5`), "mismatch foreign-entry", "mismatch no-session"},
	{"another session's choice", edit("agent", `agent/"s"/"t"`), "mismatch foreign-entry", "mismatch no-agent"},
	{"another invoice's choice", edit("agent", "agent/INVOICE/I-2"), "mismatch foreign-entry", "mismatch no-agent"},
	{"another session's manifest", edit("manifest", `manifest/"s"/"t"`), "mismatch foreign-entry", "unverified no-manifest"},
	{"another invoice's manifest", edit("manifest", "manifest/INVOICE/I-2"), "mismatch foreign-entry", "unverified no-manifest"},
	{"another session's payment", edit("recorded", `recorded/"s"/"t"`), "mismatch foreign-entry", "verified"},
	{"another invoice's payment", edit("recorded", "recorded/INVOICE/I-2"), "mismatch foreign-entry", "verified"},
	{"a payment of no invoice", edit("recorded", "recorded/INVOICE/"), "mismatch foreign-entry", "verified"},
	{"another check", edit("check", `check/"f"/"g"`), "mismatch foreign-entry", "mismatch missing-entry"},
	{"another invoice's check", edit("check", "check/INVOICE/I-2"), "mismatch foreign-entry", "mismatch missing-entry"},
	{"a check after the choice", "session agent check early-manifest", "mismatch foreign-entry", "mismatch missing-entry"},
	{"another check's answer", edit("answer", `answer/"f"/"g"`), "mismatch foreign-entry", "mismatch missing-entry"},
	{"another invoice's answer", edit("answer", "answer/INVOICE/I-2"), "mismatch foreign-entry", "mismatch missing-entry"},
	{"an answer after the choice", edit("agent", "agent answer"), "mismatch foreign-entry", "mismatch missing-entry"},
	{"another run", edit("run", "run/RUN/2"), "mismatch foreign-entry", "mismatch missing-entry"},
	{"a run with no check", "run session agent early-manifest", "mismatch foreign-entry", "mismatch missing-entry"},
	{"no run number on either", "run/RUN/0 check/RUN/0 session agent early-manifest", "mismatch foreign-entry", "mismatch missing-entry"},
	{"another policy", edit("policy", `policy/"p"/"q"`), "mismatch foreign-entry", "mismatch missing-entry"},
	{"a policy after the run", "run policy check session agent early-manifest", "mismatch foreign-entry", "mismatch missing-entry"},
	{"another kind", edit("agent", "agent note"), "mismatch foreign-entry", "mismatch missing-entry"},

	{"a listed answer left out", edit("answer", "~answer"), "mismatch missing-entry", "verified"},
	{"a listed payment left out", edit("submitted", "~submitted"), "mismatch missing-entry", "verified"},
	{"a listed policy left out", edit("policy", "~policy"), "mismatch missing-entry", "verified"},
	{"an unlisted answer", edit("answer", "-answer"), "mismatch unlisted-entry", "mismatch unlisted-entry"},
	{"an unlisted payment before the manifest", edit("submitted", "-submitted"), "mismatch unlisted-entry", "mismatch unlisted-entry"},
	{"a session after the manifest", "agent early-manifest session", "mismatch unlisted-entry", "mismatch unlisted-entry"},
	{"a choice after the manifest", "session early-manifest agent", "mismatch unlisted-entry", "mismatch unlisted-entry"},
	{"a hash listed twice", edit("manifest", "manifest/LIST/LIST,LIST"), "mismatch repeated-entry", "mismatch repeated-entry"},

	{"a summary with another choice", edit("manifest", "manifest/PAY_NOW/HOLD"), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with another reason", edit("manifest", "manifest/647565/6475"), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with another supplier", edit("manifest", "manifest/41c3b1/42c3b1"), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with the start of a long supplier", edit("check", "check/Co/Co"+strings.Repeat("o", 200)), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with another amount", edit("manifest", "manifest/125.50/12.55"), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with a later state", edit("manifest", "manifest/COMPLETE/RECORDED"), "mismatch wrong-summary", "mismatch wrong-summary"},
	{"a summary with no transaction", edit("manifest", "manifest/"+paidTx+"/"), "mismatch wrong-summary", "mismatch wrong-summary"},

	{"a hidden second agent", honest + " ~agent/PAY_NOW/HOLD", "verified", "mismatch second-entry"},
	{"a hidden second session", honest + " ~session", "verified", "mismatch second-entry"},
	{"a hidden second manifest", honest + " ~manifest", "verified", "mismatch second-entry"},
	{"a hidden rejection", edit("answer", "answer -~answer/APPROVE/REJECT"), "verified", "mismatch unlisted-entry"},
	{"more answers than the manifest lists", "answer answer answer -~answer -~answer -~answer -~answer session agent early-manifest", "verified", "mismatch unlisted-entry"},
	{"a hidden payment", edit("submitted", "-~complete submitted"), "verified", "mismatch unlisted-entry"},
	{"a hidden later check", edit("check", "check -~check/ASK/HOLD"), "verified", "mismatch unlisted-entry"},
	{"a hidden policy", edit("policy", "-~policy"), "verified", "mismatch unlisted-entry"},
	{"a hidden agent that names two sessions", honest + ` ~agent/"session"/"session":"t","session"`, "verified", "malformed body-repeats-key"},
	{"a rejection hidden behind NaN", edit("answer", `answer -~answer/APPROVE/REJECT/"owner"/NaN`), "verified", "malformed bad-body"},
	{"an agent hidden behind a lone surrogate", honest + ` ~agent/due/\ud800`, "verified", "malformed bad-body"},
	{"a payment hidden behind deep nesting", honest + ` ~recorded/"125.5"/` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000), "verified", "malformed body-too-deep"},
	{"an unreadable agent that only quotes the session", honest + ` ~agent/"s"/"t"/"due"/[NaN,{"session":"s"}]`, "verified", "verified"},

	{"a repeated choice", edit("agent", `agent/"choice"/"choice":"HOLD","choice"`), "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a repeated key in another spelling", edit("agent", `agent/"choice"/"\u0063hoice":"HOLD","choice"`), "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a repeated key deep in the session", edit("session", `session/"n":1/"n":1,"n":2`), "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a repeated key in the run", edit("run", `run/"policy"/"policy":"q","policy"`), "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a repeated key in a third session", honest + ` session session/"n":1/"n":1,"n":2`, "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a repeated key in an answer, with no manifest", `answer answer/"note"/"note":"","note" session agent`, "malformed body-repeats-key", "malformed body-repeats-key"},
	{"a body with text after it", edit("answer", `answer/}/}{}`), "malformed bad-body", "malformed bad-body"},
	{"a body that is no object", edit("run", `run/BODY/[]`), "malformed bad-body", "malformed bad-body"},
	{"a manifest with no list", edit("manifest", `manifest/"entries"/"list"`), "malformed bad-manifest", "malformed bad-manifest"},
	{"a manifest that lists a number", edit("manifest", `manifest/LIST/LIST,1`), "malformed bad-manifest", "malformed bad-manifest"},
	{"a body nested 256 deep", edit("session", nested(256)), "verified", "verified"},
	{"a body nested 257 deep", edit("session", nested(257)), "malformed body-too-deep", "malformed body-too-deep"},
	{"brackets in a string", edit("session", `session/morning/\"`+strings.Repeat("[", 300)), "verified", "verified"},
}

func TestVerdicts(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s, entries := write(c.script)
			d, err := decision.Check(t.Context(), s.Verifier(), bundle(t, s, entries))
			expect(t, err, c.lone)
			if (d == nil) != (err != nil) {
				t.Errorf("Check returned %v beside %v", d, err)
			}

			j := open(t, s)
			x := index(t, j)
			_, err = x.Get(t.Context(), ours)
			expect(t, err, c.whole)
			results := x.Results()
			result := results[slices.IndexFunc(results, func(r decision.Result) bool { return r.ID == ours })]
			if expect(t, result.Err, c.whole); result.Verdict != proof.VerdictOf(result.Err) {
				t.Errorf("the index gives the verdict %v beside %v", result.Verdict, result.Err)
			}

			p, err := decision.Prove(t.Context(), j, ours)
			if err == nil {
				_, err = decision.Check(t.Context(), s.Verifier(), p)
			} else if p.Proofs != nil {
				t.Error("Prove returned a proof beside its error")
			}
			expect(t, err, c.whole)
		})
	}
}

type downSource struct{ proof.Source }

func (downSource) Tip(context.Context, chain.Address) (proof.Tip, error) {
	return proof.Tip{}, errors.New("connection refused")
}

func TestChangedProofs(t *testing.T) {
	const agent = 7
	other := chain.Address{1}
	for name, c := range map[string]struct {
		change func(*decision.Proof)
		down   bool
		want   string
	}{
		"another order":        {change: func(p *decision.Proof) { slices.Reverse(p.Proofs) }, want: "verified"},
		"another shop":         {change: func(p *decision.Proof) { p.Shop = other }, want: "mismatch wrong-shop"},
		"another inner shop":   {change: func(p *decision.Proof) { p.Proofs[3].Shop = other }, want: "mismatch wrong-shop"},
		"another session":      {change: func(p *decision.Proof) { p.Session = "t" }, want: "mismatch foreign-entry"},
		"another invoice":      {change: func(p *decision.Proof) { p.Invoice = "I-2" }, want: "mismatch foreign-entry"},
		"no entries":           {change: func(p *decision.Proof) { p.Proofs = nil }, want: "mismatch no-agent"},
		"a payment twice":      {change: func(p *decision.Proof) { p.Proofs = append(p.Proofs, p.Proofs[9]) }, want: "mismatch repeated-entry"},
		"a changed choice":     {change: func(p *decision.Proof) { replace(p, agent, "PAY_NOW", "HOLD") }, want: "mismatch wrong-hash"},
		"JSON spoilt":          {change: func(p *decision.Proof) { replace(p, agent, "{", "x") }, want: "mismatch wrong-hash"},
		"the list spoilt":      {change: func(p *decision.Proof) { replace(p, agent+1, `["`, `["x`) }, want: "mismatch wrong-hash"},
		"a repeated key added": {change: func(p *decision.Proof) { replace(p, agent, "{", `{"reason":"",`) }, want: "malformed body-repeats-key"},
		"node down":            {change: func(*decision.Proof) {}, down: true, want: "unverified source-failed"},
		"node down, no manifest": {
			change: func(p *decision.Proof) { p.Proofs = p.Proofs[:agent+1] }, down: true, want: "unverified source-failed",
		},
		"node down, an entry left out": {
			change: func(p *decision.Proof) { p.Proofs = p.Proofs[1:] }, down: true, want: "mismatch missing-entry",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, p := honestProof(t)
			v := s.Verifier()
			if c.down {
				v = proof.NewVerifier(downSource{}, s.Shop)
			}
			c.change(&p)
			given := file(t, p)
			d, err := decision.Check(t.Context(), v, p)
			expect(t, err, c.want)
			if err == nil && !slices.IsSorted(numbers(d)) {
				t.Errorf("entries %v are not in journal order", numbers(d))
			}
			if !slices.Equal(file(t, p), given) {
				t.Error("Check changed the caller's proof")
			}
		})
	}
}

func replace(p *decision.Proof, i int, old, with string) {
	p.Proofs[i].Entry.Body = strings.Replace(p.Proofs[i].Entry.Body, old, with, 1)
}

func TestAnchors(t *testing.T) {
	s, p := honestProof(t)
	check := func(anchors []proof.Anchor, p decision.Proof) error {
		_, err := decision.Check(t.Context(), proof.NewVerifier(proof.FixedSource{s.Shop: anchors}, s.Shop), p)
		return err
	}
	expect(t, check(nil, p), "unverified no-anchors")
	expect(t, check(s.Anchors[:2], p), "unverified beyond-anchors")

	once, entries := write("policy run check answer submitted complete session agent manifest recorded -~note")
	expect(t, check(s.Anchors, bundle(t, once, entries)), "unverified later-anchor")

	// The agent anchors, rewrites its history, and anchors a payment that follows the rewrite.
	rewrite, _ := write(edit("answer", "answer/fine/later") + " -~note")
	p.Proofs[9] = bundle(t, rewrite, []uint64{10}).Proofs[0]
	expect(t, check(append(s.Anchors[:2:2], rewrite.Anchors...), p), "mismatch forked-entries")
}

func TestContent(t *testing.T) {
	s, p := honestProof(t)
	d, err := decision.Check(t.Context(), s.Verifier(), p)
	must(t, err)
	*p.Proofs[7].Entry.Invoice = "changed afterwards"
	rules, hasRules := d.Rules()
	limits, hasLimits := d.Limits()

	got := []any{d.Shop(), d.Summary(), d.Choice(), hasRules, rules, hasLimits, limits, d.Answers(), d.Payments(), d.Session(),
		*d.Choice().Entry.Record().Invoice, d.Manifest().Record().Number, rules.Entry.Anchor().Number}
	want := []any{
		s.Shop,
		decision.Summary{
			ID: ours, Choice: "PAY_NOW", Reason: "due", Supplier: `Añil "&" Co`, Amount: "125.50", Payment: "RECORDED", Tx: paidTx,
			DecidedAt: "2026-11-02T08:00:07Z", AnchoredAt: s.Anchors[1].Time,
		},
		decision.Choice{Action: "PAY_NOW", Reason: "due"},
		true, decision.Rules{
			Action: "ASK", Reasons: []string{"new wallet"}, Supplier: `Añil "&" Co`, Amount: "125.50", InvoiceAmount: "116", Currency: "EUR", Rate: "1.0819",
			Findings: []decision.Finding{{Control: "duplicate", Outcome: "PASS", Reason: "none found"}},
		},
		true, decision.Limits{MaxPerPayment: "5000", MaxPriceIncrease: "0.15", Other: map[string]string{"region": "EU"}},
		[]decision.Answer{{Verdict: "APPROVE", By: "owner", Note: "fine"}},
		[]decision.Payment{
			{Status: "SUBMITTED", Payee: "0xabc", Amount: "125.5", Session: "s"},
			{Status: "COMPLETE", Payee: "0xabc", Amount: "125.5", Session: "s", InvoiceRef: "0x01", TxHash: paidTx},
			{Status: "RECORDED", Amount: "125.5", Session: "s"},
		},
		decision.Session{Model: "m", Wakes: []string{"morning"}, Calls: []decision.ToolCall{
			{Tool: "open", Args: `{"n":1}`, Saw: `{"cut`},
			{Tool: "move", Args: `{}`, Failed: true, Refused: "over budget"},
		}},
		"I-1", uint64(9), uint64(1),
	}
	asWritten := cmp.Comparer(func(a, b decision.Amount) bool { return a == b })
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(proof.Entry{}), asWritten); diff != "" {
		t.Error(diff)
	}
	if states := d.Payments(); states[0].Paid() || !states[1].Paid() || !states[2].Paid() {
		t.Error("only COMPLETE and RECORDED are paid")
	}
	_, err = decision.ReadPayment(d.Manifest())
	expect(t, err, "malformed not-a-payment")
}

func TestContentOfAPlainAgent(t *testing.T) {
	s, _ := write(`session/BODY/{"id":"s","trace":["looked"]} agent/BODY/{"choice":7,"session":"s"} early-manifest`)
	d, err := index(t, open(t, s)).Get(t.Context(), ours)
	must(t, err)
	_, hasRules := d.Rules()
	_, hasLimits := d.Limits()
	if hasRules || hasLimits || d.Answers() != nil || d.Payments() != nil {
		t.Error("found rules, limits, answers or payments in a decision that has none")
	}
	if session := d.Session(); d.Choice().Action != "7" || session.Unfinished || session.Calls[0].Saw != "looked" {
		t.Errorf("got %+v and %+v", d.Choice(), session)
	}
}
