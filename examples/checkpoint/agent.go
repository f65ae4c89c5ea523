package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

type agent struct {
	writer   *checkpoint.Writer
	verifier *checkpoint.Verifier
	gate     *checkpoint.Gate
	journal  *store.Store
	bank     bank
	last     checkpoint.Checkpoint
	state    struct{ Unpaid []string }
}

func isAgent() bool { return os.Getenv("AGENT_FOLDER") != "" }

func agentMain(ctx context.Context) error {
	dir := os.Getenv("AGENT_FOLDER")
	reader, readerErr := arc.Dial(arc.Config{}, os.Getenv("AGENT_NODE"))
	signer, signerErr := anchorer.ParseKey(os.Getenv("AGENT_KEY"))
	contract, contractErr := chain.ParseAddress(os.Getenv("AGENT_LEDGER"))
	key, keyErr := age.ParseHybridIdentity(os.Getenv("AGENT_STATE_KEY"))
	db, dbErr := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	if err := errors.Join(readerErr, signerErr, contractErr, keyErr, dbErr); err != nil {
		return err
	}
	defer db.Close()
	journal, err := store.Open(ctx, db, store.SQLite, "")
	if err != nil {
		return err
	}

	workflow := ledger.Open(reader, ledger.Config{Contract: contract, Workflow: 1})
	executor := workflow.As(anchorer.NewWallet(reader, signer))
	storage := checkpoint.Folder(filepath.Join(dir, "objects"))
	a := &agent{
		writer:   checkpoint.NewWriter(executor, storage, key.Recipient()),
		verifier: checkpoint.NewVerifier(workflow, storage, key),
		gate:     checkpoint.NewGate(executor, journal),
		journal:  journal,
		bank:     bank(dir),
	}
	if err := a.resume(ctx); err != nil {
		return err
	}
	if err := a.settleDoubts(ctx); err != nil {
		return err
	}
	for ; len(a.state.Unpaid) > 0; a.state.Unpaid = a.state.Unpaid[1:] {
		if err := a.pay(ctx, a.state.Unpaid[0]); err != nil {
			return err
		}
	}
	return a.commit(ctx, "finished")
}

// resume takes up the head's state. Only a workflow with no checkpoints starts afresh.
func (a *agent) resume(ctx context.Context) error {
	snapshot, err := a.verifier.Restore(ctx, 0)
	if errors.Is(err, checkpoint.ErrNoCheckpoints) {
		a.state.Unpaid = []string{"INV-1", "INV-2", "INV-3", "INV-4"}
		return nil
	}
	if err != nil {
		return err
	}
	defer snapshot.Close()
	a.last = snapshot.Checkpoint()
	fmt.Println("resumes from checkpoint", a.last.Commitment().Sequence)
	return json.NewDecoder(snapshot).Decode(&a.state)
}

// settleDoubts asks the bank about each payment that was started and never recorded as done.
func (a *agent) settleDoubts(ctx context.Context) error {
	doubts, doubtsErr := a.gate.InDoubt(ctx)
	paid, bankErr := a.bank.payments()
	err := errors.Join(doubtsErr, bankErr)
	for i := 0; i < len(doubts) && err == nil; i++ {
		id := doubts[i].ID
		made := slices.Contains(paid, strings.TrimPrefix(id, "pay-"))
		fmt.Printf("%s is in doubt; the bank has it: %v\n", id, made)
		if made {
			err = a.gate.MarkDone(ctx, id, "found at the bank")
		} else {
			err = a.gate.MarkNotDone(ctx, id, "the bank has no such payment")
		}
	}
	return err
}

func (a *agent) commit(ctx context.Context, kind string, actions ...checkpoint.Action) error {
	state, stateErr := json.Marshal(a.state)
	head, headErr := a.journal.Head(ctx)
	if err := errors.Join(stateErr, headErr); err != nil {
		return err
	}
	next, err := a.writer.Commit(ctx, a.last, checkpoint.Draft{
		Description: checkpoint.Description{
			Run: "october-invoices", Kind: kind, Policy: "limits-v1", Software: map[string]string{"agent": "1.0"},
			Actions: actions, Journal: &head,
		},
		State:   bytes.NewReader(state),
		Context: []byte("Pay every invoice that is due."),
		Status:  "running",
	})
	if err == nil {
		a.last = next
	}
	return err
}

func (a *agent) pay(ctx context.Context, invoice string) error {
	action := checkpoint.Action{ID: "pay-" + invoice, Name: "pay"}
	if err := a.commit(ctx, "before-action", action); err != nil {
		return err
	}
	result, err := a.gate.Run(ctx, a.last, action.ID, func(context.Context) (string, error) {
		return a.bank.pay(invoice)
	})
	if err == nil {
		fmt.Printf("checkpoint %d, %s: %s\n", a.last.Commitment().Sequence, action.ID, result)
	}
	return err
}

// bank is the outside world, in a file. It would pay an invoice twice if it were asked to.
type bank string

func (b bank) file() string { return filepath.Join(string(b), "bank.txt") }

func (b bank) payments() ([]string, error) {
	text, err := os.ReadFile(b.file())
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return strings.Fields(string(text)), err
}

func (b bank) pay(invoice string) (receipt string, err error) {
	paid, err := b.payments()
	if err == nil {
		err = os.WriteFile(b.file(), []byte(strings.Join(append(paid, invoice), "\n")), 0o600)
	}
	if invoice == os.Getenv("AGENT_HANGS_ON") {
		fmt.Println("the bank pays", invoice+", and the call hangs")
		time.Sleep(time.Minute)
	}
	return fmt.Sprint("receipt ", len(paid)+1), err
}
