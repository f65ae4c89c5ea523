// Package store_test runs one suite against chain/store on SQLite and on PostgreSQL.
package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/merkle"
)

func TestMain(m *testing.M) {
	if os.Getenv(writerEnv) != "" {
		runWriter()
	}
	goleak.VerifyTestMain(m)
}

// A place is one journal in a database.
type place struct {
	storetest.Database
	name string
}

func (p place) open(t testing.TB) *store.Store { return p.Open(t, p.name) }

func (p place) table() string {
	if p.Dialect == store.SQLite && p.name == "" {
		return "entries"
	}
	return "anchorlog_entries"
}

// everywhere runs the test on each of the three layouts.
func everywhere(t *testing.T, test func(*testing.T, place)) {
	t.Run("sqlite", func(t *testing.T) { test(t, place{storetest.SQLite(t), ""}) })
	t.Run("sqlite-named", func(t *testing.T) { test(t, place{storetest.SQLite(t), "it's \"named\" ?"}) })
	t.Run("postgres", func(t *testing.T) { test(t, place{storetest.Postgres(t), ""}) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exec(t testing.TB, db *sql.DB, text string, args ...any) {
	t.Helper()
	if _, err := db.Exec(text, args...); err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func note(body any) chain.Draft { return chain.Draft{Kind: "NOTE", Body: body} }

func adding(drafts ...chain.Draft) func(chain.Batch) error {
	return func(b chain.Batch) error {
		for _, draft := range drafts {
			if _, err := b.Add(draft); err != nil {
				return err
			}
		}
		return nil
	}
}

// drafts returns a seeded mix of kinds, runs, invoices and sessions, at times that jump back and forth.
func drafts(seed uint64, count int) []chain.Draft {
	random := rand.New(rand.NewPCG(seed, 0))
	list := make([]chain.Draft, count)
	for i := range list {
		d := chain.Draft{
			Kind: []string{"SESSION", "RUN", "DECISION", "AGENT"}[random.IntN(4)],
			At:   time.Unix(1_790_000_000+random.Int64N(1e6), 0).UTC(),
			Body: map[string]any{"id": fmt.Sprint("s", random.IntN(9)), "text": "Añejo 🚀 \x00 \u2028 'q' \\", "n": i},
		}
		if random.IntN(2) == 0 {
			d.Run = new(random.Int64N(9) - 1)
		}
		if random.IntN(2) == 0 {
			d.Invoice = new([]string{"", "1", "01", "INV-é", "inv-é"}[random.IntN(5)])
		}
		list[i] = d
	}
	return list
}

func collect(t testing.TB, j chain.Journal, q chain.Query) []chain.Record {
	t.Helper()
	var records []chain.Record
	for record, err := range j.Entries(context.Background(), q) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

// intact returns a store's records, having checked their chain and the stored tree against them.
func intact(t testing.TB, s *store.Store) []chain.Record {
	t.Helper()
	ctx := context.Background()
	snapshot := must(s.Snapshot(ctx))
	records := collect(t, snapshot, chain.Query{})
	var previous merkle.Hash
	var tree merkle.Tree
	for i, r := range records {
		if r.Number != uint64(i+1) || r.Previous != previous || must(r.Sum(previous)) != r.Hash {
			t.Fatalf("the chain breaks at entry %d: %+v", i+1, r)
		}
		previous = r.Hash
		tree.Append(merkle.LeafHash(r.Hash[:]))
	}
	equal(t, "size", snapshot.Size(), tree.Size())
	for level := 0; tree.Size()>>level > 0; level++ {
		for index := range tree.Size() >> level {
			if must(snapshot.Tree(ctx)(level, index)) != must(tree.Subtree(level, index)) {
				t.Fatalf("of %d entries, subtree %d at level %d is wrong", tree.Size(), index, level)
			}
		}
		if _, err := snapshot.Tree(ctx)(level, tree.Size()>>level); err == nil {
			t.Fatalf("level %d has a subtree past its end", level)
		}
	}
	return records
}

// checkLookups compares indexed queries with a filter over all the records.
func checkLookups(t testing.TB, j chain.Journal, all []chain.Record) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(len(all)), 1))
	for mask := range 64 {
		var q chain.Query
		if mask&1 != 0 {
			q.Kind = []string{"SESSION", "SESSION", "RUN", "session"}[random.IntN(4)]
		}
		if mask&2 != 0 {
			q.Invoice = new([]string{"", "1", "INV-é", "a\x00", "\xff"}[random.IntN(5)])
		}
		if mask&4 != 0 {
			q.Run = new(random.Int64N(3) - 1)
		}
		if mask&8 != 0 {
			q.Session = new(fmt.Sprint("s", random.IntN(10)))
		}
		if mask&16 != 0 {
			q.From = random.Uint64N(uint64(len(all) + 2))
		}
		if mask&32 != 0 {
			q.To = random.Uint64N(uint64(len(all) + 9))
		}
		var want []chain.Record
		for _, r := range all {
			if q.Match(r) {
				want = append(want, r)
			}
		}
		equal(t, fmt.Sprintf("query %d", mask), summaries(collect(t, j, q)), summaries(want))
	}
}

func summaries(records []chain.Record) string {
	var text []byte
	for _, r := range records {
		text = fmt.Appendf(text, "%d %x %x\n", r.Number, r.Previous[:4], r.Hash[:4])
	}
	return string(text)
}
