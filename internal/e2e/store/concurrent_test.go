package store_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

// Four pools race to create the journal and then to write, while some writers fail or give up.
func TestWritersNeverFork(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		var mu sync.Mutex
		var acknowledged []chain.Record
		var writers errgroup.Group
		for range 4 {
			db := p.Connect(t)
			open := sync.OnceValues(func() (*store.Store, error) { return store.Open(t.Context(), db, p.Dialect, p.name) })
			for range 6 {
				writers.Go(func() error {
					s, err := open()
					for i := 0; i < 20 && err == nil; i++ {
						var records []chain.Record
						records, err = mixedWrite(t.Context(), s, i)
						mu.Lock()
						acknowledged = append(acknowledged, records...)
						mu.Unlock()
					}
					return err
				})
			}
		}
		if err := writers.Wait(); err != nil {
			t.Fatal(err)
		}
		all := intact(t, p.open(t))
		for _, r := range acknowledged {
			equal(t, "an acknowledged hash", all[r.Number-1].Hash, r.Hash)
		}
		counts := map[string]int{}
		for _, r := range all {
			counts[r.Body]++
		}
		equal(t, "plain, keyed and refused entries", []int{counts[`"plain"`], counts[`"keyed"`], counts[`"refused"`]}, []int{24 * 4 * 2, 4, 0})
	})
}

func mixedWrite(ctx context.Context, s *store.Store, i int) ([]chain.Record, error) {
	switch i % 5 {
	case 0:
		return s.Append(ctx, note("plain"), note("plain"))
	case 1:
		return s.Write(ctx, fmt.Sprint(i), adding(note("keyed")))
	case 2:
		if _, err := s.Append(ctx, note("refused"), chain.Draft{}); !errors.As(err, new(*chain.FormatError)) {
			return nil, fmt.Errorf("a draft without a kind gave %w", err)
		}
		return nil, nil
	case 3:
		_, err := s.Head(ctx)
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, rand.N(2*time.Millisecond))
	defer cancel()
	records, err := s.Write(ctx, fmt.Sprint(rand.Uint64()), adding(note("hasty")))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return records, err
}

func TestCancelStopsAWaitingWriter(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		holder, waiter := must(store.Open(t.Context(), db, p.Dialect, p.name)), p.open(t)
		tx := must(db.Begin())
		must(holder.In(tx).Append(t.Context(), note(1)))

		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := waiter.Append(ctx, note(2)); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		equal(t, "the size before the commit", must(waiter.Head(t.Context())).Size, uint64(0))
		equal(t, "commit", tx.Commit(), nil)
		equal(t, "the next number", must(waiter.Append(t.Context(), note(3)))[0].Number, uint64(2))
	})
}

func TestFailingWritersDoNotHoldUpACommit(t *testing.T) {
	s := storetest.New(t)
	ctx, stop := context.WithCancel(t.Context())
	var failing sync.WaitGroup
	defer failing.Wait()
	defer stop()
	for range 8 {
		failing.Go(func() {
			for ctx.Err() == nil {
				_, _ = s.Write(ctx, "", func(chain.Batch) error { time.Sleep(time.Millisecond); return errors.New("no") })
			}
		})
	}
	patience, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for range 3 {
		must(s.Append(patience, note(1)))
	}
}

// With a rollback journal a writer shuts readers out, and a new connection would not wait.
func TestReaderWaitsForAWriter(t *testing.T) {
	d := storetest.SQLite(t)
	writer := must(newAgent(t, d).db.Conn(t.Context()))
	defer writer.Close()
	db := d.Connect(t)
	db.SetMaxIdleConns(0)
	s := must(store.OpenReadOnly(t.Context(), db, d.Dialect, ""))
	must(writer.ExecContext(t.Context(), "BEGIN EXCLUSIVE"))
	var release sync.WaitGroup
	defer release.Wait()
	release.Go(func() {
		time.Sleep(30 * time.Millisecond)
		must(writer.ExecContext(t.Context(), "COMMIT"))
	})
	must(s.Head(t.Context()))
}

func TestCancelStopsReadingAndBuilding(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.open(t)
		must(s.Append(t.Context(), drafts(1, 100)...))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen []error
		for _, err := range must(s.Snapshot(ctx)).Entries(ctx, chain.Query{}) {
			seen = append(seen, err)
			cancel()
		}
		if len(seen) != 2 || !errors.Is(seen[1], context.Canceled) {
			t.Fatal(seen)
		}
		ctx, cancel = context.WithCancel(t.Context())
		defer cancel()
		_, err := s.Write(ctx, "", func(b chain.Batch) error {
			must(b.Add(note(1)))
			cancel()
			return nil
		})
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		equal(t, "the next number", must(s.Append(t.Context(), note(3)))[0].Number, uint64(101))
	})
}

func TestEntryAndRowCommitTogether(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		if p.Dialect == store.SQLite {
			p.Source += "?_txlock=immediate&_busy_timeout=60000"
		}
		db := p.Connect(t)
		exec(t, db, "CREATE TABLE invoices (id INTEGER)") // first, so that SQLite stays in rollback mode
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		var writers errgroup.Group
		for i := range 24 {
			writers.Go(func() error {
				_, err := s.Append(t.Context(), note("outside"))
				return err
			})
			writers.Go(func() error {
				tx := must(db.Begin())
				must(tx.Exec("INSERT INTO invoices VALUES ($1)", i))
				if _, err := s.In(tx).Append(t.Context(), note("refused"), chain.Draft{}); err == nil {
					return errors.New("a draft without a kind was taken")
				}
				for range 2 {
					must(s.In(tx).Write(t.Context(), fmt.Sprint(i), adding(note(i), note(i), note(i))))
				}
				if i%2 == 1 {
					return tx.Rollback()
				}
				return tx.Commit()
			})
		}
		equal(t, "error", writers.Wait(), nil)
		var rows int
		equal(t, "error", db.QueryRow("SELECT count(*) FROM invoices").Scan(&rows), nil)
		equal(t, "rows and entries", []int{rows, len(intact(t, s))}, []int{12, 24 + 12*3})
		equal(t, "a key that was rolled back", len(must(s.Write(t.Context(), "1", adding(note(1))))), 1)
	})
}

// SQLite rolls a transaction back when it interrupts a write, and would commit each later statement by itself.
func TestInterruptedTransactionCannotGoOn(t *testing.T) {
	db := storetest.SQLite(t).Connect(t)
	s := must(store.Open(t.Context(), db, store.SQLite, ""))
	tx := must(db.Begin())
	must(tx.Exec(`CREATE TRIGGER slow AFTER UPDATE ON anchorlog_journals BEGIN
		SELECT count(*) FROM (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 1e8) SELECT n FROM r); END`))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := s.In(tx).Append(ctx, note(1))
	wantError(t, err, context.DeadlineExceeded)

	// Each of these may be refused.
	_, _ = tx.Exec("DROP TRIGGER slow")
	_, _ = s.In(tx).Append(t.Context(), note(2))
	_ = tx.Rollback()
	equal(t, "entries after the rollback", len(intact(t, s)), 0)
}

func TestStaleTransactionCannotFork(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		tx, want := must(db.Begin()), "locked"
		if p.Dialect == store.Postgres {
			must(tx.Exec("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
			want = "40001"
		}
		must(tx.Exec("SELECT * FROM anchorlog_journals"))
		must(s.Append(t.Context(), note(1)))
		if _, err := s.In(tx).Append(t.Context(), note(2)); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatal(err)
		}
		equal(t, "rollback", tx.Rollback(), nil)
		equal(t, "size", len(intact(t, s)), 1)
	})
}

func TestCommitsAreSynchronousWhateverTheDefault(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		d := storetest.SQLite(t)
		d.Open(t, "")
		d.Source += "?_synchronous=OFF"
		db := d.Connect(t)
		db.SetMaxOpenConns(1)
		s := must(store.Open(t.Context(), db, d.Dialect, ""))
		tx := must(db.Begin())
		if _, err := s.In(tx).Append(t.Context(), note(1)); !errors.Is(err, store.ErrUnsupported) {
			t.Fatal(err)
		}
		equal(t, "rollback", tx.Rollback(), nil)
		must(s.Append(t.Context(), note(1)))
		var level int
		equal(t, "error", db.QueryRow("PRAGMA synchronous").Scan(&level), nil)
		equal(t, "level", level, 3)
	})
	t.Run("postgres", func(t *testing.T) {
		d := storetest.Postgres(t)
		d.Source += "&synchronous_commit=off&default_transaction_isolation=serializable"
		db := d.Connect(t)
		s := must(store.Open(t.Context(), db, d.Dialect, ""))
		exec(t, db, "ALTER TABLE anchorlog_entries ADD CHECK (current_setting('synchronous_commit') = 'on')")
		must(s.Append(t.Context(), note(1)))
		tx := must(db.Begin())
		must(s.In(tx).Append(t.Context(), note(2)))
		equal(t, "commit", tx.Commit(), nil)
	})
}
