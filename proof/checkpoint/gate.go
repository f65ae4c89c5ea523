package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/anchorlog/anchorlog/chain"
)

// More reasons for which [Gate.Run] refuses.
var (
	ErrNotDeclared = errors.New("the checkpoint does not declare the action")
	// ErrInDoubt means that an action was started and its effect is not known.
	// Find out what happened, then call [Gate.MarkDone] or [Gate.MarkNotDone].
	ErrInDoubt = errors.New("the action is in doubt")
)

// recordTimeout bounds the recording of an outcome, which goes on after the caller's context has ended.
const recordTimeout = 30 * time.Second

// A Store is a journal whose writes are durable when they return, such as that of chain/store. One of
// its transactions is no Store: a rollback would forget that an action had run.
type Store interface {
	chain.Appender
	// Snapshot returns the durable entries as they stand now.
	Snapshot(ctx context.Context) (chain.Journal, error)
}

// A Gate runs a workflow's actions at most once each. It keeps its record in a journal, as OPERATION entries.
// The promise holds among all gates that share the journal, so a replacement agent must have the same one.
// A gate refuses to run unless its journal starts with the head that the checkpoint names.
// It is safe for concurrent use.
type Gate struct {
	ledger  Submitter
	journal Store

	running sync.Map // the nonces of the attempts that Run has not returned from
}

// NewGate returns a Gate for the ledger's workflow and account.
func NewGate(ledger Submitter, journal Store) *Gate {
	return &Gate{ledger: ledger, journal: journal}
}

// Run runs the action with this id, which c declares, and records its result in the journal.
//
// It calls action only if c is the head or one of its ancestors ([ErrStale]), the workflow is not paused
// ([ErrPaused]), the account is an executor ([ErrNotExecutor]), and the start is in the journal.
// An action that is already done is not called again: Run returns its recorded result.
// The result is text, such as a receipt's number, and is as public as the journal.
//
// An action that was started and never recorded as done gives [ErrInDoubt], now and on every later call.
// So does one that returns an error, since a payment that timed out may still have been made.
func (g *Gate) Run(ctx context.Context, c Checkpoint, id string, action func(context.Context) (result string, err error)) (string, error) {
	i := slices.IndexFunc(c.manifest.Actions, func(a Action) bool { return a.ID == id })
	if i < 0 {
		return "", fmt.Errorf("%w: %q", ErrNotDeclared, id)
	}
	declared := c.manifest.Actions[i]
	last, err := g.latest(ctx, c.manifest.Workflow, id)
	if err != nil {
		return "", err
	}
	if last.Attempt > 0 && last.Action != declared {
		return "", fmt.Errorf("%w: the id %q belongs to an earlier action, %q", ErrNotDeclared, id, last.Action.Name)
	}
	switch last.State {
	case done:
		return last.Result, nil
	case started:
		return "", inDoubt(id, errors.New("it was started, and has no outcome"))
	}
	if err := g.checkJournal(ctx, c.manifest.Journal); err != nil {
		return "", err
	}
	// Last, so that a pause has the least time in which to go unseen.
	if err := g.permit(ctx, c); err != nil {
		return "", err
	}
	mine := operation{Profile: Profile, Workflow: c.manifest.Workflow, Action: declared, Attempt: last.Attempt + 1,
		State: started, Checkpoint: c.commitment.Hash, Sequence: c.commitment.Sequence, Nonce: rand.Text()}
	g.running.Store(mine.Nonce, nil)
	defer g.running.Delete(mine.Nonce)
	first, err := g.record(ctx, mine)
	if err != nil {
		return "", fmt.Errorf("recording the start of %q: %w", id, err)
	}
	if first != mine {
		return "", inDoubt(id, errors.New("another caller has just started it"))
	}
	result, err := action(ctx)
	if err != nil {
		return "", inDoubt(id, err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := g.finish(ctx, mine, done, result); err != nil {
		return result, inDoubt(id, fmt.Errorf("it succeeded, but that could not be recorded: %w", err))
	}
	return result, nil
}

func inDoubt(id string, why error) error { return fmt.Errorf("%w: %q: %w", ErrInDoubt, id, why) }

// permit asks the ledger, as it is now, whether c's actions may run.
func (g *Gate) permit(ctx context.Context, c Checkpoint) error {
	status, err := allowed(ctx, g.ledger)
	if err != nil || status.HeadHash == c.commitment.Hash {
		return err
	}
	current := false
	if status.Workflow == c.manifest.Workflow && status.Head > c.commitment.Sequence {
		h := &history{ledger: g.ledger, status: status}
		err = h.walk(ctx, c.commitment.Sequence, func(a Commitment) { current = a.Hash == c.commitment.Hash })
	}
	if err == nil && !current {
		return fmt.Errorf("%w: checkpoint %d is not on the head's lineage", ErrStale, c.commitment.Sequence)
	}
	return err
}

// InDoubt returns the workflow's actions that were started and have no outcome, oldest first.
// Call it on starting, before any action runs: one that is running now is among them.
func (g *Gate) InDoubt(ctx context.Context) ([]Action, error) {
	status, err := g.ledger.Status(ctx)
	if err != nil {
		return nil, err
	}
	journal, err := g.journal.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var open []Action
	for record, err := range journal.Entries(ctx, chain.Query{Kind: operationKind}) {
		if err != nil {
			return nil, err
		}
		op, ok := readOperation(record)
		if !ok || op.Workflow != status.Workflow {
			continue
		}
		open = slices.DeleteFunc(open, func(a Action) bool { return a.ID == op.Action.ID })
		if op.State == started {
			open = append(open, op.Action)
		}
	}
	return open, nil
}

// MarkDone records that an action in doubt did take effect. Run then returns result for it.
func (g *Gate) MarkDone(ctx context.Context, id, result string) error {
	return g.settle(ctx, id, done, result)
}

// MarkNotDone records that an action in doubt did not take effect and never will, and why you are sure.
// Run may then run it again. It refuses an action that this gate is still running, but cannot see those of other gates.
func (g *Gate) MarkNotDone(ctx context.Context, id, why string) error {
	return g.settle(ctx, id, notDone, why)
}

func (g *Gate) settle(ctx context.Context, id, state, result string) error {
	status, err := g.ledger.Status(ctx)
	if err != nil {
		return err
	}
	last, err := g.latest(ctx, status.Workflow, id)
	switch {
	case err != nil || last.State == state:
		return err
	case last.State != started:
		return fmt.Errorf("action %q is not in doubt", id)
	}
	if _, running := g.running.Load(last.Nonce); running && state == notDone {
		return fmt.Errorf("action %q is still running, and may yet take effect", id)
	}
	return g.finish(ctx, last, state, result)
}

func (g *Gate) finish(ctx context.Context, op operation, state, result string) error {
	op.State, op.Result = state, strings.ToValidUTF8(result, "\uFFFD")
	first, err := g.record(ctx, op)
	if err == nil && first.State != state {
		return fmt.Errorf("action %q has meanwhile been marked as %s", op.Action.ID, first.State)
	}
	return err
}
