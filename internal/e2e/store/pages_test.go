package store_test

import (
	"database/sql"
	"fmt"
	"testing"

	"modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

// pagesRead returns how often the pool's one connection has fetched a page since the last call.
func pagesRead(t *testing.T, db *sql.DB) (pages int) {
	conn := must(db.Conn(t.Context()))
	defer conn.Close()
	must(0, conn.Raw(func(driver any) error {
		for _, counter := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			count, _, err := driver.(sqlite.DBStatus).Status(counter, true)
			pages += must(count, err)
		}
		return nil
	}))
	return pages
}

func TestNothingReadsTheWholeJournal(t *testing.T) {
	for _, name := range []string{"", "named"} {
		db := storetest.SQLite(t).Connect(t)
		db.SetMaxOpenConns(1)
		s := must(store.Open(t.Context(), db, store.SQLite, name))
		list := make([]chain.Draft, 20_000)
		for i := range list {
			list[i] = chain.Draft{Kind: "SESSION", Run: new(int64(i)), Invoice: new(fmt.Sprint(i)), Body: map[string]any{"id": fmt.Sprint(i)}}
		}
		list[15_000].Kind = "POLICY"
		must(s.Append(t.Context(), list...))

		few := func(what string, do func(chain.Journal)) {
			pagesRead(t, db)
			do(must(s.Snapshot(t.Context())))
			if pages := pagesRead(t, db); pages == 0 || pages > 60 {
				t.Errorf("journal %q: %s read %d pages", name, what, pages)
			}
		}
		for what, q := range map[string]chain.Query{
			"number": {From: 9000, To: 9000}, "kind": {Kind: "POLICY"}, "session": {Kind: "SESSION", Session: new("9000")},
			"invoice": {Kind: "SESSION", Invoice: new("9000")}, "run": {Kind: "SESSION", Run: new(int64(9000))},
		} {
			few("a look-up by "+what, func(j chain.Journal) { equal(t, "records", len(collect(t, j, q)), 1) })
		}
		few("a path", func(j chain.Journal) {
			must(j.Tree(t.Context()).ProveInclusion(9000, j.Size()))
		})
		few("an append", func(chain.Journal) { must(s.Append(t.Context(), note(1))) })
	}
}
