package ledger

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
	"github.com/anchorlog/anchorlog/chain"
)

// A Policy says what a recovery needs. Its periods are whole seconds of the chain's clock.
// Each includes its first second, and excludes the one at which it ends.
type Policy struct {
	// GuardianThreshold is how many guardians must approve. It is 0 only in a workflow without guardians.
	GuardianThreshold uint8
	// OwnerApprovalRequired makes the owner's approval necessary too.
	OwnerApprovalRequired bool
	// OwnerFallbackDelay waives that approval so long after the guardians reach the threshold. Zero never does.
	OwnerFallbackDelay time.Duration
	// Timelock runs from the last approval, or its waiver, until the recovery can be executed.
	Timelock time.Duration
	// ApprovalWindow runs from the proposal. The guardians must approve within it, as must an owner
	// whose approval is never waived. Required.
	ApprovalWindow time.Duration
	// ExecutionWindow runs from the end of the timelock until the proposal expires. Required.
	ExecutionWindow time.Duration
}

func (p Policy) encode() (contracts.WorkflowsPolicy, error) {
	var err error
	seconds := func(d time.Duration) uint32 {
		if d < 0 || d%time.Second != 0 || d/time.Second > math.MaxUint32 {
			err = errors.New("a policy's periods must be whole seconds, from 0 to 2^32-1, and one is " + d.String())
		}
		return uint32(d / time.Second)
	}
	encoded := contracts.WorkflowsPolicy{
		GuardianThreshold: p.GuardianThreshold, OwnerApprovalRequired: p.OwnerApprovalRequired,
		OwnerFallbackDelay: seconds(p.OwnerFallbackDelay), Timelock: seconds(p.Timelock),
		ApprovalWindow: seconds(p.ApprovalWindow), ExecutionWindow: seconds(p.ExecutionWindow),
	}
	return encoded, err
}

func decodePolicy(d abi.Decoder, at int) Policy {
	period := func(i int) time.Duration { return time.Duration(uint32(d.Uint(at+i))) * time.Second }
	return Policy{uint8(d.Uint(at)), d.Bool(at + 1), period(2), period(3), period(4), period(5)}
}

// A Stage is where a proposal stands.
type Stage string

// The stages, in the order that a proposal passes through them. It ends in one of the last three.
const (
	Gathering     Stage = "gathering" // the guardians have not reached the threshold
	AwaitingOwner Stage = "awaiting-owner"
	Timelocked    Stage = "timelocked"
	Ready         Stage = "ready"
	Executed      Stage = "executed"
	Cancelled     Stage = "cancelled"
	Expired       Stage = "expired"
)

// stageOf returns "" for a number that the contract does not use.
func stageOf(n uint64) Stage {
	stages := []Stage{Gathering, AwaitingOwner, Timelocked, Ready, Executed, Cancelled, Expired, ""}
	return stages[min(n, uint64(len(stages)-1))]
}

// A Recovery is a change that a proposal would make.
type Recovery struct {
	// Sequence is the checkpoint that becomes the head. It can be any, even the head or one that was abandoned.
	Sequence uint64
	// Executors replace the workflow's, unless there are none.
	Executors []chain.Address
}

// A Proposal is a recovery on its way through the policy.
type Proposal struct {
	Recovery
	Proposer      chain.Address
	Stage         Stage
	Approvals     int // by guardians
	OwnerApproved bool
	// ReadyAt and ExpiresAt hold if nobody else acts. ReadyAt is zero while an approval is needed.
	ReadyAt, ExpiresAt time.Time
}

// Proposal reads a proposal. Guardians should read what they are about to approve.
func (w *Workflow) Proposal(ctx context.Context, id uint64) (Proposal, error) {
	return readNow(ctx, w, "the proposal", decodeProposal, calls().PackGetProposal(number(w.config.Workflow), number(id)))
}

func decodeProposal(replies []rpc.Reply) (p Proposal, ok bool, err error) {
	if replies[0].Reverted {
		err = decodeRefusal(replies[0].Data)
		return p, err != nil, err
	}
	d := abi.Decode(replies[0].Data)
	fields := d.Tuple(0)
	p = Proposal{
		Recovery: Recovery{fields.Uint(2), decodeAddresses(fields, 16)}, Proposer: fields.Address(1),
		Stage: stageOf(d.Uint(1)), Approvals: int(uint8(fields.Uint(3))), OwnerApproved: fields.Uint(9) != 0,
	}
	if readyAt := d.Uint(2); readyAt != 0 {
		p.ReadyAt, _ = rpc.Time(readyAt)
	}
	p.ExpiresAt, ok = rpc.Time(d.Uint(3))
	return p, ok && d.OK() && p.Stage != "", nil
}

// Propose starts a recovery, approves it, and returns the proposal's id. It is for the owner or a guardian.
// The agent can go on committing meanwhile, unless the workflow is paused.
func (a *Account) Propose(ctx context.Context, r Recovery) (id uint64, err error) {
	input := calls().PackProposeRecovery(number(a.config.Workflow), r.Sequence, addresses(r.Executors))
	return a.createInWorkflow(ctx, input, "RecoveryProposed")
}

// Approve approves a proposal. It is for the owner or a guardian.
func (a *Account) Approve(ctx context.Context, id uint64) error {
	return a.do(ctx, calls().PackApproveRecovery(number(a.config.Workflow), number(id)), "RecoveryApproved", topic(id), addressTopic(a.Address()))
}

// Cancel ends a proposal. It is for the owner at any stage, and for its proposer while it is [Gathering].
func (a *Account) Cancel(ctx context.Context, id uint64) error {
	return a.do(ctx, calls().PackCancelRecovery(number(a.config.Workflow), number(id)), "RecoveryCancelled", topic(id))
}

// Execute carries out a proposal that is [Ready], ends any pause, and cancels the other proposals.
// It erases nothing. It is for the owner or a guardian.
func (a *Account) Execute(ctx context.Context, id uint64) error {
	return a.do(ctx, calls().PackExecuteRecovery(number(a.config.Workflow), number(id)), "RecoveryExecuted", topic(id))
}
