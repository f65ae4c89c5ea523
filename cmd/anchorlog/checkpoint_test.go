package main

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func init() { scriptCommands["workflow"] = workflowCommand }

// workflow JOURNAL makes workflow 1 on a new $LEDGER, with its objects in the folder "objects" and its key in key.txt.
// Checkpoint 3 follows a recovery to 1 and names the journal's head; $MANIFEST and $ARTIFACT are its files.
// A second recovery waits, and the workflow is paused. Workflow 2 has no checkpoints.
func workflowCommand(ts *testscript.TestScript, _ bool, args []string) {
	ctx, evm := context.Background(), scriptChain(ts)
	account, err := evm.NewAccount()
	ts.Check(err)
	wallet := anchorer.NewWallet(evm.Reader(), anchorer.Key(account.Key))
	contract, err := ledger.Deploy(ctx, evm.Reader(), wallet)
	ts.Check(err)
	roles := ledger.Roles{Executors: []chain.Address{account.Address}, Policy: ledger.Policy{ApprovalWindow: time.Hour, ExecutionWindow: 10_000 * time.Hour}}
	owner, err := ledger.Register(ctx, evm.Reader(), wallet, contract, roles, "")
	ts.Check(err)
	_, err = ledger.Register(ctx, evm.Reader(), wallet, contract, roles, "")
	ts.Check(err)

	key, err := age.GenerateX25519Identity()
	ts.Check(err)
	other, err := age.GenerateX25519Identity()
	ts.Check(err)
	writeScriptFile(ts, "key.txt", []byte("# a comment\n"+key.String()+"\n"))
	writeScriptFile(ts, "pasted-key.txt", []byte("  "+key.String()+" \t"))
	writeScriptFile(ts, "other-key.txt", []byte(other.String()))
	writer := checkpoint.NewWriter(owner, checkpoint.Folder(ts.MkAbs("objects")), key.Recipient())
	commit := func(parent checkpoint.Checkpoint, state string, journal *merkle.Head) checkpoint.Checkpoint {
		c, err := writer.Commit(ctx, parent, checkpoint.Draft{
			Description: checkpoint.Description{Run: "run\x1b[2J\nRESULT: forged", Kind: "step", Journal: journal},
			State:       strings.NewReader(state + "\n"), Context: []byte("context\n"), Status: "idle",
		})
		ts.Check(err)
		return c
	}
	first := commit(checkpoint.Checkpoint{}, "one", nil)
	commit(first, "two", nil)
	id, err := owner.Propose(ctx, ledger.Recovery{Sequence: 1})
	ts.Check(err)
	ts.Check(owner.Execute(ctx, id))
	var tree merkle.Stream
	for _, entry := range loadScriptJournal(ts, args[0]).Records {
		tree.Append(merkle.LeafHash(entry.Hash[:]))
	}
	third := commit(first, "three", new(tree.Head()))
	_, err = owner.Propose(ctx, ledger.Recovery{Sequence: 2})
	ts.Check(err)
	ts.Check(owner.Pause(ctx))

	file := func(locator string) string { return filepath.Join("objects", strings.TrimPrefix(locator, "local:")) }
	ts.Setenv("LEDGER", contract.String())
	ts.Setenv("KEY", key.String())
	ts.Setenv("MANIFEST", file(third.Commitment().Locator))
	ts.Setenv("ARTIFACT", file(third.Manifest().Artifact.Locator))
}
