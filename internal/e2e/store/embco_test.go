package store_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/merkle"
)

// An agent writes to embco's table and knows nothing of ours.
type agent struct{ db *sql.DB }

func newAgent(t *testing.T, d storetest.Database) agent {
	db := d.Connect(t)
	exec(t, db, `PRAGMA user_version = 1;
		CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, run INTEGER, invoice TEXT,
			at TEXT NOT NULL, body TEXT NOT NULL, entry_hash TEXT NOT NULL)`)
	return agent{db}
}

// append skips some ids before its first entry and before every thirteenth.
func (a agent) append(t *testing.T, drafts []chain.Draft) {
	var id int64
	var previous merkle.Hash
	var text string
	if err := a.db.QueryRow("SELECT id, entry_hash FROM entries ORDER BY id DESC").Scan(&id, &text); err == nil {
		equal(t, "error", previous.UnmarshalText([]byte(text)), nil)
	}
	tx := must(a.db.Begin())
	for i, draft := range drafts {
		var explicit *int64
		if id++; i%13 == 0 {
			id += 3
			explicit = &id
		}
		e := must(draft.Seal(previous))
		must(tx.Exec("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", explicit, e.Kind, e.Run, e.Invoice, e.At, e.Body, e.Hash.String()))
		previous = e.Hash
	}
	equal(t, "commit", tx.Commit(), nil)
}

func TestReadingEmbcosDatabaseWritesNothing(t *testing.T) {
	d := storetest.SQLite(t)
	newAgent(t, d).append(t, drafts(1, 1100))
	before := must(os.ReadFile(d.Source))

	s := must(store.OpenReadOnly(t.Context(), d.Connect(t), store.SQLite, ""))
	all := intact(t, s)
	equal(t, "size", len(all), 1100)
	checkLookups(t, must(s.Snapshot(t.Context())), all)
	if _, err := s.Append(t.Context(), note(1)); !errors.Is(err, store.ErrReadOnly) {
		t.Error(err)
	}
	if string(must(os.ReadFile(d.Source))) != string(before) || len(must(os.ReadDir(filepath.Dir(d.Source)))) != 1 {
		t.Fatal("reading changed the files")
	}
}

func TestEmbcosAgentKeepsAppending(t *testing.T) {
	d := storetest.SQLite(t)
	a := newAgent(t, d)
	a.append(t, drafts(1, 40))
	s, size := d.Open(t, ""), 40
	for i, count := range []int{1, 22, 1, 1, 30, 1000, 2, 5, 40, 70} {
		if i%2 == 0 {
			must(s.Append(t.Context(), drafts(uint64(i), count)...))
		} else {
			a.append(t, drafts(uint64(i), count))
		}
		size += count
		all := intact(t, s)
		equal(t, "size", len(all), size)
		checkLookups(t, must(s.Snapshot(t.Context())), all)
	}
	var version int
	var mode string
	equal(t, "error", a.db.QueryRow("SELECT * FROM pragma_user_version, pragma_journal_mode").Scan(&version, &mode), nil)
	equal(t, "the agent's settings", []any{version, mode}, []any{1, "delete"})
}
