package checkpoint_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func TestCommitRecoverAndResumeOnAnyChain(t *testing.T) {
	for name, evm := range map[string]*arctest.Chain{
		"Arc":                sharedChain,
		"without Multicall3": arctest.New(t, arctest.Config{ChainID: 46630, NoMulticall: true}),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, evm)
			_, err := w.restore(w.owner)
			is(t, err, checkpoint.ErrNoCheckpoints)
			first := w.commit("one")
			w.commit("two")
			w.expectBoth("verified", "two")

			is(t, w.guardian.Pause(t.Context()), nil)
			is(t, w.try(draft("three")), checkpoint.ErrPaused)
			w.recover(ledger.Recovery{Sequence: 1})
			is(t, w.try(draft("three")), checkpoint.ErrStale)
			w.expectBoth("verified", "one")

			replacement := w.newWallet()
			w.recover(ledger.Recovery{Sequence: 1, Executors: []chain.Address{replacement.Address()}})
			w.head = first
			is(t, w.try(draft("three")), checkpoint.ErrNotExecutor)
			w.executor = w.owner.As(replacement)
			if c := w.commit("three").Commitment(); c.Sequence != 3 || c.ParentSequence != 1 || c.Submitter != replacement.Address() {
				t.Errorf("committed %+v", c)
			}
			w.expectBoth("verified", "three")
		})
	}
}

func TestGovernanceThroughTheClient(t *testing.T) {
	w, ctx := newWorld(t, sharedChain), t.Context()
	w.commit("one")
	second, heir := w.owner.As(w.newWallet()), w.owner.As(w.newWallet())
	strict := ledger.Policy{GuardianThreshold: 2, OwnerApprovalRequired: true, OwnerFallbackDelay: 5 * time.Hour,
		Timelock: 2 * time.Hour, ApprovalWindow: 3 * time.Hour, ExecutionWindow: 4 * time.Hour}
	is(t, w.guardian.SetGuardians(ctx, policy, second.Address()), ledger.Refusal("NotOwner"))
	is(t, w.owner.SetGuardians(ctx, strict, second.Address()), ledger.Refusal("BadPolicy"))
	is(t, w.owner.SetGuardians(ctx, strict, w.guardian.Address(), second.Address()), nil)
	is(t, w.owner.SetExecutors(ctx, heir.Address(), w.executor.Address()), nil)
	is(t, w.owner.TransferOwnership(ctx, heir.Address()), nil)

	recovery := ledger.Recovery{Sequence: 1, Executors: []chain.Address{heir.Address()}}
	id := must(w.guardian.Propose(ctx, recovery))
	is(t, second.Approve(ctx, id), nil)
	_, reached := w.evm.Head()
	if diff := cmp.Diff(ledger.Proposal{Recovery: recovery, Proposer: w.guardian.Address(), Stage: ledger.AwaitingOwner, Approvals: 2,
		ReadyAt: reached.Add(7 * time.Hour), ExpiresAt: reached.Add(11 * time.Hour)}, must(w.owner.Proposal(ctx, id))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(ledger.Info{
		Roles: ledger.Roles{Executors: []chain.Address{heir.Address(), w.executor.Address()}, Guardians: []chain.Address{w.guardian.Address(), second.Address()}, Policy: strict},
		Owner: w.owner.Address(), PendingOwner: heir.Address(), ActiveProposal: id, MetadataURI: "ipfs://about",
	}, must(w.owner.Info(ctx))); diff != "" {
		t.Error(diff)
	}
	is(t, w.owner.Approve(ctx, id), nil)
	is(t, w.owner.Execute(ctx, id), ledger.Refusal("WrongStage"))
	is(t, w.owner.Cancel(ctx, id), nil)
	if p := must(w.owner.Proposal(ctx, id)); p.Stage != ledger.Cancelled || !p.OwnerApproved {
		t.Errorf("the proposal is %+v", p)
	}
	_, err := w.owner.Proposal(ctx, id+1)
	is(t, err, ledger.Refusal("UnknownProposal"))

	is(t, heir.AcceptOwnership(ctx), nil)
	is(t, heir.Pause(ctx), nil)
	is(t, w.owner.Unpause(ctx), ledger.Refusal("NotOwner"))
	is(t, heir.Unpause(ctx), nil)

	for _, period := range []time.Duration{-time.Second, 3600, 1 << 32 * time.Second} {
		strict.Timelock = period
		if heir.SetGuardians(ctx, strict, w.guardian.Address(), second.Address()) == nil {
			t.Errorf("a timelock of %v was taken", period)
		}
	}
	strict.Timelock = (1<<32 - 1) * time.Second
	is(t, heir.SetGuardians(ctx, strict, w.guardian.Address(), second.Address()), nil)
}

// interrupted runs something between a Writer's reading of the head and its submission.
type interrupted struct {
	*ledger.Account
	meanwhile func()
}

func (i interrupted) Submit(ctx context.Context, s checkpoint.Submission) (uint64, error) {
	i.meanwhile()
	return i.Account.Submit(ctx, s)
}

func TestTheContractHasTheLastWord(t *testing.T) {
	for want, meanwhile := range map[error]func(*world){
		checkpoint.ErrStale:       func(w *world) { w.commit("a rival") },
		checkpoint.ErrPaused:      func(w *world) { is(t, w.guardian.Pause(t.Context()), nil) },
		checkpoint.ErrNotExecutor: func(w *world) { is(t, w.owner.SetExecutors(t.Context(), w.owner.Address()), nil) },
	} {
		w := newWorld(t, sharedChain)
		writer := checkpoint.NewWriter(interrupted{w.executor, func() { meanwhile(w) }}, w.storage, key.Recipient())
		_, err := writer.Commit(t.Context(), checkpoint.Checkpoint{}, draft("state"))
		is(t, err, want)
	}
}

func TestAWrongAddressIsNeverASuccess(t *testing.T) {
	w := newWorld(t, sharedChain)
	for want, config := range map[string]ledger.Config{
		"unverified no-contract":    {Contract: chain.Address{1, 2, 3}, Workflow: 1},
		"unverified wrong-contract": {Contract: w.evm.Contract, Workflow: 1},
	} {
		wrong := ledger.Open(w.evm.Reader(), config)
		expect(t, w.verify(wrong), want)
		expect(t, wrong.As(w.newWallet()).Pause(t.Context()), want)
	}
	expect(t, w.verify(ledger.Open(w.evm.Reader(), ledger.Config{Contract: w.owner.Config().Contract, Workflow: 2})), "unverified no-such-workflow")
}

// bundled is a smart account whose calls revert inside a transaction that succeeds.
type bundled struct{ arc.Sender }

func (b bundled) Send(ctx context.Context, _ *chain.Address, _ []byte) ([32]byte, error) {
	return b.Sender.Send(ctx, new(b.Address()), nil)
}

func TestATransactionThatSucceedsWithoutItsCall(t *testing.T) {
	w, ctx := newWorld(t, sharedChain), t.Context()
	w.commit("one")
	wallet := w.newWallet()
	owner, smart := w.owner.As(wallet), w.owner.As(bundled{wallet})
	const id = 1
	for _, test := range []struct {
		name   string
		before func()
		call   func(*ledger.Account) error
	}{
		{"AcceptOwnership", func() { is(t, w.owner.TransferOwnership(ctx, wallet.Address()), nil) },
			func(a *ledger.Account) error { return a.AcceptOwnership(ctx) }},
		{"Pause", nil, func(a *ledger.Account) error { return a.Pause(ctx) }},
		{"Unpause", func() { is(t, owner.Pause(ctx), nil) }, func(a *ledger.Account) error { return a.Unpause(ctx) }},
		{"SetExecutors", func() { is(t, owner.Unpause(ctx), nil) }, func(a *ledger.Account) error { return a.SetExecutors(ctx, a.Address()) }},
		{"TransferOwnership", nil, func(a *ledger.Account) error { return a.TransferOwnership(ctx, w.guardian.Address()) }},
		{"SetGuardians", nil, func(a *ledger.Account) error { return a.SetGuardians(ctx, policy, w.guardian.Address()) }},
		{"Approve", func() {
			strict := policy
			strict.OwnerApprovalRequired = true
			is(t, owner.SetGuardians(ctx, strict, w.guardian.Address()), nil)
			must(w.guardian.Propose(ctx, ledger.Recovery{Sequence: 1}))
		}, func(a *ledger.Account) error { return a.Approve(ctx, id) }},
		{"Execute", nil, func(a *ledger.Account) error { return a.Execute(ctx, id) }},
		{"Cancel", func() { must(owner.Propose(ctx, ledger.Recovery{Sequence: 1})) }, func(a *ledger.Account) error { return a.Cancel(ctx, id+1) }},
	} {
		if test.before != nil {
			test.before()
		}
		if test.call(smart) == nil {
			t.Errorf("%s succeeded, though it did nothing", test.name)
		}
		is(t, test.call(owner), nil)
	}
}
