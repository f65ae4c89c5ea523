package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/merkle"
)

func TestWhatIsAppendedIsReadBack(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		writers := []*store.Store{p.open(t), p.open(t)}
		must(p.Open(t, "neighbour").Append(t.Context(), drafts(99, 70)...))
		equal(t, "empty head", must(writers[0].Head(t.Context())), new(merkle.Stream).Head())
		var want []chain.Record
		// The sizes stop just before, on and just after the edges of tiles in two tiers.
		for i, size := range []int{0, 1, 31, 32, 33, 64, 100, 1023, 1024, 1025, 2100} {
			want = append(want, must(writers[i/2%2].Append(t.Context(), drafts(uint64(i), size-len(want))...))...)
			equal(t, "records", summaries(intact(t, writers[i%2])), summaries(want))
		}
		equal(t, "records", intact(t, p.open(t))[:200], want[:200])
		checkLookups(t, must(writers[0].Snapshot(t.Context())), want)
		equal(t, "the neighbour's size", len(intact(t, p.Open(t, "neighbour"))), 70)
	})
}

func TestThreeTiersOfTiles(t *testing.T) {
	s := storetest.New(t)
	for _, count := range []int{32*1024 - 1, 1, 1057} {
		must(s.Append(t.Context(), slices.Repeat([]chain.Draft{note(0)}, count)...))
	}
	intact(t, s)
}

func TestSnapshotStaysAsItWas(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		db.SetMaxOpenConns(1) // so the loop below would hang if reading held a connection
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		want := must(s.Append(t.Context(), drafts(1, 50)...))
		head, snapshot := must(s.Head(t.Context())), must(s.Snapshot(t.Context()))
		for _, err := range snapshot.Entries(t.Context(), chain.Query{}) {
			equal(t, "error", err, nil)
			must(s.Append(t.Context(), drafts(2, 25)...))
		}
		checkLookups(t, snapshot, want)
		equal(t, "head", must(snapshot.Tree(t.Context()).Head(snapshot.Size())), head)
	})
}

func TestBatchIsAtomic(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.open(t)
		if _, err := s.Append(t.Context(), note(1), note(math.NaN())); err == nil || !strings.Contains(err.Error(), "draft 2") {
			t.Fatalf("a body with no JSON form gave %v", err)
		}
		refusal := errors.New("changed my mind")
		var kept chain.Batch
		_, err := s.Write(t.Context(), "key", func(b chain.Batch) error {
			kept = b
			must(b.Add(note(1)))
			return refusal
		})
		if !errors.Is(err, refusal) {
			t.Fatal(err)
		}
		if _, err := kept.Add(note(2)); err == nil {
			t.Fatal("a batch took an entry after its write")
		}
		func() {
			defer func() { equal(t, "panic", recover(), "in build") }()
			must(s.Write(t.Context(), "key", func(b chain.Batch) error { must(b.Add(note(1))); panic("in build") }))
		}()
		want := must(s.Write(t.Context(), "key", adding(note(3))))
		equal(t, "records", intact(t, s), want)
	})
}

// A large batch is inserted while it is built, so taking it back is the database's work.
func TestLargeBatchThatFailsLeavesTheOthers(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		bad := append(drafts(1, 400), chain.Draft{})
		var writers sync.WaitGroup
		for i := range 12 {
			writers.Go(func() {
				_, err := s.Append(t.Context(), [][]chain.Draft{bad[:3], bad, bad[:300]}[i%3]...)
				if (err != nil) != (i%3 == 1) {
					t.Errorf("writer %d: %v", i, err)
				}
			})
		}
		writers.Wait()
		tx := must(db.Begin())
		must(s.In(tx).Append(t.Context(), bad[:200]...))
		if _, err := s.In(tx).Append(t.Context(), bad...); err == nil {
			t.Fatal("a draft without a kind was taken")
		}
		equal(t, "commit", tx.Commit(), nil)
		equal(t, "size", len(intact(t, s)), 4*303+200)
	})
}

func TestBatchReadsItsOwnEntries(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.open(t)
		all := must(s.Append(t.Context(), drafts(1, 70)...))
		must(s.Write(t.Context(), "", func(b chain.Batch) error {
			for _, draft := range drafts(2, 256) {
				all = append(all, must(b.Add(draft)))
			}
			checkLookups(t, batchJournal{Batch: b}, all)
			return nil
		}))
	})
}

type batchJournal struct {
	chain.Batch
	treeless
}

type treeless struct{ chain.Journal }

func TestCallerCannotChangeARowAfterItIsHashed(t *testing.T) {
	s := storetest.New(t)
	must(s.Write(t.Context(), "", func(b chain.Batch) error {
		draft := chain.Draft{Kind: "NOTE", Run: new(int64(1)), Invoice: new("A")}
		record := must(b.Add(draft))
		*draft.Run, *draft.Invoice, *record.Run, *record.Invoice = 2, "B", 3, "C"
		return nil
	}))
	equal(t, "invoice", *intact(t, s)[0].Invoice, "A")
}

func TestKeyReturnsTheFirstResult(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		never := func(chain.Batch) error { return errors.New("build was called") }
		s := p.open(t)
		must(s.Append(t.Context(), note(0)))
		first := must(s.Write(t.Context(), "order 7", adding(drafts(1, 40)...)))
		must(s.Write(t.Context(), "nothing", adding()))
		must(s.Append(t.Context(), note(1)))

		equal(t, "retry", must(p.open(t).Write(t.Context(), "order 7", never)), first)
		equal(t, "retry of an empty write", len(must(s.Write(t.Context(), "nothing", never))), 0)
		equal(t, "size", len(intact(t, s)), 42)
		equal(t, "the key in another journal", len(must(p.Open(t, "other").Write(t.Context(), "order 7", adding(note(1))))), 1)
	})
}

func TestLimits(t *testing.T) {
	// Text that PostgreSQL cannot compress, so that the whole of it goes into the index.
	var label string
	for i := 0; len(label) < 1024; i++ {
		label += merkle.LeafHash([]byte{byte(i)}).String()
	}
	nested := func(depth int) any {
		var value any = 0
		for range depth {
			value = []any{value}
		}
		return value
	}
	small := drafts(1, 1)[0]
	small.Body = ""
	room := chain.MaxEntrySize - len(must(must(small.Seal(merkle.Hash{})).Text(merkle.Hash{})))
	sized := func(size int) chain.Draft { d := small; d.Body = strings.Repeat("x", size); return d }

	everywhere(t, func(t *testing.T, p place) {
		s := p.open(t)
		for what, draft := range map[string]chain.Draft{
			"a long kind": {Kind: label + "x"}, "a long invoice": {Kind: "K", Invoice: new(label + "x")},
			"no kind": {}, "a NUL": {Kind: "K", Invoice: new("a\x00")}, "bad UTF-8": {Kind: "\xff"},
			"a deep body": note(nested(257)), "a large entry": sized(room + 1), "a body of bad UTF-8": note("\xff"),
		} {
			if _, err := s.Append(t.Context(), draft); !errors.As(err, new(*chain.FormatError)) {
				t.Errorf("%s gave %v", what, err)
			}
		}
		if _, err := s.Write(t.Context(), label+"x", adding(note(1))); !errors.As(err, new(*chain.FormatError)) {
			t.Errorf("a long key gave %v", err)
		}
		if _, err := store.Open(t.Context(), p.Connect(t), p.Dialect, label+"x"); !errors.As(err, new(*chain.FormatError)) {
			t.Errorf("a long name gave %v", err)
		}
		must(p.Open(t, label).Append(t.Context(), note(1)))
		want := must(s.Write(t.Context(), label, adding(sized(room), note(nested(256)),
			chain.Draft{Kind: label, Invoice: &label, Run: new(int64(math.MinInt64))},
			chain.Draft{Kind: "SESSION", Body: map[string]any{"id": label + label + label + "\x00"}})))
		equal(t, "records", summaries(intact(t, s)), summaries(want))
	})
}

func TestDatabaseRefusesChanges(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s, db := p.open(t), p.Connect(t)
		want := must(s.Write(t.Context(), "key", adding(drafts(1, 40)...)))
		statements := []string{
			"UPDATE %s SET body = '1' WHERE id = 1", "DELETE FROM %s WHERE id = 40", "DELETE FROM %s",
			"DELETE FROM anchorlog_tiles -- %s", "UPDATE anchorlog_keys SET size = 0 -- %s",
		}
		if p.Dialect == store.SQLite {
			statements = append(statements, "INSERT OR REPLACE INTO %[1]s SELECT * FROM %[1]s WHERE id = 1")
		} else {
			statements = append(statements, "TRUNCATE %s")
		}
		for _, statement := range statements {
			if _, err := db.Exec(fmt.Sprintf(statement, p.table())); err == nil || !strings.Contains(err.Error(), "append-only") {
				t.Errorf("%s: %v", statement, err)
			}
		}
		equal(t, "records", intact(t, s), want)
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("SESSION", "INV-1", int64(1), []byte(`{"id":"s\u0000", "n":1.50}`))
	f.Add("1e3", "0x10", int64(math.MinInt64), []byte(`"\ufffe"`))
	f.Add("K", "a\x00", int64(0), []byte(`{"a":1,"a":2}`))
	s := storetest.New(f)
	f.Fuzz(func(t *testing.T, kind, invoice string, run int64, body []byte) {
		before := must(s.Head(t.Context()))
		want, err := s.Append(t.Context(), chain.Draft{Kind: kind, Invoice: &invoice, Run: &run, Body: json.RawMessage(body)})
		if err != nil {
			if !errors.As(err, new(*chain.FormatError)) || must(s.Head(t.Context())) != before {
				t.Fatalf("refused with %v", err)
			}
			return
		}
		q := chain.Query{From: before.Size + 1, Kind: kind, Invoice: &invoice, Run: &run}
		if id, ok := want[0].SessionID(); ok {
			q.Session = &id
		}
		equal(t, "record", collect(t, must(s.Snapshot(t.Context())), q), want)
	})
}

// The output of json.Marshal is easily passed as it is.
func TestBytesAreNotStoredAsBase64(t *testing.T) {
	s := storetest.New(t)
	for _, count := range []int{0, 200} {
		if _, err := s.Append(t.Context(), append(drafts(1, count), note([]byte("{}")))...); !errors.As(err, new(*chain.FormatError)) {
			t.Errorf("after %d drafts: %v", count, err)
		}
	}
	equal(t, "entries", len(intact(t, s)), 0)
}
