package checkpoint

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

const operationKind = "OPERATION"

// An attempt at an action has a start, and at most one outcome.
const (
	started = "started"
	done    = "done"
	notDone = "not-done"
)

// operation is the body of an OPERATION entry.
type operation struct {
	Profile    string      `json:"profile"`
	Workflow   Workflow    `json:"workflow"`
	Action     Action      `json:"action"`
	Attempt    int         `json:"attempt"`
	State      string      `json:"state"`
	Checkpoint merkle.Hash `json:"checkpoint"`
	Sequence   uint64      `json:"sequence"`
	Nonce      string      `json:"nonce"` // tells the caller that won a race from those that lost
	Result     string      `json:"result"`
}

// key is the journal's idempotency key, which lets one start and one outcome through for each attempt.
// Journals hold these keys for good: changing them would run old actions again.
func (op operation) key() string {
	part := "outcome"
	if op.State == started {
		part = "start"
	}
	return fmt.Sprintf("operation/%s/%d/%s", keccak([]byte(op.Workflow.String()+"/"+op.Action.ID)), op.Attempt, part)
}

// errOnlyReading abandons a write that was made to read.
var errOnlyReading = errors.New("only reading")

// record appends op, unless its key is taken. It returns the operation that holds the key.
func (g *Gate) record(ctx context.Context, op operation) (operation, error) {
	return onlyOperation(g.journal.Write(ctx, op.key(), func(b chain.Batch) error {
		_, err := b.Add(chain.Draft{Kind: operationKind, Body: op})
		return err
	}))
}

// latest returns the newest record of an action, or the zero operation if it has none.
func (g *Gate) latest(ctx context.Context, w Workflow, id string) (last operation, err error) {
	for attempt := 1; ; attempt++ {
		for _, state := range []string{started, done} {
			key := operation{Workflow: w, Action: Action{ID: id}, Attempt: attempt, State: state}.key()
			op, err := onlyOperation(g.journal.Write(ctx, key, func(chain.Batch) error { return errOnlyReading }))
			if errors.Is(err, errOnlyReading) {
				return last, nil
			}
			if err != nil || op.State == done {
				return op, err
			}
			last = op
		}
	}
}

func onlyOperation(records []chain.Record, err error) (operation, error) {
	if err != nil {
		return operation{}, err
	}
	if len(records) == 1 {
		if op, ok := readOperation(records[0]); ok {
			return op, nil
		}
	}
	return operation{}, errors.New("the journal holds something else under an operation's key")
}

func readOperation(r chain.Record) (op operation, ok bool) {
	ok = r.Kind == operationKind && json.Unmarshal([]byte(r.Body), &op) == nil && op.Profile == Profile
	return op, ok && (op.State == started || op.State == done || op.State == notDone)
}
