package store_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
)

// The transaction is cancelled once its last writer has left, which is not why that writer failed.
func TestWriterHearsOfItsOwnDeadline(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.open(t)
		must(s.Append(t.Context(), note(1)))
		for patience, built := 10*time.Millisecond, false; !built; patience *= 2 {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			_, err := s.Write(ctx, "", func(b chain.Batch) error {
				built = true
				for {
					for _, err := range b.Entries(t.Context(), chain.Query{}) {
						if err != nil {
							return err
						}
					}
				}
			})
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
		}
	})
}

// overdue is a context in the moment between its deadline and the firing of its timer.
type overdue struct{ context.Context }

func (overdue) Deadline() (time.Time, bool) { return time.Now(), true }

// A dial gives its socket the context's deadline, and the socket may be the first to notice.
func TestDeadlineWhileConnecting(t *testing.T) {
	config := must(pgx.ParseConfig("postgres://127.0.0.1/erp"))
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return nil, os.ErrDeadlineExceeded }
	db := stdlib.OpenDB(*config)
	defer db.Close()
	_, err := store.Open(overdue{t.Context()}, db, store.Postgres, "")
	wantError(t, err, context.DeadlineExceeded)
}

// Wherever a deadline falls, the call names it, and the next caller is not harmed.
func TestDeadlineAtAnyMoment(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		if p.Dialect == store.SQLite {
			p.Source += "?_txlock=immediate&_busy_timeout=60000"
		}
		db := p.Connect(t)
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		must(s.Append(t.Context(), drafts(1, 100)...))
		keys := 0
		calls := map[string]func(context.Context) error{
			"open": func(ctx context.Context) error {
				_, err := store.Open(ctx, db, p.Dialect, p.name)
				return err
			},
			"head": func(ctx context.Context) error {
				_, err := s.Head(ctx)
				return err
			},
			"read": func(ctx context.Context) error {
				for _, err := range must(s.Snapshot(t.Context())).Entries(ctx, chain.Query{To: 30}) {
					if err != nil {
						return err
					}
				}
				return nil
			},
			"write": func(ctx context.Context) error {
				keys++
				_, err := s.Write(ctx, fmt.Sprint(keys), adding(note(1)))
				return err
			},
			"write in a transaction": func(ctx context.Context) error {
				keys++
				tx := must(db.Begin())
				defer tx.Rollback() //nolint:errcheck // the write may have rolled back already
				_, err := s.In(tx).Write(ctx, fmt.Sprint(keys), adding(note(1)))
				return err
			},
		}
		for name, call := range calls {
			for patience, done := 5*time.Microsecond, false; !done; patience += patience / 4 {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				err := call(ctx)
				if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Fatalf("%s, after %v: %v", name, patience, err)
				}
				done = err == nil
				if _, err := s.Append(t.Context(), note(2)); err != nil {
					t.Fatalf("the append that followed %s: %v", name, err)
				}
			}
		}
		intact(t, s)
	})
}
