package checkpoint

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatALyingLedgerSays(t *testing.T) {
	// rehash makes the rest of a forged checkpoint 3 agree with it.
	rehash := func(change func(*Commitment)) func(*fakeLedger) {
		return func(l *fakeLedger) {
			c := &l.commitments[2]
			change(c)
			c.Hash = c.sum(l.status.Workflow)
			l.events[2] = Event{c.Submission, c.Sequence, c.Hash, c.Submitter}
			l.moveHead(3)
		}
	}
	for name, test := range map[string]struct {
		lie  func(*fakeLedger)
		want string
	}{
		"locator":        {rehash(func(c *Commitment) { c.Locator = "memory:1" }), "mismatch locator-changed"},
		"time":           {func(l *fakeLedger) { l.commitments[2].Time = l.commitments[2].Time.Add(1e9) }, "mismatch checkpoint-changed"},
		"chain":          {func(l *fakeLedger) { l.status.Workflow.ChainID++ }, "mismatch checkpoint-changed"},
		"parent hash":    {rehash(func(c *Commitment) { c.Parent[0]++ }), "mismatch broken-lineage"},
		"another parent": {rehash(func(c *Commitment) { c.ParentSequence = 1 }), "mismatch broken-lineage"},
		"its own parent": {rehash(func(c *Commitment) { c.ParentSequence = 3 }), "mismatch broken-lineage"},
		"a second root":  {rehash(func(c *Commitment) { c.ParentSequence, c.Parent = 0, [32]byte{} }), "mismatch broken-lineage"},
		"head":           {func(l *fakeLedger) { l.status.HeadHash[0]++ }, "mismatch wrong-head"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture().commit("one", "two", "three")
			test.lie(f.ledger)
			expectBoth(t, f.verifier(), test.want)
			_, err := List(t.Context(), f.ledger, 3, 3)
			expect(t, err, test.want)
		})
	}
	f := newFixture().commit("one")
	f.ledger.events[0].Locator += "x"
	_, err := f.verifier().Verify(t.Context(), Options{})
	expect(t, err, "mismatch event-differs")
}

func (f *fixture) grow(n int) *fakeLedger {
	for range n {
		must(f.ledger.Submit(context.Background(), Submission{Parent: f.ledger.status.HeadHash, Locator: "x"}))
	}
	return f.ledger
}

func TestRanges(t *testing.T) {
	_, err := List(t.Context(), newFixture().ledger, 0, 0)
	expect(t, err, "unverified no-checkpoints")
	_, err = newFixture().verifier().Restore(t.Context(), 0)
	expect(t, err, "unverified no-checkpoints")

	l := newFixture().grow(maxRange + 1)
	for _, test := range []struct {
		from, to uint64
		want     string
	}{
		{0, 0, "malformed too-many-checkpoints"},
		{5, 4, "malformed bad-sequences"},
		{maxRange + 2, 0, "unverified no-such-checkpoint"},
		{2, 0, "verified"},
	} {
		l.reads = 0
		_, err := List(t.Context(), l, test.from, test.to)
		if expect(t, err, test.want); l.reads > maxRange/batchSize+1 {
			t.Errorf("%d reads", l.reads)
		}
	}
	l.status.Count, l.reads = 1<<60, 0
	_, err = List(t.Context(), l, 0, 0)
	if expect(t, err, "malformed too-many-checkpoints"); l.reads > 0 {
		t.Error("it was read before it was refused")
	}
	_, err = List(t.Context(), l, 1<<59, 1<<59+5)
	expect(t, err, "unverified bad-ledger-answer")
}

func TestAbandonedMeansOffTheHeadsLineage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		f := newFixture()
		l := f.grow(1)
		for range rapid.IntRange(0, 5).Draw(rt, "recoveries") {
			f.grow(rapid.IntRange(0, 4).Draw(rt, "checkpoints"))
			l.moveHead(rapid.Uint64Range(1, l.status.Count).Draw(rt, "target"))
		}
		var lineage []uint64
		for s := l.status.Head; s > 0; s = l.commitments[s-1].ParentSequence {
			lineage = append(lineage, s)
		}
		from := rapid.Uint64Range(1, l.status.Count).Draw(rt, "from")
		to := rapid.Uint64Range(from, l.status.Count).Draw(rt, "to")
		for _, r := range must(List(t.Context(), l, from, to)).Results {
			if r.Abandoned == slices.Contains(lineage, r.Commitment.Sequence) {
				rt.Fatalf("checkpoint %d: abandoned is %v, and the lineage is %v", r.Commitment.Sequence, r.Abandoned, lineage)
			}
			err := NewGate(l, nil).permit(t.Context(), Checkpoint{r.Commitment, Manifest{Workflow: l.status.Workflow}})
			if r.Abandoned != (err != nil) {
				rt.Fatalf("checkpoint %d: abandoned is %v, and the gate says %v", r.Commitment.Sequence, r.Abandoned, err)
			}
		}
	})
}

func TestOnAnotherLedgerOnlyLineageIsChecked(t *testing.T) {
	for _, first := range []uint64{0, 1} {
		f := newFixture()
		f.ledger.status.First, f.ledger.status.Profile = first, ""
		l := f.grow(3)
		l.commitments[1].StateHash[0]++ // under our formula, a mismatch
		expectBoth(t, f.verifier(), "unverified unknown-profile")
		l.commitments[1].Parent[0]++
		_, err := f.verifier().Verify(t.Context(), Options{})
		expect(t, err, "mismatch broken-lineage")
		_, err = f.try(draft("state"))
		expect(t, err, "unverified unknown-profile")
	}
}
