package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

// Deploy creates a ledger, and returns its address. Nobody administers it, and any number of workflows can share it.
func Deploy(ctx context.Context, reader *arc.Reader, sender arc.Sender) (chain.Address, error) {
	tx, err := sender.Send(ctx, nil, common.FromHex(contracts.CheckpointLedgerMetaData.Bin))
	if err != nil {
		return chain.Address{}, err
	}
	receipt, err := Open(reader, Config{}).receipt(ctx, tx)
	if err != nil {
		return chain.Address{}, err
	}
	if receipt.Created == nil {
		return chain.Address{}, fmt.Errorf("transaction %s created no contract itself", receipt.Tx)
	}
	return *receipt.Created, nil
}

// Register creates a workflow that the sender owns, and returns the sender's account in it.
// metadataURI is public, optional, and at most 1,024 bytes.
func Register(ctx context.Context, reader *arc.Reader, sender arc.Sender, contract chain.Address, roles Roles, metadataURI string) (*Account, error) {
	policy, err := roles.Policy.encode()
	if err != nil {
		return nil, err
	}
	owner := Open(reader, Config{Contract: contract}).As(sender)
	input := calls().PackRegisterWorkflow(addresses(roles.Executors), addresses(roles.Guardians), policy, metadataURI)
	if owner.config.Workflow, err = owner.create(ctx, input, "WorkflowRegistered", nil, []rpc.Hash{addressTopic(sender.Address())}); err != nil {
		return nil, err
	}
	owner.workflows.raise(owner.config.Workflow)
	return owner, nil
}

// Config returns what names the workflow, for [Open].
func (w *Workflow) Config() Config { return w.config }

// An Account is one address's dealings with a workflow. It is a [checkpoint.Submitter].
//
// Each call returns once its transaction is in a block. If the contract refuses, the error is a [Refusal].
// After any other error the transaction may still be mined, so read the workflow before trying again.
type Account struct {
	*Workflow
	sender arc.Sender
}

var _ checkpoint.Submitter = (*Account)(nil)

// As returns the sender's account in the workflow.
func (w *Workflow) As(sender arc.Sender) *Account { return &Account{w, sender} }

// Address returns the sender's address.
func (a *Account) Address() chain.Address { return a.sender.Address() }

// Submit implements [checkpoint.Submitter]. It is for executors, who call it through a [checkpoint.Writer].
func (a *Account) Submit(ctx context.Context, s checkpoint.Submission) (sequence uint64, err error) {
	input := calls().PackSubmitCheckpoint(number(a.config.Workflow), s.Parent, s.StateHash, s.TraceHash, s.Locator)
	sequence, err = a.createInWorkflow(ctx, input, "CheckpointSubmitted")
	a.checkpoints.raise(sequence)
	return sequence, err
}

// Pause stops commitments and gates. It is for the owner or any one guardian.
func (a *Account) Pause(ctx context.Context) error {
	return a.setPaused(ctx, calls().PackPause(number(a.config.Workflow)), true)
}

// Unpause ends a pause. It is for the owner.
func (a *Account) Unpause(ctx context.Context) error {
	return a.setPaused(ctx, calls().PackUnpause(number(a.config.Workflow)), false)
}

// setPaused reads the workflow if the call left no event, since one that changes nothing leaves none either.
func (a *Account) setPaused(ctx context.Context, input []byte, paused bool) error {
	err := a.do(ctx, input, "StatusSet", addressTopic(a.Address()))
	if errors.Is(err, errNoEffect) {
		if status, readErr := a.Status(ctx); readErr != nil || status.Paused == paused {
			return readErr
		}
	}
	return err
}

// SetExecutors replaces the executors. It is for the owner.
func (a *Account) SetExecutors(ctx context.Context, executors ...chain.Address) error {
	return a.do(ctx, calls().PackSetExecutors(number(a.config.Workflow), addresses(executors)), "ExecutorsSet")
}

// SetGuardians replaces the policy and the guardians, and cancels every open proposal. It is for the owner.
func (a *Account) SetGuardians(ctx context.Context, policy Policy, guardians ...chain.Address) error {
	encoded, err := policy.encode()
	if err != nil {
		return err
	}
	return a.do(ctx, calls().PackSetGuardians(number(a.config.Workflow), addresses(guardians), encoded), "GuardiansSet")
}

// TransferOwnership offers the workflow to an address. The zero address withdraws the offer. It is for the owner.
func (a *Account) TransferOwnership(ctx context.Context, to chain.Address) error {
	return a.do(ctx, calls().PackTransferOwnership(number(a.config.Workflow), common.Address(to)), "OwnershipOffered", addressTopic(to))
}

// AcceptOwnership takes up an offer, and cancels every open proposal.
func (a *Account) AcceptOwnership(ctx context.Context) error {
	return a.do(ctx, calls().PackAcceptOwnership(number(a.config.Workflow)), "OwnershipAccepted")
}

func addresses(list []chain.Address) []common.Address {
	out := make([]common.Address, len(list))
	for i, a := range list {
		out[i] = common.Address(a)
	}
	return out
}

func addressTopic(a chain.Address) rpc.Hash { return rpc.Hash(abi.Encode(abi.Address(a))) }

var errNoEffect = errors.New("the call in it took no effect")

// do sends a call, and requires its event, whose topics start with the workflow and more.
// A smart account's transaction succeeds even if the call in it reverts.
func (a *Account) do(ctx context.Context, input []byte, event string, more ...rpc.Hash) error {
	receipt, err := a.send(ctx, input)
	if err != nil {
		return err
	}
	topics := append([]rpc.Hash{eventTopic(event), topic(a.config.Workflow)}, more...)
	for _, log := range receipt.Logs {
		if log.Address == a.config.Contract && len(log.Topics) >= len(topics) && slices.Equal(log.Topics[:len(topics)], topics) {
			return nil
		}
	}
	return fmt.Errorf("transaction %s succeeded, but %w", receipt.Tx, errNoEffect)
}

// createInWorkflow is create, for an event whose topics are the workflow, the new number and the sender.
func (a *Account) createInWorkflow(ctx context.Context, input []byte, event string) (uint64, error) {
	return a.create(ctx, input, event, []rpc.Hash{topic(a.config.Workflow)}, []rpc.Hash{addressTopic(a.Address())})
}

// create sends a call that makes something, and returns its number: the topic of its event between before and after.
// A smart account's transaction can hold other people's calls too, so the rest of the event must match.
func (a *Account) create(ctx context.Context, input []byte, event string, before, after []rpc.Hash) (uint64, error) {
	receipt, err := a.send(ctx, input)
	if err != nil {
		return 0, err
	}
	before = append([]rpc.Hash{eventTopic(event)}, before...)
	var found []uint64
	for _, log := range receipt.Logs {
		at := len(before)
		if log.Address == a.config.Contract && len(log.Topics) == at+1+len(after) &&
			slices.Equal(log.Topics[:at], before) && slices.Equal(log.Topics[at+1:], after) {
			found = append(found, abi.Decode(log.Topics[at][:]).Uint(0))
		}
	}
	if len(found) != 1 {
		return 0, fmt.Errorf("transaction %s has %d %s events of ours, not one", receipt.Tx, len(found), event)
	}
	return found[0], nil
}

func (a *Account) send(ctx context.Context, input []byte) (*rpc.Receipt, error) {
	if err := a.rehearse(ctx, input); err != nil {
		return nil, err
	}
	tx, err := a.sender.Send(ctx, &a.config.Contract, input)
	if err != nil {
		return nil, err
	}
	return a.receipt(ctx, tx)
}

// rehearse tries a call without sending it. That names a refusal whatever the sender is, and spends no gas on it.
// It also catches an address with no ledger, where a transaction would succeed and do nothing.
func (a *Account) rehearse(ctx context.Context, input []byte) error {
	isLedger := func(replies []rpc.Reply) (struct{}, bool, error) {
		return struct{}{}, !replies[0].Reverted && len(replies[0].Data) == 32, nil
	}
	if _, err := readNow(ctx, a.Workflow, "the ledger", isLedger, calls().PackWorkflowCount()); err != nil {
		return err
	}
	node, err := a.client.First(ctx)
	if err != nil {
		return err
	}
	call := map[string]any{"from": a.Address(), "to": a.config.Contract, "data": rpc.Bytes(input)}
	err = node.Call(ctx, new(rpc.Bytes), "eth_call", call, "latest")
	if revert, ok := errors.AsType[*rpc.Refusal](err); ok && revert.Cause == rpc.Reverted {
		if refusal := decodeRefusal(revert.Data); refusal != nil {
			return refusal
		}
	}
	return err
}

func (w *Workflow) receipt(ctx context.Context, tx rpc.Hash) (receipt *rpc.Receipt, err error) {
	node, err := w.client.First(ctx)
	if err != nil {
		return nil, err
	}
	err = node.CatchUp(ctx, func() (err error) {
		if receipt, err = node.Receipt(ctx, tx); err == nil && receipt == nil {
			return node.Lagging("it has no receipt for %s", tx)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("transaction %s was sent, but its outcome cannot be read: %w", tx, err)
	case !receipt.Succeeded():
		return nil, fmt.Errorf("transaction %s failed", tx)
	}
	if block, err := node.Block(ctx, uint64(receipt.Block)); err == nil { // the call has succeeded either way
		w.seconds.raise(uint64(block.Time.Unix()))
	}
	return receipt, nil
}
