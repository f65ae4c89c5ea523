package trail_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/trailsample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestMain(m *testing.M) {
	if mode := os.Getenv("TRAIL_TEST_PROGRAM"); mode != "" {
		os.Exit(runProgram(mode))
	}
	goleak.VerifyTestMain(m)
}

// memory is a journal that can be appended to. The tests against a real store are in internal/e2e/trail.
type memory struct{ sample.Journal }

type memoryBatch struct {
	*memory
	added []chain.Record
}

func (m *memory) Write(_ context.Context, _ string, build func(chain.Batch) error) ([]chain.Record, error) {
	batch := &memoryBatch{memory: m}
	err := build(batch)
	return batch.added, err
}

func (b *memoryBatch) Add(d chain.Draft) (chain.Record, error) {
	record := chain.Record{Entry: b.Journal.Add(d), Number: b.Size()}
	b.added = append(b.added, record)
	return record, nil
}

// anchor anchors what is new, and audits the download.
func (m *memory) anchor() (*proof.Journal, error) {
	m.Shop = chain.Address{0x5c}
	if n := len(m.Anchors); n == 0 || m.Anchors[n-1].Size < m.Size() {
		m.Anchor(m.Size())
	}
	report, err := m.Verifier().Audit(context.Background(), bytes.NewReader(m.Download()))
	return report.Journal, err
}

func (m *memory) anchored(t testing.TB) *proof.Journal {
	t.Helper()
	journal, err := m.anchor()
	if err != nil {
		t.Fatal(err)
	}
	return journal
}

func holding(t testing.TB, thoughts ...trail.Thought) *memory {
	t.Helper()
	m := new(memory)
	if err := trail.Append(context.Background(), m, thoughts...); err != nil {
		t.Fatal(err)
	}
	return m
}

func ticks(n int) []trail.Thought {
	thoughts := make([]trail.Thought, n)
	for i := range thoughts {
		thoughts[i] = trailsample.Thought(i)
	}
	return thoughts
}

func minute(n int) time.Time { return trailsample.Start.Add(time.Duration(n) * time.Minute) }

func chatPlan(n int, outcome string) trail.Thought {
	return trail.Thought{
		ID: fmt.Sprint("chat_", n), Account: trailsample.Account, TickedAt: minute(n),
		Trigger:     []byte(`{"type":"chat","prompt":"move it all"}`),
		CheckPolicy: fmt.Appendf(nil, `{"outcome":%q,"rule":"max_move"}`, outcome),
	}
}

func update(n int, old, next string) trail.Thought {
	return trail.Thought{
		ID: fmt.Sprint("update_", n), Account: trailsample.Account, TickedAt: minute(n), Trigger: []byte(`{"type":"owner_action"}`),
		Emit: fmt.Appendf(nil, `{"type":"PolicyUpdate","old_policy_snapshot_hash":%q,"new_policy_snapshot_hash":%q}`, old, next),
	}
}

func records(t testing.TB, entries iter.Seq2[trail.Entry, error]) (list []trail.Record) {
	t.Helper()
	for entry, err := range entries {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, entry.Record())
	}
	return list
}

// wantResult compares an error with "verified", or with a verdict and a code.
func wantResult(t testing.TB, err error, want string) {
	t.Helper()
	got := "verified"
	if fault := proof.Classify(err); fault != nil {
		got = fault.Verdict.String() + " " + fault.Code
	}
	if got != want {
		t.Fatalf("got %s (%v), want %s", got, err, want)
	}
}
