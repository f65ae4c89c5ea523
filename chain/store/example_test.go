package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "store")
	check(err)
	defer os.RemoveAll(dir)

	db, err := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	check(err)
	defer db.Close()
	journal, err := store.Open(ctx, db, store.SQLite, "")
	check(err)

	_, err = journal.Append(ctx,
		chain.Draft{Kind: "RECEIVED", Invoice: new("INV-1"), Body: map[string]any{"amount": "125.50"}},
		chain.Draft{Kind: "RECEIVED", Invoice: new("INV-2"), Body: map[string]any{"amount": "80.00"}})
	check(err)

	snapshot, err := journal.Snapshot(ctx)
	check(err)
	for record, err := range snapshot.Entries(ctx, chain.Query{Invoice: new("INV-2")}) {
		check(err)
		fmt.Println(record.Number, record.Body)
	}
	// Output: 2 {"amount":"80.00"}
}

// A key makes a retry return the first result.
func ExampleStore_Write() {
	ctx := context.Background()
	db, journal := inMemory()
	defer db.Close()

	for range 2 {
		records, err := journal.Write(ctx, "webhook 4711", func(batch chain.Batch) error {
			_, err := batch.Add(chain.Draft{Kind: "DELIVERED", Body: "parcel P-77"})
			return err
		})
		check(err)
		fmt.Println("entry", records[0].Number)
	}
	// Output:
	// entry 1
	// entry 1
}

// An entry that is appended in a transaction goes when the transaction does.
func ExampleStore_In() {
	ctx := context.Background()
	db, journal := inMemory()
	defer db.Close()

	tx, err := db.BeginTx(ctx, nil)
	check(err)
	_, err = journal.In(tx).Append(ctx, chain.Draft{Kind: "BOOKED", Body: "INV-1"})
	check(err)
	check(tx.Rollback())

	head, err := journal.Head(ctx)
	check(err)
	fmt.Println(head.Size, "entries")
	// Output: 0 entries
}

func inMemory() (*sql.DB, *store.Store) {
	db, err := sql.Open("sqlite", ":memory:")
	check(err)
	db.SetMaxOpenConns(1) // each connection would be a database of its own
	journal, err := store.Open(context.Background(), db, store.SQLite, "")
	check(err)
	return db, journal
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
