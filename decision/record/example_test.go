package record_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"regexp"
	"strings"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/record"
)

func Example() {
	journal, closeJournal := openJournal()
	defer closeJournal()
	recorder := record.New(journal, record.Options{Model: "my-model"})
	track := record.Tool("track", func(_ context.Context, parcel string) (string, error) {
		return parcel + " was lost", nil
	})

	_, err := recorder.Run(context.Background(), "a ticket came", func(ctx context.Context, session *record.Session) error {
		status, err := track(ctx, "P-77")
		if err != nil {
			return err
		}
		_, err = session.Choose(record.Choice{Subject: "T-42", Action: "REFUND", Reason: status})
		return err
	})
	check(err)
	printKinds(journal)
	// Output: SESSION AGENT MANIFEST
}

// An invoice is checked, approved by the owner, and paid.
func ExampleRecorder_Check() {
	ctx := context.Background()
	journal, closeJournal := openJournal()
	defer closeJournal()
	recorder := record.New(journal, record.Options{})

	payee, ref := "0x"+strings.Repeat("12", 20), "0x"+strings.Repeat("ab", 32)

	checked, err := recorder.Check(ctx, record.Check{
		Subject: "INV-1", Supplier: "Fernhill Timber", Amount: "6200.00",
		Limits: map[string]string{"max_per_payment": "5000"},
		Action: "ASK", Reasons: []string{"over the limit for one payment"},
	})
	check(err)
	check(recorder.Answer(ctx, checked, record.Answer{Approve: true, By: "owner"}))

	_, err = recorder.Run(ctx, "the owner answered", func(ctx context.Context, session *record.Session) error {
		id, err := session.Choose(record.Choice{Subject: "INV-1", Action: "PAY_NOW", Reason: "approved", Check: checked})
		if err != nil {
			return err
		}
		return recorder.Pay(ctx, id, record.Payment{Status: record.Submitted, Amount: "6200.00", Payee: payee, InvoiceRef: ref})
	})
	check(err)
	printKinds(journal)
	// Output: POLICY RUN DECISION ANSWER PAYMENT SESSION AGENT MANIFEST
}

// A hook removes what the built-in redaction does not know.
func ExampleOptions() {
	journal, closeJournal := openJournal()
	defer closeJournal()

	card := regexp.MustCompile(`\b\d{16}\b`)
	recorder := record.New(journal, record.Options{Redact: func(field, text string) string {
		if field == "email" {
			return "[email]"
		}
		return card.ReplaceAllString(text, "[card]")
	}})

	ctx, session := recorder.Open(context.Background(), "a customer called")
	done, err := session.Call("charge", map[string]string{"email": "buyer@example.com", "password": "abc"})
	check(err)
	done("charged 4111111111111111", nil)
	_, err = session.Commit(ctx, nil)
	check(err)

	fmt.Println(regexp.MustCompile(`"args":{.*?}|"saw":".*?"`).FindAllString(entries(journal)[0].Body, -1))
	// Output: ["args":{"email":"[email]","password":"[redacted]"} "saw":"charged [card]"]
}

func openJournal() (*store.Store, func()) {
	db, err := sql.Open("sqlite", ":memory:")
	check(err)
	db.SetMaxOpenConns(1)
	journal, err := store.Open(context.Background(), db, store.SQLite, "")
	check(err)
	return journal, func() { db.Close() }
}

func entries(journal *store.Store) (records []chain.Record) {
	snapshot, err := journal.Snapshot(context.Background())
	check(err)
	for record, err := range snapshot.Entries(context.Background(), chain.Query{}) {
		check(err)
		records = append(records, record)
	}
	return records
}

func printKinds(journal *store.Store) {
	var kinds []string
	for _, record := range entries(journal) {
		kinds = append(kinds, record.Kind)
	}
	fmt.Println(strings.Join(kinds, " "))
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
