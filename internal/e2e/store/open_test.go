package store_test

import (
	"bytes"
	"errors"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/internal/testenv"
)

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestOpenReadOnlyCreatesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		_, err := store.OpenReadOnly(t.Context(), db, p.Dialect, p.name)
		wantError(t, err, store.ErrNotFound)
		if _, err := db.Exec("SELECT * FROM anchorlog_schema"); err == nil {
			t.Fatal("the tables were made")
		}
		p.Open(t, "another")
		_, err = store.OpenReadOnly(t.Context(), db, p.Dialect, p.name)
		wantError(t, err, store.ErrNotFound)
	})
}

func TestNewerSchemaIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		running, db := p.open(t), p.Connect(t)
		exec(t, db, "UPDATE anchorlog_schema SET version = 2")
		_, err := store.Open(t.Context(), db, p.Dialect, p.name)
		wantError(t, err, store.ErrUnsupported)
		_, err = store.OpenReadOnly(t.Context(), db, p.Dialect, p.name)
		wantError(t, err, store.ErrUnsupported)
		_, err = running.Append(t.Context(), note(1))
		wantError(t, err, store.ErrUnsupported)
	})
}

func TestUnsuitableSQLiteDatabases(t *testing.T) {
	for name, setup := range map[string]string{
		"a newer embco":       "PRAGMA user_version = 2; CREATE TABLE entries (id, kind, run, invoice, at, body, entry_hash)",
		"other entries":       "CREATE TABLE entries (id, debit, credit)",
		"no journal":          "PRAGMA journal_mode = OFF",
		"a journal in memory": "PRAGMA journal_mode = MEMORY",
		"UTF-16":              "PRAGMA encoding = 'UTF-16'; CREATE TABLE t (x)",
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.SQLite(t).Connect(t)
			exec(t, db, setup)
			_, err := store.Open(t.Context(), db, store.SQLite, "")
			wantError(t, err, store.ErrUnsupported)
		})
	}
}

func TestApplicationKeepsItsUserVersion(t *testing.T) {
	d := storetest.SQLite(t)
	exec(t, d.Connect(t), "PRAGMA user_version = 41")
	must(d.Open(t, "").Append(t.Context(), note(1)))
	equal(t, "size", len(intact(t, d.Open(t, ""))), 1)
}

func TestEmptyPathIsRefused(t *testing.T) {
	for _, source := range []string{"", "file:?_busy_timeout=1"} {
		_, err := store.Open(t.Context(), storetest.Database{Dialect: store.SQLite, Source: source}.Connect(t), store.SQLite, "")
		wantError(t, err, store.ErrUnsupported)
	}
}

func TestInMemoryDatabase(t *testing.T) {
	db := storetest.Database{Dialect: store.SQLite, Source: ":memory:"}.Connect(t)
	db.SetMaxOpenConns(1)
	s := must(store.Open(t.Context(), db, store.SQLite, ""))
	for range 5 {
		must(s.Append(t.Context(), drafts(1, 10)...))
	}
	equal(t, "size", len(intact(t, s)), 50)
}

func TestDamageIsNamed(t *testing.T) {
	damaged := func(t *testing.T, p place, statement string) *store.Store {
		s, db := p.open(t), p.Connect(t)
		must(s.Append(t.Context(), drafts(1, 70)...))
		if p.Dialect == store.SQLite {
			exec(t, db, "DROP TRIGGER anchorlog_no_update_"+p.table()+"; DROP TRIGGER anchorlog_no_delete_"+p.table())
		} else {
			exec(t, db, "DROP TRIGGER anchorlog_append_only ON anchorlog_entries")
		}
		exec(t, db, strings.ReplaceAll(statement, "TABLE", p.table()))
		return s
	}
	export := func(t *testing.T, s *store.Store) error {
		return chain.Write(t.Context(), new(bytes.Buffer), chain.Address{1}, must(s.Snapshot(t.Context())), time.Now())
	}
	t.Run("cut short", func(t *testing.T) {
		everywhere(t, func(t *testing.T, p place) {
			s := damaged(t, p, "DELETE FROM TABLE WHERE id > 40")
			equal(t, "what can be read", len(intact(t, s)), 40)
			_, err := s.Append(t.Context(), note(1))
			wantError(t, err, store.ErrDamaged)
		})
	})
	t.Run("a row removed", func(t *testing.T) {
		everywhere(t, func(t *testing.T, p place) {
			err := export(t, damaged(t, p, "DELETE FROM TABLE WHERE id = 9"))
			if wantError(t, err, store.ErrDamaged); !strings.Contains(err.Error(), "entry 9 ") {
				t.Fatal(err)
			}
		})
	})
	t.Run("a body changed", func(t *testing.T) {
		everywhere(t, func(t *testing.T, p place) {
			link, _ := errors.AsType[*chain.LinkError](export(t, damaged(t, p, "UPDATE TABLE SET body = '1' WHERE id = 9")))
			equal(t, "the broken link", link, &chain.LinkError{Number: 9})
		})
	})
	t.Run("a hash spoilt", func(t *testing.T) {
		everywhere(t, func(t *testing.T, p place) {
			_, err := damaged(t, p, "UPDATE TABLE SET entry_hash = 'x' WHERE id = 70").Snapshot(t.Context())
			wantError(t, err, store.ErrDamaged)
		})
	})
}

func TestReferenceAcceptsAnExport(t *testing.T) {
	python, reference := testenv.Program(t, "python3"), testenv.Shared(t, "tools/reference.py")
	everywhere(t, func(t *testing.T, p place) {
		s, dir := p.open(t), t.TempDir()
		var anchors []map[string]any
		for i := range 5 {
			must(s.Append(t.Context(), drafts(uint64(i), 250)...))
			head := must(s.Head(t.Context()))
			anchors = append(anchors, map[string]any{"size": head.Size, "root": head.Root})
		}
		var journal bytes.Buffer
		equal(t, "export", chain.Write(t.Context(), &journal, chain.Address{1}, must(s.Snapshot(t.Context())), time.Now()), nil)
		audit := func(journal []byte) error {
			files := []string{filepath.Join(dir, "journal.json"), filepath.Join(dir, "anchors.json")}
			equal(t, "error", errors.Join(os.WriteFile(files[0], journal, 0o600),
				os.WriteFile(files[1], must(json.Marshal(anchors)), 0o600)), nil)
			return osexec.Command(python, reference, "audit", files[0], files[1]).Run()
		}
		equal(t, "audit", audit(journal.Bytes()), nil)
		if audit(bytes.Replace(journal.Bytes(), []byte("Añejo"), []byte("Anejo"), 1)) == nil {
			t.Fatal("the reference accepts a changed export")
		}
	})
}
