package store_test

import (
	"os"
	"testing"

	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

// The files in testdata were made by release 1, and every later release must read and extend them.
// Never make them again. The default journal in v1.db began as embco's, has gaps in its ids, and ends
// with entries that only embco's agent knows of.
func TestStoresOfRelease1(t *testing.T) {
	const (
		defaultRoot  = "8fd599b4d7a82a9251a262da4850f7ebdd50888484199cb7ff0a426d575bb7f0"
		payablesRoot = "c799462ad8f2f8f4d2ac335619668c704e78d7e46d5e187289a458fce55cddb0"
	)
	check := func(t *testing.T, d storetest.Database, name string, size, keyed uint64, root string) {
		old := must(store.OpenReadOnly(t.Context(), d.Connect(t), d.Dialect, name))
		head := must(old.Head(t.Context()))
		equal(t, "head", []any{head.Size, head.Root.String()}, []any{size, root})
		all := intact(t, old)
		checkLookups(t, must(old.Snapshot(t.Context())), all)

		s := d.Open(t, name)
		equal(t, "the write of a used key", must(s.Write(t.Context(), "release 1", adding(note(1)))), all[keyed-1:][:3])
		all = append(all, must(s.Append(t.Context(), drafts(1, 70)...))...)
		equal(t, "records", summaries(intact(t, s)), summaries(all))
		checkLookups(t, must(s.Snapshot(t.Context())), all)
	}
	t.Run("sqlite", func(t *testing.T) {
		d := storetest.SQLite(t)
		must(0, os.WriteFile(d.Source, must(os.ReadFile("testdata/v1.db")), 0o600))
		check(t, d, "", 1063, 1041, defaultRoot)
		check(t, d, "payables", 43, 41, payablesRoot)
	})
	t.Run("postgres", func(t *testing.T) {
		d := storetest.Postgres(t)
		exec(t, d.Connect(t), string(must(os.ReadFile("testdata/v1.postgres.sql"))))
		check(t, d, "payables", 43, 41, payablesRoot)
	})
}
