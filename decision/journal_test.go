package decision_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestProve(t *testing.T) {
	for _, c := range []struct {
		name, script, want string
		entries            int
	}{
		{"a later state that is not anchored", edit("manifest", "manifest |"), "verified", 9},
		{"a second agent that is not anchored", honest + " | agent", "verified", 10},
		{"no manifest", "session agent", "verified", 2},
		{"nothing of it anchored", edit("check", "check |"), "unverified not-anchored", 0},
		{"its manifest not anchored", edit("agent", "agent |"), "unverified not-anchored", 0},
		{"two anchored agents, and a manifest that is not", "session agent agent/PAY_NOW/HOLD | early-manifest", "mismatch second-entry", 0},
		{"an anchored body with two choices, and a manifest that is not", `session agent/"choice"/"choice":"HOLD","choice" | early-manifest`, "malformed body-repeats-key", 0},
		{"its session not anchored", "agent | session early-manifest", "unverified not-anchored", 0},
		{"only its payments", "submitted complete session", "malformed no-such-decision", 0},
		{"another invoice", "session agent/INVOICE/I-2", "malformed no-such-decision", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, _ := write(c.script)
			p, err := decision.Prove(t.Context(), open(t, s), ours)
			expect(t, err, c.want)
			if len(p.Proofs) != c.entries {
				t.Errorf("the proof has %d entries, want %d", len(p.Proofs), c.entries)
			}
		})
	}
}

func TestProveFromAnOlderCopy(t *testing.T) {
	s, _ := write(edit("manifest", "manifest |") + ` session/"s"/"t" agent/"s"/"t" note |`)
	s.Records = s.Records[:12]
	s.Rehash()
	j := open(t, s)
	p, err := decision.Prove(t.Context(), j, ours)
	must(t, err)
	_, err = decision.Check(t.Context(), s.Verifier(), p)
	must(t, err)
	_, err = decision.Prove(t.Context(), j, decision.ID{Session: "t", Invoice: "I-1"})
	if expect(t, err, "unverified not-anchored"); !strings.Contains(err.Error(), "newer copy") {
		t.Errorf("%q does not say what to do", err)
	}
}

func TestACopyCutShortHidesNoSecondChoice(t *testing.T) {
	s, _ := write(honest + " | agent/PAY_NOW/HOLD |")
	s.Records = s.Records[:10]
	s.Rehash()
	_, err := decision.ReadIndex(t.Context(), open(t, s))
	expect(t, err, "unverified older-copy")
}

func TestEntriesWithNoSessionAreNoDecision(t *testing.T) {
	s, entries := write(`session/"id":"s",/ agent/,"session":"s"/ early-manifest/,"session":"s"/`)
	j := open(t, s)
	_, err := decision.Prove(t.Context(), j, decision.ID{Invoice: "I-1"})
	expect(t, err, "malformed no-such-decision")
	_, err = decision.Find(t.Context(), j, "I-1")
	expect(t, err, "malformed no-such-decision")
	p := bundle(t, s, entries)
	p.Session = ""
	_, err = decision.Check(t.Context(), s.Verifier(), p)
	expect(t, err, "mismatch foreign-entry")
}

func TestFind(t *testing.T) {
	s, _ := write(honest + ` agent/INVOICE/I-2 | agent/"s"/"t"`)
	ids, err := decision.Find(t.Context(), open(t, s), "I-1")
	must(t, err)
	if want := []decision.ID{ours, {Session: "t", Invoice: "I-1"}}; !slices.Equal(ids, want) {
		t.Errorf("got %v, want %v", ids, want)
	}
}

func TestFindTx(t *testing.T) {
	sent := `session/"tool":"open"/"tool":"open","tx":"` + paidTx + `"`
	for _, c := range []struct{ name, script, hash, want string }{
		{"a decision", honest, paidTx, "[{s I-1}] 0 verified"},
		{"upper case with no 0x", honest, strings.ToUpper(paidTx[2:]), "[{s I-1}] 0 verified"},
		{"upper case in the journal", "complete/ab/AB session agent", paidTx, "[{s I-1}] 0 verified"},
		{"a decision before its session", "complete complete " + sent + " agent", paidTx, "[{s I-1}] 0 verified"},
		{"two invoices", honest + " complete/INVOICE/I-2 agent/INVOICE/I-2", paidTx, "[{s I-1} {s I-2}] 0 verified"},
		{"a state that is not anchored", "submitted session agent early-manifest | complete", paidTx, "[] 0 unverified not-anchored"},
		{"a tool call", "run " + sent, paidTx, "[] 2 verified"},
		{"funds moved", `run session/"model"/"funds_moved":[{"tx":"` + paidTx + `"}],"model"`, paidTx, "[] 2 verified"},
		{"a payment of no decision", "complete complete session | complete", paidTx, "[] 2 verified"},
		{"only read of", "session/morning/" + paidTx + " recorded/RECORDED/" + paidTx, paidTx, "[] 0 malformed no-such-tx"},
		{"no hash", honest, paidTx[:20], "[] 0 malformed bad-tx-hash"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, _ := write(c.script)
			ids, entry, err := decision.FindTx(t.Context(), open(t, s), c.hash)
			if got := fmt.Sprint(ids, entry, " "+outcome(err)); got != c.want {
				t.Errorf("got %s (%v), want %s", got, err, c.want)
			}
		})
	}
}

func TestFindTxReadsAnInvoiceOnce(t *testing.T) {
	s, _ := write(strings.Repeat("complete ", 50))
	source := &counted{Journal: s}
	j, err := s.Verifier().Open(t.Context(), source)
	must(t, err)
	if _, entry, err := decision.FindTx(t.Context(), j, paidTx); err != nil || entry != 50 || source.records > 100 {
		t.Errorf("found entry %d by reading %d records: %v", entry, source.records, err)
	}
}

func TestTheDownloadsOwnDecisionsAreIgnored(t *testing.T) {
	forged, p := honestProof(t)
	s, _ := write("policy run check")
	download := bytes.Replace(s.Download(), []byte(`"decisions": []`), fmt.Appendf(nil, `"decisions": [%s]`, file(t, p)), 1)
	if !bytes.Contains(download, []byte(forged.Anchors[1].Root.String())) {
		t.Fatal("the forged decision is not in the download")
	}
	report, err := s.Verifier().Audit(t.Context(), bytes.NewReader(download))
	must(t, err)
	if results := index(t, report.Journal).Results(); len(results) != 0 {
		t.Errorf("got %v", results)
	}
}

// counted counts the records that are read from a journal. It can fail after a few, or hide one.
type counted struct {
	*sample.Journal
	records int
	fail    error
	hide    uint64
}

func (c *counted) Entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		for r, err := range c.Journal.Entries(ctx, q) {
			if c.records++; c.records > 5 && c.fail != nil {
				err = c.fail
			}
			if r.Number != c.hide && !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func TestOneProofReadsLittle(t *testing.T) {
	s, _ := write("policy")
	for i := range 5000 {
		s.Add(chain.Draft{Kind: "RUN", Run: new(int64(i + 2)), Body: map[string]string{"policy": "p"}})
	}
	rest, _ := write("run check session agent")
	s.Records = append(s.Records, rest.Records...)
	s.Rehash()
	s.Anchor(s.Size())
	source := &counted{Journal: s}
	j, err := s.Verifier().Open(t.Context(), source)
	must(t, err)
	p, err := decision.Prove(t.Context(), j, ours)
	must(t, err)
	if len(p.Proofs) != 5 || p.Proofs[0].Number != 1 || source.records != 5 {
		t.Errorf("read %d records for a proof of %d", source.records, len(p.Proofs))
	}
}

func TestAJournalThatFailsGivesNoVerdicts(t *testing.T) {
	s := sample.New(1, 3000, 5)
	for _, failure := range []error{errors.New("disk gone"), context.Canceled} {
		j, err := s.Verifier().Open(t.Context(), &counted{Journal: s, fail: failure})
		must(t, err)
		if x, err := decision.ReadIndex(t.Context(), j); x != nil || !errors.Is(err, failure) || !errors.Is(err, proof.Unverified) {
			t.Errorf("ReadIndex: %v", err)
		}
		if _, err := decision.Prove(t.Context(), j, decision.ID{Session: "s", Invoice: "INV-00001"}); !errors.Is(err, failure) {
			t.Errorf("Prove: %v", err)
		}
	}
}

func TestTheIndexNoticesAHiddenEntry(t *testing.T) {
	s, _ := write(honest + " agent/PAY_NOW/HOLD")
	j, err := s.Verifier().Open(t.Context(), &counted{Journal: s, hide: s.Size()})
	must(t, err)
	_, err = decision.ReadIndex(t.Context(), j)
	expect(t, err, "unverified bad-journal")

	s, _ = write(honest)
	source := &counted{Journal: s}
	j, err = s.Verifier().Open(t.Context(), source)
	must(t, err)
	x := index(t, j)
	source.hide = s.Size() // the last payment state
	_, err = x.Get(t.Context(), ours)
	expect(t, err, "unverified bad-journal")
}

func TestTheIndexNoticesASessionThatLookUpsMiss(t *testing.T) {
	for before, want := range map[string]string{
		`"id":"x"`: "body-repeats-key", `"id":null`: "body-repeats-key", `"id":"s"`: "body-repeats-key", `"n":NaN`: "bad-body",
	} {
		s, _ := write(honest + ` session/"id"/` + before + `,"id"`)
		_, err := index(t, open(t, s)).Get(t.Context(), ours)
		expect(t, err, "malformed "+want)
	}
}

// A report repeats the message for each decision that shares the entry.
func TestAFaultQuotesLittleOfARepeatedKey(t *testing.T) {
	key := `"` + strings.Repeat("k", 10_000) + `":0,`
	s, _ := write(`session/"model"/` + key + key + `"model" agent`)
	_, err := index(t, open(t, s)).Get(t.Context(), ours)
	if expect(t, err, "malformed body-repeats-key"); len(err.Error()) > 300 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
}

// A report repeats the invoice for each decision, and anyone can add such an entry after the last anchor.
func TestOneEntryStandsForFewDecisions(t *testing.T) {
	var sessions strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&sessions, `"session":"%d",`, i)
	}
	s, _ := write(honest + ` agent/"choice"/` + sessions.String() + `"choice"`)
	x := index(t, open(t, s))
	if n := len(x.Results()); n > 10 {
		t.Errorf("%d decisions", n)
	}
	_, err := x.Get(t.Context(), ours) // the last session that the entry names
	expect(t, err, "malformed body-repeats-key")
}

func TestTheIndexKnowsOnlyItsDecisions(t *testing.T) {
	s, _ := write(honest + " agent/PAY_NOW/HOLD")
	x := index(t, open(t, s))
	x.Results()[0].Err = nil
	_, err := x.Get(t.Context(), ours)
	expect(t, err, "mismatch second-entry")
	for _, x := range []*decision.Index{x, {}} {
		_, err = x.Get(t.Context(), decision.ID{Session: "t", Invoice: "I-1"})
		expect(t, err, "malformed no-such-decision")
	}
}

func TestCancel(t *testing.T) {
	s := sample.New(1, 3000, 5)
	j := open(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var first decision.Proof
	var outcomes []string
	for p, err := range decision.ProveAll(ctx, j) {
		if outcomes = append(outcomes, outcome(err)); err == nil {
			first = p
		}
		cancel()
	}
	if want := []string{"verified", "unverified cancelled"}; !slices.Equal(outcomes, want) {
		t.Errorf("ProveAll gave %v, want %v", outcomes, want)
	}
	_, err := decision.ReadIndex(ctx, j)
	expect(t, err, "unverified cancelled")
	_, err = decision.Prove(ctx, j, decision.ID{Session: first.Session, Invoice: first.Invoice})
	expect(t, err, "unverified cancelled")
	_, _, err = decision.FindTx(ctx, j, paidTx)
	expect(t, err, "unverified cancelled")
	_, err = decision.Check(ctx, s.Verifier(), first)
	expect(t, err, "unverified cancelled")
	for _, err := range decision.ProveAll(t.Context(), j) {
		must(t, err)
		break // TestMain finds any goroutine that this leaves
	}
}

// agree requires the one pass and the look-ups to give the same for each decision, and each proof to
// check as the journal did. It returns how many are verified.
func agree(t testing.TB, s *sample.Journal) (verified int) {
	j := open(t, s)
	x := index(t, j)
	results := x.Results()
	n := 0
	for p, proveErr := range decision.ProveAll(t.Context(), j) {
		r := results[n]
		n++
		d, err := x.Get(t.Context(), r.ID)
		expect(t, err, outcome(r.Err))
		one, err := decision.Prove(t.Context(), j, r.ID)
		expect(t, err, outcome(proveErr))
		if p.Session != r.Session || p.Invoice != r.Invoice || !cmp.Equal(one.Proofs, p.Proofs) {
			t.Fatalf("ProveAll and Prove differ on %v", r.ID)
		}
		if proveErr != nil {
			expect(t, proveErr, outcome(r.Err))
			continue
		}
		checked, err := decision.Check(t.Context(), s.Verifier(), p)
		if expect(t, err, outcome(r.Err)); err == nil {
			verified++
			if d.Summary() != r.Summary || checked.Summary() != r.Summary || !reflect.DeepEqual(d.Entries(), checked.Entries()) {
				t.Errorf("summaries or entries differ:\n%v\n%v\n%v", r.Summary, d.Summary(), checked.Summary())
			}
		}
	}
	if n != len(results) {
		t.Errorf("%d proofs for %d decisions", n, len(results))
	}
	return verified
}

func TestEveryWayAgreesOnASampleJournal(t *testing.T) {
	s := sample.New(7, 700, 9)
	manifests := 0
	for _, err := range s.Entries(t.Context(), chain.Query{Kind: "MANIFEST"}) {
		must(t, err)
		manifests++
	}
	if verified := agree(t, s); verified != manifests || verified < 20 {
		t.Errorf("%d of %d decisions are verified", verified, manifests)
	}
}

func TestEveryWayAgreesOnAnyJournal(t *testing.T) {
	var words []string
	for _, c := range cases {
		words = append(words, strings.Fields(c.script)...)
	}
	slices.Sort(words)
	word := rapid.SampledFrom(slices.Compact(words))
	rapid.Check(t, func(r *rapid.T) {
		script := strings.Fields(honest)
		for range rapid.IntRange(0, 5).Draw(r, "changes") {
			at := rapid.IntRange(0, len(script)-1).Draw(r, "at")
			script = slices.Replace(script, at, at+rapid.IntRange(0, 1).Draw(r, "replace"), word.Draw(r, "word"))
		}
		script = slices.Insert(script, rapid.IntRange(1, len(script)).Draw(r, "anchor"), "|")
		s, _ := write(strings.Join(script, " "))
		if agree(t, s); t.Failed() {
			r.Fatal(script)
		}
	})
}
