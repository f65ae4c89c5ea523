package chain_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
)

func ExampleCanonical() {
	text, _ := chain.Canonical(json.RawMessage(`{"supplier": "Pe\u00f1a", "amount": 12.50}`))
	fmt.Println(string(text))
	// Output: {"amount":12.50,"supplier":"Peña"}
}

func ExampleDraft_Seal() {
	draft := chain.Draft{
		Kind:    "CLOSED",
		Invoice: new("INV-7"),
		At:      time.Date(2027, 1, 2, 9, 30, 0, 0, time.UTC),
		Body:    map[string]string{"note": "paid by hand"},
	}
	var previous merkle.Hash // the first entry follows zeros
	entry, _ := draft.Seal(previous)
	text, _ := entry.Text(previous)
	fmt.Println(string(text))
	// Output:
	// embco-journal-v1
	// 0000000000000000000000000000000000000000000000000000000000000000
	// {"at":"2027-01-02T09:30:00+00:00","body":"{\"note\":\"paid by hand\"}","invoice":"INV-7","kind":"CLOSED","run":null}
}

func ExampleOpen() {
	ctx := context.Background()
	download := bytes.NewReader(sample.New(1, 20, 2).Download()) // or an *os.File

	file, err := chain.Open(ctx, download)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("broken:", file.Broken())
	for record, err := range file.Entries(ctx, chain.Query{Kind: "DECISION", Invoice: new("INV-00001")}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Number, record.Kind)
	}
	// Output:
	// broken: <nil>
	// 3 DECISION
}
