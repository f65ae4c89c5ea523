// Erp books an invoice and its journal entry in one SQL transaction, anchors the journal on a chain in this
// process, and later settles a dispute with the proof of that entry. It needs only Go.
package main

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/proof"
)

type invoice struct {
	ID       string `json:"id"`
	Supplier string `json:"supplier"`
	Amount   string `json:"amount"`
}

type erp struct {
	db      *sql.DB
	journal *store.Store
}

func openERP(ctx context.Context, path string) (*erp, error) {
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_busy_timeout=60000&_journal_mode=WAL")
	if err != nil {
		return nil, err
	}
	journal, err := store.Open(ctx, db, store.SQLite, "payables")
	if err == nil {
		_, err = db.ExecContext(ctx, "CREATE TABLE invoices (id TEXT PRIMARY KEY, supplier TEXT, amount TEXT, entry INTEGER)")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &erp{db, journal}, nil
}

// book stores the invoice and its entry, or neither.
func (e *erp) book(ctx context.Context, inv invoice) error {
	tx, err := e.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // a no-op after the commit

	records, err := e.journal.In(tx).Append(ctx, chain.Draft{Kind: "INVOICE", Invoice: &inv.ID, Body: inv})
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO invoices VALUES (?, ?, ?, ?)", inv.ID, inv.Supplier, inv.Amount, records[0].Number)
	if err != nil {
		return err
	}
	return tx.Commit()
}

// prove writes the proof of an invoice's entry. It shows nothing of the other entries.
func (e *erp) prove(ctx context.Context, verifier *proof.Verifier, id string, file io.Writer) error {
	var number uint64
	if err := e.db.QueryRowContext(ctx, "SELECT entry FROM invoices WHERE id = ?", id).Scan(&number); err != nil {
		return err
	}
	snapshot, err := e.journal.Snapshot(ctx)
	if err != nil {
		return err
	}
	anchored, err := verifier.Open(ctx, snapshot)
	if err != nil {
		return err
	}
	evidence, err := anchored.Prove(ctx, number)
	if err != nil {
		return err
	}
	_, err = evidence.WriteTo(file)
	return err
}

// arbitrate is all that the other side runs. It trusts a node and the shop's address, and not the ERP.
func arbitrate(ctx context.Context, verifier *proof.Verifier, file string) (string, error) {
	evidence, err := proof.Read(strings.NewReader(file))
	if err != nil {
		return "", err
	}
	entry, err := verifier.Check(ctx, evidence)
	if err != nil {
		return "", err
	}
	return entry.Record().Body, nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "erp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	books, err := openERP(ctx, filepath.Join(dir, "erp.db"))
	if err != nil {
		return err
	}
	defer books.db.Close()

	fmt.Println("1. The ERP books each invoice and its entry in one transaction.")
	for _, inv := range []invoice{
		{"INV-7", "Fernhill Timber", "1250.00"}, {"INV-8", "Quayside Paint", "310.40"}, {"INV-7", "Fernhill Timber", "1520.00"},
	} {
		outcome := "booked"
		if err := books.book(ctx, inv); err != nil {
			outcome = "rolled back: " + err.Error()
		}
		fmt.Printf("   %s for %s %s\n", inv.ID, inv.Amount, outcome)
	}

	fmt.Println("2. It anchors the journal.")
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		return err
	}
	defer evm.Close()
	reader := evm.Reader()
	wallet := anchorer.NewWallet(reader, anchorer.Key(evm.Agent.Key))
	shop, err := anchorer.DeployShop(ctx, reader, wallet, evm.Owner.Address, wallet.Address())
	if err != nil {
		return err
	}
	result, err := anchorer.New(reader, wallet, shop, books.journal).Anchor(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("   anchor %d covers %d entries\n", result.Anchor.Number, result.Anchor.Size)

	fmt.Println("3. Later the supplier says that INV-7 was booked for 1520.00. The ERP sends a proof.")
	verifier := proof.NewVerifier(reader, shop)
	var file bytes.Buffer
	if err := books.prove(ctx, verifier, "INV-7", &file); err != nil {
		return err
	}
	body, err := arbitrate(ctx, verifier, file.String())
	if err != nil {
		return err
	}
	fmt.Println("   verified:", body)

	fmt.Println("4. Neither side can pass off another amount.")
	_, err = arbitrate(ctx, verifier, strings.Replace(file.String(), "1250.00", "1520.00", 1))
	fmt.Printf("   %s: %v\n", proof.VerdictOf(err), err)
	return nil
}
