// Agent gives a tool-calling loop a journal, anchors it on a chain in this process, and proves what the agent
// saw and decided. It needs only Go.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
	"github.com/anchorlog/anchorlog/proof"
)

func main() {
	ctx, tools := context.Background(), supportTools()
	dir := must(os.MkdirTemp("", "agent"))
	defer os.RemoveAll(dir)
	// On Arc, reader comes from arc.Dial, and the key and the owner's address are yours.
	evm := must(arctest.Start(arctest.Config{}))
	defer evm.Close()
	reader, key, owner := evm.Reader(), evm.Agent.Key, evm.Owner.Address

	// Set up: a journal, a recorder around the tools, and once only, a shop on the chain.
	db := must(sql.Open("sqlite", filepath.Join(dir, "journal.db")))
	defer db.Close()
	journal := must(store.Open(ctx, db, store.SQLite, ""))
	recorder := record.New(journal, record.Options{Model: "scripted"})
	for name, tool := range tools {
		tools[name] = record.Tool(name, tool)
	}
	wallet := anchorer.NewWallet(reader, anchorer.Key(key))
	shop := must(anchorer.DeployShop(ctx, reader, wallet, owner, wallet.Address()))

	// Work: the agent's own loop, inside a session.
	ids := must(recorder.Run(ctx, "ticket T-42 was opened", func(ctx context.Context, session *record.Session) error {
		last, err := loop(ctx, tools)
		if err == nil {
			_, err = session.Choose(record.Choice{Subject: "T-42", Action: last.action, Reason: last.reason})
		}
		return err
	}))

	// Anchor, and prove.
	must(anchorer.New(reader, wallet, shop, journal).Anchor(ctx))
	verifier := proof.NewVerifier(reader, shop)
	evidence := must(decision.Prove(ctx, must(verifier.Open(ctx, must(journal.Snapshot(ctx)))), ids[0]))

	// Whoever is sent the proof needs only a node and the shop's address.
	verified := must(decision.Check(ctx, verifier, evidence))
	fmt.Printf("verified: %s for %s\n", verified.Choice().Action, evidence.Invoice)
	for _, call := range verified.Session().Calls {
		fmt.Printf("  called %s%s\n     saw %q\n", call.Tool, call.Args, call.Saw)
	}
	fmt.Printf("  reason %q\n", verified.Choice().Reason)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
