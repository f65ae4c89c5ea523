package checkpoint_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

// payments counts how often an action really ran.
type payments struct{ atomic.Int32 }

func (p *payments) pay(context.Context) (string, error) {
	p.Add(1)
	return "receipt", nil
}

func TestTheGateRunsOnlyWhatTheLedgerAllows(t *testing.T) {
	w, ctx, journal := newWorld(t, sharedChain), t.Context(), storetest.New(t)
	gate := checkpoint.NewGate(w.executor, journal)
	var bank payments
	run := func(c checkpoint.Checkpoint, id string, want error, total int32) {
		t.Helper()
		result, err := gate.Run(ctx, c, id, bank.pay)
		if is(t, err, want); bank.Load() != total || (err == nil) != (result == "receipt") {
			t.Fatalf("result %q after %d payments, want %d", result, bank.Load(), total)
		}
	}
	first := w.commit("one", "a", "b", "c")
	second := w.commit("two", "d")
	run(checkpoint.Checkpoint{}, "a", checkpoint.ErrNotDeclared, 0)
	run(second, "a", checkpoint.ErrNotDeclared, 0)
	run(newWorld(t, sharedChain).commit("elsewhere", "a"), "a", checkpoint.ErrStale, 0)
	run(first, "a", nil, 1)
	run(first, "a", nil, 1)

	is(t, w.guardian.Pause(ctx), nil)
	run(first, "b", checkpoint.ErrPaused, 1)
	run(first, "a", nil, 1) // nothing runs, so its result can be told
	w.recover(ledger.Recovery{Sequence: 1})
	run(second, "d", checkpoint.ErrStale, 1)
	run(first, "b", nil, 2)

	w.head = first
	run(w.commit("again", "a"), "a", nil, 2)
	run(second, "d", checkpoint.ErrStale, 2)
	renamed := draft("state", "a")
	renamed.Actions[0].Name = "refund"
	is(t, w.try(renamed), nil)
	run(w.head, "a", checkpoint.ErrNotDeclared, 2)

	is(t, w.owner.SetExecutors(ctx, w.owner.Address()), nil)
	run(first, "c", checkpoint.ErrNotExecutor, 2)

	// Refusals leave no record, and the record is a journal like any other.
	var download bytes.Buffer
	is(t, chain.Write(ctx, &download, chain.Address{1}, must(journal.Snapshot(ctx)), time.Now()), nil)
	if file := must(chain.Read(ctx, &download)); file.Size() != 4 || file.Broken() != nil {
		t.Errorf("the journal has %d entries: %v", file.Size(), file.Broken())
	}
}

// flaky loses one write that adds an entry: before it is stored, or after, when only the answer is lost.
type flaky struct {
	checkpoint.Store
	failAt, writes int
	stored         bool
}

var errCrash = errors.New("crash")

func (f *flaky) Write(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
	failing := false
	records, err := f.Store.Write(ctx, key, func(b chain.Batch) error {
		err := build(b)
		if err == nil {
			f.writes++
			if failing = f.writes == f.failAt; failing && !f.stored {
				return errCrash
			}
		}
		return err
	})
	if failing {
		return nil, errCrash
	}
	return records, err
}

func TestACrashAtAnyPointNeverRunsAnActionTwice(t *testing.T) {
	w := newWorld(t, sharedChain)
	c := w.commit("state", "a")
	for name, test := range map[string]struct {
		journal flaky
		after   error
		total   int32
	}{
		"before the start is stored":   {flaky{failAt: 1}, nil, 1},
		"after the start is stored":    {flaky{failAt: 1, stored: true}, checkpoint.ErrInDoubt, 0},
		"before the outcome is stored": {flaky{failAt: 2}, checkpoint.ErrInDoubt, 1},
		"after the outcome is stored":  {flaky{failAt: 2, stored: true}, nil, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var bank payments
			database := storetest.SQLite(t)
			test.journal.Store = database.Open(t, "")
			_, err := checkpoint.NewGate(w.executor, &test.journal).Run(t.Context(), c, "a", bank.pay)
			is(t, err, errCrash)

			restarted := checkpoint.NewGate(w.executor, database.Open(t, ""))
			doubts := must(restarted.InDoubt(t.Context()))
			_, err = restarted.Run(t.Context(), c, "a", bank.pay)
			if is(t, err, test.after); bank.Load() != test.total || (len(doubts) == 1) != (test.after != nil) {
				t.Errorf("%d payments, and in doubt: %v", bank.Load(), doubts)
			}
		})
	}
}

func TestADoubtLastsUntilItIsSettled(t *testing.T) {
	w, ctx := newWorld(t, sharedChain), t.Context()
	c := w.commit("state", "a", "b")
	gate := checkpoint.NewGate(w.executor, storetest.New(t))
	var bank payments
	for _, id := range []string{"a", "b"} {
		_, err := gate.Run(ctx, c, id, func(context.Context) (string, error) { return "", errCrash })
		is(t, err, errCrash)
		is(t, err, checkpoint.ErrInDoubt)
	}
	if got := must(gate.InDoubt(ctx)); !slices.Equal(got, c.Manifest().Actions) {
		t.Errorf("in doubt: %v", got)
	}
	is(t, gate.MarkDone(ctx, "a", "found"), nil)
	is(t, gate.MarkNotDone(ctx, "b", "the bank has nothing"), nil)
	if gate.MarkNotDone(ctx, "a", "") == nil || gate.MarkDone(ctx, "never started", "") == nil {
		t.Error("an action that is not in doubt was marked")
	}
	results := []string{must(gate.Run(ctx, c, "a", bank.pay)), must(gate.Run(ctx, c, "b", bank.pay)), must(gate.Run(ctx, c, "b", bank.pay))}
	if !slices.Equal(results, []string{"found", "receipt", "receipt"}) || bank.Load() != 1 || len(must(gate.InDoubt(ctx))) != 0 {
		t.Errorf("results %v after %d payments", results, bank.Load())
	}
}

func TestARunningActionCannotBeMarkedNotDone(t *testing.T) {
	w := newWorld(t, sharedChain)
	c, gate := w.commit("state", "a"), checkpoint.NewGate(w.executor, storetest.New(t))
	var bank payments
	_, err := gate.Run(t.Context(), c, "a", func(ctx context.Context) (string, error) {
		if gate.MarkNotDone(ctx, "a", "the bank has nothing yet") == nil {
			t.Error("it was marked")
		}
		_, err := gate.Run(ctx, c, "a", bank.pay)
		is(t, err, checkpoint.ErrInDoubt)
		return bank.pay(ctx)
	})
	if is(t, err, nil); bank.Load() != 1 {
		t.Errorf("%d payments", bank.Load())
	}
}

func TestAnOutcomeIsRecordedEvenAfterCancelling(t *testing.T) {
	w := newWorld(t, sharedChain)
	c, gate := w.commit("state", "a"), checkpoint.NewGate(w.executor, storetest.New(t))
	ctx, cancel := context.WithCancel(t.Context())
	must(gate.Run(ctx, c, "a", func(context.Context) (string, error) { cancel(); return "receipt", nil }))
	if doubts := must(gate.InDoubt(t.Context())); len(doubts) > 0 {
		t.Errorf("in doubt: %v", doubts)
	}
}

func TestAGateRefusesAJournalThatHasForgotten(t *testing.T) {
	w, journal := newWorld(t, sharedChain), storetest.New(t)
	var bank payments
	must(checkpoint.NewGate(w.executor, journal).Run(t.Context(), w.commit("one", "a"), "a", bank.pay))
	d := draft("two", "a", "b")
	d.Journal = new(must(journal.Head(t.Context())))
	is(t, w.try(d), nil)
	_, err := checkpoint.NewGate(w.executor, storetest.New(t)).Run(t.Context(), w.head, "a", bank.pay)
	expect(t, err, "unverified journal-too-short")
	must(checkpoint.NewGate(w.executor, journal).Run(t.Context(), w.head, "b", bank.pay))
	_, err = checkpoint.NewVerifier(w.owner, w.storage).Verify(t.Context(), checkpoint.Options{Journal: must(journal.Snapshot(t.Context()))})
	if expect(t, err, "verified"); bank.Load() != 2 {
		t.Errorf("%d payments", bank.Load())
	}
}

// switchable is a database whose content is replaced under a running agent.
type switchable struct{ checkpoint.Store }

func TestAGateRefusesAJournalThatHasForgottenAndGrownAgain(t *testing.T) {
	w, ctx, journal, other := newWorld(t, sharedChain), t.Context(), storetest.New(t), storetest.New(t)
	grow := func(j chain.Appender, entries int) {
		must(j.Write(ctx, "", func(b chain.Batch) (err error) {
			for i := 0; i < entries && err == nil; i++ {
				_, err = b.Add(chain.Draft{Kind: "RUN", Body: i})
			}
			return err
		}))
	}
	commit := func(actions ...string) checkpoint.Checkpoint {
		d := draft("state", actions...)
		d.Journal = new(must(journal.Head(ctx)))
		is(t, w.try(d), nil)
		return w.head
	}
	var bank payments
	database := &switchable{journal}
	gate := checkpoint.NewGate(w.executor, database)
	grow(journal, 1)
	first := commit("a", "b")
	must(gate.Run(ctx, first, "a", bank.pay))
	grow(journal, 100)
	second := commit("a", "c", "d")
	must(gate.Run(ctx, second, "c", bank.pay))
	must(gate.Run(ctx, first, "b", bank.pay))
	must(gate.Run(ctx, second, "d", bank.pay))

	grow(other, 200)
	database.Store = other
	for _, gate := range []*checkpoint.Gate{gate, checkpoint.NewGate(w.executor, other)} {
		_, err := gate.Run(ctx, second, "a", bank.pay)
		expect(t, err, "mismatch journal-differs")
	}
	if bank.Load() != 4 {
		t.Errorf("%d payments for 4 actions", bank.Load())
	}
}

// slowToRead lets something happen while a gate reads its journal.
type slowToRead struct {
	checkpoint.Store
	meanwhile func()
}

func (s slowToRead) Snapshot(ctx context.Context) (chain.Journal, error) {
	s.meanwhile()
	return s.Store.Snapshot(ctx)
}

func TestATransactionCannotHoldAGatesRecord(t *testing.T) {
	if _, ok := any(new(store.Tx)).(checkpoint.Store); ok {
		t.Error("a gate would take a transaction, whose rollback lets an action run twice")
	}
}

func TestAPauseWhileTheGateReadsItsJournal(t *testing.T) {
	w, ctx, journal := newWorld(t, sharedChain), t.Context(), storetest.New(t)
	var bank payments
	must(checkpoint.NewGate(w.executor, journal).Run(ctx, w.commit("one", "a"), "a", bank.pay))
	d := draft("two", "b")
	d.Journal = new(must(journal.Head(ctx)))
	is(t, w.try(d), nil)
	gate := checkpoint.NewGate(w.executor, slowToRead{journal, func() { is(t, w.guardian.Pause(ctx), nil) }})
	_, err := gate.Run(ctx, w.head, "b", bank.pay)
	if is(t, err, checkpoint.ErrPaused); bank.Load() != 1 {
		t.Errorf("%d payments", bank.Load())
	}
}

func TestRacingAgentsRunAnActionOnce(t *testing.T) {
	w := newWorld(t, sharedChain)
	c := w.commit("state", "a")
	for name, open := range map[string]func(testing.TB) storetest.Database{"SQLite": storetest.SQLite, "PostgreSQL": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			database := open(t)
			var bank payments
			var gates []*checkpoint.Gate
			for range 8 {
				gates = append(gates, checkpoint.NewGate(w.executor, database.Open(t, "")))
			}
			var agents sync.WaitGroup
			for _, gate := range gates {
				agents.Go(func() {
					if _, err := gate.Run(t.Context(), c, "a", bank.pay); err != nil && !errors.Is(err, checkpoint.ErrInDoubt) {
						t.Error(err)
					}
				})
			}
			if agents.Wait(); bank.Load() != 1 {
				t.Errorf("%d payments", bank.Load())
			}
		})
	}
}
